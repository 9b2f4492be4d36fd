//! The vocabulary in which calls are described.

mod analysis;
mod call;
mod command;
mod effect;
mod git;
mod location;
mod operation;
mod request;
mod summary;
mod text;
mod vocabulary;

pub use analysis::Analysis;
pub use call::{Call, Scene};
pub use command::{Command, CommandId, Site, Span, Via};
pub use effect::{Activity, Content, Effect, Kind, Reading, Unknown, Writing};
pub use git::{Discarded, Git, PushedRef};
pub(crate) use location::SOME_PATH;
pub use location::{Location, SOME_TMPDIR, below, lies_in, normalise};
pub use operation::Operation;
pub use request::Request;
pub use text::{ANY, NAME, Origin, Text};
pub use vocabulary::{Noun, Verb};
