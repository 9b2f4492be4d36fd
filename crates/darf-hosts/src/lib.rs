//! Connects darf to the hooks of coding agents.
//!
//! A [`Host`] only translates: its payloads into a [`Payload`], and the engine's reply into its
//! own shape. What an event means for the session is the same for all hosts; see [`answer`].

pub mod claude_code;
mod hook;
mod host;
mod opening;
mod payload;
mod probe;
mod receipt;
mod wiring;

pub use hook::{HookOptions, answer};
pub use host::{HOSTS, History, Host, find};
pub use payload::{Happening, Payload, Source};
pub use receipt::{install, uninstall};
pub use wiring::{Check, Health, Installation};
