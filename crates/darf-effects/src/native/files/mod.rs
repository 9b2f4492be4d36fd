//! File, text and process utilities that the data format cannot describe.

mod archive;
mod awk;
mod change;
mod copy;
mod fd;
mod find;
mod names;
pub(super) mod patch;
mod process;
mod query;
mod search;
mod sed;
mod sed_script;
mod stream;
mod terminal;

use crate::native::Describe;
use crate::native::arguments::is_only;
use crate::run::Run;
use crate::{NAME, Text};

pub(crate) fn find(name: &str) -> Option<Describe> {
    describer(name).map(|_| describe as Describe)
}

fn describe(run: &mut Run<'_, '_>, name: &str, args: &[Text]) {
    if let Some(describe) = describer(name).filter(|_| !is_only("--help --version", args)) {
        describe(run, name, args);
    }
}

fn describer(name: &str) -> Option<Describe> {
    let describe: Describe = match name {
        "find" | "gfind" | "bfs" => find::describe,
        "fd" | "fdfind" => fd::describe,
        "sed" | "gsed" => sed::describe,
        "awk" | "gawk" | "mawk" | "nawk" => awk::describe,
        "grep" | "egrep" | "fgrep" | "rgrep" | "ggrep" | "zgrep" | "zegrep" | "bzgrep"
        | "xzgrep" => search::grep,
        "rg" => search::ripgrep,
        "ag" | "ack" => search::ack,
        "jq" | "gojq" | "jaq" => query::jq,
        "yq" => query::yq,
        "cat" | "gcat" => stream::cat,
        "cut" => stream::cut,
        "gofmt" | "gofumpt" | "goimports" => stream::gofmt,
        "wc" | "gwc" => stream::wc,
        "tee" => stream::tee,
        "dd" => stream::dd,
        "printenv" => stream::printenv,
        "cp" | "gcp" | "ditto" => copy::cp,
        "mv" | "gmv" => copy::mv,
        "ln" | "gln" | "link" => copy::ln,
        "install" | "ginstall" => copy::install,
        "rm" | "grm" | "unlink" | "rmdir" => change::remove,
        "chmod" | "chown" | "chgrp" | "chattr" | "chflags" => change::attributes,
        "mktemp" => change::mktemp,
        "tar" | "gtar" | "bsdtar" => archive::tar,
        "patch" | "gpatch" => patch::describe,
        "zip" => archive::zip,
        "gzip" | "gunzip" | "pigz" | "bzip2" | "bunzip2" | "xz" | "unxz" | "zstd" | "unzstd" => {
            archive::compress
        }
        "ls" | "gls" => names::ls,
        "tree" => names::tree,
        "basename" => names::basename,
        "dirname" => names::dirname,
        "realpath" | "grealpath" | "readlink" | "greadlink" => names::realpath,
        "date" | "gdate" => names::date,
        "kill" => process::kill,
        "pkill" | "killall" => process::pkill,
        "tmux" => terminal::tmux,
        "screen" => terminal::screen,
        _ => return None,
    };
    Some(describe)
}

/// The last component of a path as it is written.
fn last_component(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
}

/// The word for `name` in the folder that `folder` names.
fn inside(folder: &Text, name: &str) -> Text {
    let value = format!("{}/{name}", folder.value.trim_end_matches('/'));
    Text { may_start_empty: folder.may_start_empty, ..folder.with_value(value) }
}

/// The word for whatever lies under `folder`.
fn anything_under(folder: &Text) -> Text {
    inside(folder, &NAME.to_string())
}

/// What a program prints when it lists these words, each followed by `end`.
fn lines(words: impl IntoIterator<Item = Text>, end: char) -> Text {
    let mut printed = Text::default();
    for word in words {
        printed.push_output(&word);
        printed.value.push(end);
    }
    printed
}

/// The operands, or the working folder if there are none.
fn or_here(operands: &[Text]) -> Vec<Text> {
    if operands.is_empty() { vec![".".into()] } else { operands.to_vec() }
}
