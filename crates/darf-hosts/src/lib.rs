//! Connects darf to the hooks of coding agents.
//!
//! A [`Host`] only translates: its payloads into a [`Payload`], and the engine's reply into its
//! own shape. What an event means for the session is the same for all hosts; see [`answer`].

pub mod acp;
mod action;
pub mod claude_code;
pub mod codex;
mod copilot;
mod doctor;
pub mod gemini;
mod hook;
mod hook_file;
mod host;
pub mod mcp;
mod opencode;
mod opening;
mod patch;
mod payload;
mod pointer;
mod probe;
mod question;
mod receipt;
mod relay;
mod wiring;
mod wording;
mod wrapping;

pub use action::Action;
pub use doctor::{Check, Health, absence};
pub use hook::{HookOptions, answer, answer_payload, chosen_mode};
pub use host::{HOSTS, History, Host, find};
pub use payload::{Happening, Payload, Source};
pub use receipt::{install, is_in_use, uninstall};
pub use wiring::{Installation, is_wired, quote};
