//! Settings, rules, modes and the decision ladder of darf.
//!
//! [`Policy::load`] reads the settings of every scope, and [`climb`] takes one call's effects up
//! the ladder. The crate does no I/O; it asks for what it needs through [`darf_effects::Facts`].

mod decision;
mod ladder;
mod mode;
mod policy;

pub use decision::{Decision, RuleRef, Step, Verdict};
pub use ladder::{Allowance, Case, Referral, Ruling, climb};
pub use mode::{Mode, Situation, UnknownMode};
pub use policy::{AutoMode, Policy, Problem, Scope, Sources};
