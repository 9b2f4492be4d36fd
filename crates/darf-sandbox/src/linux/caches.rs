//! The folders in which build tools keep what they download.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::layout::{Grant, Layout};
use super::temporary::TEMPORARY;

/// Under the home folder. After `=` is the variable that moves the cache.
const CACHES: &str = ".npm=npm_config_cache .cache/pip=PIP_CACHE_DIR .cache/uv=UV_CACHE_DIR \
    .cache/yarn=YARN_CACHE_FOLDER .cache/go-build=GOCACHE go/pkg/mod=GOMODCACHE \
    .bun/install/cache=BUN_INSTALL_CACHE_DIR .cache/pnpm .local/share/pnpm/store .cache/node-gyp \
    .cache/pypoetry .cache/ccache .cache/composer .yarn/berry/cache .m2/repository .gradle/caches \
    .nuget/packages";

/// Under Cargo's home, which also holds programs, configuration and credentials.
const CARGO: &str = "registry git .package-cache .package-cache-mutate";

fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute())
}

/// Makes the caches writable. One that does not exist cannot be made on a read-only disk, so the
/// variables returned move it to the temporary folder.
pub fn open(layout: &mut Layout, home: &Path) -> Vec<(&'static str, OsString)> {
    let mut moved = Vec::new();
    let mut move_away = |name| moved.push((name, format!("{TEMPORARY}/.cache/{name}").into()));
    for entry in CACHES.split(' ') {
        let (usual, name) = entry.split_once('=').map_or((entry, None), |(p, n)| (p, Some(n)));
        let folder = name.and_then(variable).unwrap_or_else(|| {
            let shared = variable("XDG_CACHE_HOME").zip(usual.strip_prefix(".cache/"));
            shared.map_or_else(|| home.join(usual), |(shared, rest)| shared.join(rest))
        });
        if folder.exists() && !home.starts_with(&folder) {
            layout.grant(&folder, Grant::Writable);
        } else if let Some(name) = name {
            move_away(name);
        }
    }
    let cargo = variable("CARGO_HOME").unwrap_or_else(|| home.join(".cargo"));
    if cargo.exists() {
        for name in CARGO.split(' ') {
            if !name.starts_with('.') {
                // Cargo would make it at its first download.
                let _ = std::fs::create_dir(cargo.join(name));
            }
            layout.grant(&cargo.join(name), Grant::Writable);
        }
    } else {
        move_away("CARGO_HOME");
    }
    moved
}
