//! `darf trust`.

use std::process::ExitCode;

use darf::effects::Facts;
use darf::{Engine, Error};

use crate::arguments::Trust;
use crate::failure::{Failure, Outcome};
use crate::terminal::say;

pub fn run(engine: &Engine, trust: &Trust) -> Outcome {
    let given = trust.folder.clone().unwrap_or_else(|| ".".into());
    let folder = given.canonicalize().map_err(Error::at(&given))?;
    if !folder.is_dir() {
        return Err(Failure::Usage(format!("{} is not a folder", given.display())));
    }
    let repository = engine.disk().repository(&folder).ok().flatten();
    let root = repository.map_or(folder, |repository| repository.main_root);
    engine.set_trust(&root, !trust.revoke)?;
    if trust.revoke {
        say!("darf no longer trusts {}, unless Claude Code does.", root.display())?;
    } else {
        say!("Trusted {}: its allow rules and extra directories now count.", root.display())?;
    }
    Ok(ExitCode::SUCCESS)
}
