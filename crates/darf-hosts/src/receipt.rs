//! Giving a file back byte for byte.
//!
//! Taking the hooks out again cannot tell an empty list that was there from one that `install`
//! made, nor undo a change of layout. So `install` keeps the file's earlier text, and `uninstall`
//! puts that back if nothing else has changed the file since.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use darf::{Error, Options};
use serde::{Deserialize, Serialize};

use crate::{HOSTS, Host, Installation};

const FILE: &str = "receipts-v1.json";

#[derive(Serialize, Deserialize)]
struct Receipt {
    /// None if there was no file.
    before: Option<String>,
    after: Option<String>,
}

type Receipts = BTreeMap<PathBuf, Receipt>;

fn contents(file: &Path) -> Result<Option<String>, Error> {
    let text = darf::read_bytes(file)?.map(String::from_utf8).transpose();
    text.map_err(|cause| Error::format(file, cause))
}

/// Receipts only make `uninstall` tidier, so one that cannot be read or kept stops nothing.
fn update<T>(options: &Options, change: impl FnOnce(&mut Receipts) -> T) -> T {
    let path = options.state_folder.join(FILE);
    let stored = darf::read_text(&path).ok().flatten().unwrap_or_default();
    let mut receipts = serde_json::from_str(&stored).unwrap_or_default();
    let outcome = change(&mut receipts);
    if receipts.is_empty() {
        let _ = std::fs::remove_file(&path);
    } else if let Ok(json) = serde_json::to_vec(&receipts) {
        let _ = darf::replace_file(&path, &json);
    }
    outcome
}

/// Wires darf into a host's `file`, and returns whether that changed anything.
pub fn install(
    host: &dyn Host,
    options: &Options,
    file: &Path,
    installation: &Installation,
) -> Result<bool, Error> {
    let before = contents(file)?;
    if !host.install(file, installation)? {
        return Ok(false);
    }
    let after = contents(file)?;
    update(options, |receipts| {
        let earlier = receipts.remove(file).filter(|earlier| earlier.after == before);
        let before = earlier.map_or(before, |earlier| earlier.before);
        receipts.insert(file.to_owned(), Receipt { before, after });
    });
    Ok(true)
}

/// Takes darf out of a host's `file`, and returns whether that changed anything.
pub fn uninstall(host: &dyn Host, options: &Options, file: &Path) -> Result<bool, Error> {
    let present = contents(file)?;
    let receipt = update(options, |receipts| receipts.remove(file));
    let Some(receipt) = receipt.filter(|receipt| receipt.after == present) else {
        return host.uninstall(file);
    };
    match receipt.before {
        Some(text) => darf::replace_file(file, text.as_bytes())?,
        // Removing the link would leave the hooks in the file behind it.
        None if file.is_symlink() => {}
        None => std::fs::remove_file(file).map_err(Error::at(file))?,
    }
    // The earlier text may hold hooks that were installed without a receipt, and a host may have
    // more than this file.
    host.uninstall(file)?;
    Ok(true)
}

/// Whether a hook may still run `binary`: in a host's usual files, or wherever one was installed.
pub fn is_in_use(binary: &Path, options: &Options) -> bool {
    let usual = HOSTS.iter().flat_map(|host| [false, true].map(|all| host.hook_file(options, all)));
    let others = update(options, |receipts| receipts.keys().cloned().collect::<Vec<_>>());
    // The path is quoted for the shell, and then for the file.
    let unquoted = |text: &str| text.replace(['\\', '\''], "");
    let path = unquoted(&binary.to_string_lossy());
    usual.flatten().chain(others).any(|file| {
        contents(&file).map_or(true, |text| text.is_some_and(|t| unquoted(&t).contains(&path)))
    })
}
