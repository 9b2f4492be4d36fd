//! What darf keeps in its state folder. Every format carries a version.

pub(crate) mod audit;
pub(crate) mod files;
pub(crate) mod journal;
pub(crate) mod notes;
pub(crate) mod projects;
pub(crate) mod sessions;
