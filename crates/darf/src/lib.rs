//! A permission engine for coding agents.
