//! darf inside the real clients, against a mock model. `.ci/clients` runs these in isolation.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::indexing_slicing)]

mod agent;
mod claude;
mod claude_code;
mod others;
mod proxies;
mod replay;
mod sandbox;
mod terminal;

use std::path::PathBuf;

use darf_testkit::Home;

/// A file of the clients that `.ci/clients` installed.
fn client(path: &str) -> PathBuf {
    let folder = std::env::var_os("DARF_CLIENTS").expect("run these tests with .ci/clients");
    PathBuf::from(folder).join("node_modules").join(path)
}

/// A home whose `origin` is a folder, so that a push that runs can be seen.
fn home() -> Home {
    let home = Home::new(env!("CARGO_BIN_EXE_darf"));
    let origin = home.locate("~/origin.git");
    home.git(&["init", "--bare", origin.to_str().unwrap()]);
    home.git(&["remote", "set-url", "origin", origin.to_str().unwrap()]);
    home.write("~/.gitconfig", "[user]\nname = dev\nemail = dev@example.com\n");
    home
}

fn is_pushed(home: &Home) -> bool {
    !home.git(&["ls-remote", "origin"]).is_empty()
}
