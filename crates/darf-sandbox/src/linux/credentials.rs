//! Hiding the credential stores that review knows of.

use std::path::{Path, PathBuf};

use darf::review::{self, HOST_CREDENTIALS};
use rustix::fs::Access;

use super::entries;
use super::layout::{Layout, Restriction};

/// The stores are looked for among the names on the disk, since review knows them in lower case.
pub fn hide(layout: &mut Layout, home: &Path) {
    let mut stores = Vec::new();
    let mut folders = vec![home.to_owned()];
    while let Some(folder) = folders.pop() {
        for path in entries(&folder) {
            let in_home = path.strip_prefix(home).unwrap_or(&path);
            if review::is_credential_store(in_home) {
                stores.push(path);
            } else if review::holds_credential_store(in_home) {
                folders.push(path);
            }
        }
    }
    let host_keys = entries(Path::new("/etc/ssh")).into_iter();
    let of_host = host_keys.filter(|path| review::is_host_credential(path));
    let of_host = of_host.chain(HOST_CREDENTIALS.split(' ').map(PathBuf::from));
    stores.extend(of_host.filter(|path| rustix::fs::access(path, Access::READ_OK).is_ok()));
    for store in stores {
        layout.restrict(&store, Restriction::Veiled, "the credential stores");
    }
}
