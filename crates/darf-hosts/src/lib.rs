//! Connects darf to the hooks of coding agents.
