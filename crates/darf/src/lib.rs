//! A permission engine for coding agents: for every tool call it answers allow, ask or deny.
//!
//! An [`Engine`] reads the person's Claude Code settings and keeps a journal for each session. Tell
//! a [`Session`] what the person says and what the agent tries:
//!
//! ```
//! use darf::{Call, Engine, Mode, Options, Speaker, Start, Verdict};
//!
//! # let home = tempfile::tempdir()?;
//! # let project = home.path().join("app");
//! # std::fs::create_dir(&project)?;
//! # let options = Options { managed_settings: Some(home.path().join("none")), ..Options::in_home(home.path()) };
//! let engine = Engine::new(options);
//! let mut session = engine.session("s1")?;
//! session.start(&Start { mode: Some(Mode::Auto), ..Start::new(&project) })?;
//! session.hear("Fix the tests, but don't push.", Speaker::Person)?;
//!
//! assert_eq!(session.call(&Call::bash("cargo test").into()).verdict, Verdict::Allow);
//! assert_eq!(session.call(&Call::bash("git -C . push").into()).verdict, Verdict::Deny);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Engine::handle`] takes the same things as the JSON events of `darf decide`. [`Options`] gives
//! the policy, the state folder and your own [`Tool`]s in code, and [`Engine::with_facts`] serves an
//! agent that works in a container.
//!
//! No feature is on by default. `model` lets a configured model settle unsure calls, and
//! `server-client` lets a review server decide.

mod client;
mod config;
mod deadline;
mod disk;
mod engine;
mod error;
mod event;
pub mod limits;
mod options;
mod protocol;
pub mod remote;
mod reply;
mod session;
mod store;
mod supplied;
mod tool;

pub use client::{Api, ModelSettings, ServerSettings, Unreachable};
pub use config::Config;
pub use darf_effects::{self as effects, Call, Scene};
pub use darf_policy::{self as policy, Decision, Mode, Step, Verdict};
pub use darf_review::conversation::{Boundary, Speaker};
pub use darf_review::{self as review};
pub use engine::{Engine, Explanation, Grounds};
pub use error::Error;
pub use event::{AskLoss, Event, Message, Request, Start};
pub use options::Options;
pub use reply::Reply;
pub use session::Session;
pub use store::audit::{AuditEntry, AuditRecord, audit_files};
pub use store::sessions::Listing;
pub use tool::Tool;
// For darf's other crates. An embedder needs none of it, and it may change in any release.
#[doc(hidden)]
pub use {
    disk::{Disk, git_folders},
    protocol::read_event,
    session::{BYPASS_WARNING, question},
    store::files::{open_regular, parse_toml, read_bytes, read_text, replace_file},
};
