//! The private `/tmp`: in memory for one command, and on disk for the commands of a session.

use std::path::{Component, Path, PathBuf};

use darf::Engine;

use super::layout::{Grant, Layout, real};
use super::store::make_private;
use crate::{Error, Job};

pub const TEMPORARY: &str = "/tmp";

/// Gives the command a temporary folder of its own. Those of the real one's entries that hold
/// something `needed` still show.
pub fn replace(
    layout: &mut Layout,
    engine: &Engine,
    job: &Job,
    needed: &[PathBuf],
) -> Result<(), Error> {
    let temporary = Path::new(TEMPORARY);
    if layout.is_writable(temporary) {
        return Ok(());
    }
    let own = job.session.as_ref().map(|id| engine.session_folder(id)).transpose()?;
    let own = own.map(|folder| folder.join("tmp"));
    if let Some(own) = &own {
        make_private(own).map_err(Error::at(own))?;
    }
    let cwd = std::env::current_dir()?;
    for path in needed.iter().chain([&cwd]) {
        let first = path.strip_prefix(temporary).ok().and_then(|rest| rest.components().next());
        let Some(Component::Normal(name)) = first else { continue };
        layout.grant(&temporary.join(name), Grant::Readable);
        // Nothing is mounted on a link, which an earlier command may have left there.
        if let Some(link) = own.as_ref().map(|own| own.join(name)).filter(|at| at.is_symlink()) {
            std::fs::remove_file(&link).map_err(Error::at(&link))?;
        }
    }
    layout.grant(temporary, Grant::Replaced(own.as_deref().map(real)));
    Ok(())
}
