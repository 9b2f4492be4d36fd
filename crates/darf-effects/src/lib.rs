//! Works out what a coding agent's tool call does.
//!
//! [`analyse`] turns a [`Call`] into an [`Analysis`]: every command that may run, and the
//! [`Effect`]s of each. Rules, protected paths, boundaries and hazards are all questions about that
//! one result. The crate does no I/O; it asks for what it needs through [`Facts`].

mod analyser;
mod code;
mod facts;
pub mod limits;
mod memory_facts;
mod model;
mod native;
pub mod programs;
mod recipes;
mod run;
pub mod secrets;
mod shell;
mod tools;
mod words;

pub use analyser::{analyse, analyse_assuming, analyse_source};
pub use code::Source;
pub use facts::{Change, ChangeKind, Entry, Fact, Facts, Head, Repository, Unavailable};
pub use memory_facts::MemoryFacts;
pub use model::*;
pub use words::{entries, listed, positions};
