//! Commands that print the keys in a folder without naming one of them.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use darf_effects::{ChangeKind, Command, CommandId, Entry, Location, NAME, Reading, Text};
use gix_glob::wildmatch;

use super::context::{Context, arguments, has_argument, runs};
use super::names::{self, file_name};
use super::printing::{holds_key, passes_on, shows_no_values};
use super::words::{listed, mentions};

/// What folders of keys are called.
const FOLDERS: &str = "key keys secret secrets cert certs certificates creds credentials private \
    ssl tls pki ssh";

const ARCHIVERS: &str = "tar gtar bsdtar zip";
const SEARCHERS: &str = "grep egrep fgrep rg ag ack";

/// The most entries that are looked at, nearest first.
const ENTRIES: usize = 512;

/// A key that this search of `folder` prints. An ordinary search costs no look at the disk.
pub(super) fn printed_key(
    context: &Context<'_>,
    folder: &Path,
    how: &Reading,
    command: &Command,
) -> Option<PathBuf> {
    let Reading::Tree { only, except, skips_hidden, skips_ignored, patterns, .. } = how else {
        return None;
    };
    let is_inverted = has_flag(command, 'v') || has_argument(command, "--invert-match");
    let is_wide = is_inverted || patterns.iter().any(matches_keys);
    if patterns.is_empty()
        || !(is_wide || mentions(FOLDERS, &file_name(folder)))
        || shows_only_names(context, command)
    {
        return None;
    }
    let is_passed_over = |path: &Path| {
        let changes = context.subject.facts.changes(path).unwrap_or_default();
        changes.iter().any(|change| {
            change.kind == ChangeKind::Ignored
                && path.starts_with(&change.path)
                && !folder.starts_with(&change.path)
        })
    };
    let is_left_out = |name: &str| {
        (*skips_hidden && name.starts_with('.')) || except.iter().any(|glob| listed(glob, name))
    };
    first_key(context, folder, is_left_out, |path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        (only.is_empty() || only.iter().any(|glob| may_match(glob, &name)))
            && holds_key(context, path)
            && !(*skips_ignored && is_passed_over(path))
    })
}

/// A key that reaches the output of the pipeline which ends in `id`, as part of an archived folder
/// or as one of the files that `find` and its like list.
pub(super) fn key_among(
    context: &Context<'_>,
    source: &Location,
    id: CommandId,
) -> Option<PathBuf> {
    let folder = source.within()?;
    let pipeline = || context.pipeline(id);
    let is_named = folder.extension().is_none() && mentions(FOLDERS, &file_name(folder));
    let takes_all = if source.exact().is_some() {
        let is_whole =
            |command| runs(command, ARCHIVERS) && !has_argument(command, "--exclude* -x");
        !pipeline().any(|command| runs(command, SEARCHERS))
            && (is_named || pipeline().any(is_whole))
            && pipeline().all(|command| passes_on(command) && !runs(command, "git"))
    } else {
        let reader = context.subject.analysis.command(*context.read.get(source.path.as_str())?)?;
        // Of the tests that `find` makes, only those on a file's name show in the path.
        let is_piped_whole = || {
            pipeline().any(|command| {
                runs(command, "find") && !has_argument(command, "*path *regex -newer* -mmin -mtime")
            }) && !pipeline().any(|command| runs(command, SEARCHERS) || runs(command, "head tail"))
        };
        let is_picked_whole = source.glob.is_some()
            && !pipeline().any(|command| has_argument(command, "-not ! -prune"));
        passes_on(reader)
            && (is_named || (!runs(reader, SEARCHERS) && (is_picked_whole || is_piped_whole())))
    };
    if !takes_all {
        return None;
    }
    let pattern = source.path.replace(NAME, "*") + if source.exact().is_some() { "/*" } else { "" };
    first_key(
        context,
        folder,
        |_| false,
        |path| {
            let path_text = path.to_string_lossy();
            wildmatch(pattern.as_str().into(), path_text.as_ref().into(), wildmatch::Mode::empty())
                && holds_key(context, path)
        },
    )
}

fn first_key(
    context: &Context<'_>,
    folder: &Path,
    is_left_out: impl Fn(&str) -> bool,
    is_key: impl Fn(&Path) -> bool,
) -> Option<PathBuf> {
    let mut folders = VecDeque::from([folder.to_path_buf()]);
    let mut room = ENTRIES;
    while let Some(parent) = folders.pop_front() {
        for (name, entry) in context.subject.facts.list(&parent).unwrap_or_default() {
            room = room.checked_sub(1)?;
            let path = parent.join(&name);
            if is_left_out(&name) || name == ".git" || names::is_by_product(Path::new(&name)) {
                continue;
            }
            if entry == Entry::Folder {
                folders.push_back(path);
            } else if is_key(&path) {
                return Some(path);
            }
        }
    }
    None
}

/// Whether a pattern spells no word, and so matches nearly every line, or spells a key's header.
fn matches_keys(pattern: &Text) -> bool {
    let outside_classes =
        pattern.value.split('[').map(|part| part.rsplit(']').next().unwrap_or(part));
    let mut runs = outside_classes.flat_map(|part| part.split(|c: char| !c.is_alphabetic()));
    runs.all(|letters| letters.len() < 2) || listed("*BEGIN* *PRIVATE*", &pattern.value)
}

fn has_flag(command: &Command, letter: char) -> bool {
    let mut bundles = arguments(command).filter_map(|word| word.strip_prefix('-'));
    bundles.any(|bundle| bundle.contains(letter) && bundle.chars().all(char::is_alphabetic))
}

fn shows_only_names(context: &Context<'_>, command: &Command) -> bool {
    let call = context.subject.call;
    if call.field("command").is_none() {
        return call.field("output_mode") != Some("content");
    }
    shows_no_values(command)
        || ['l', 'c', 'q'].into_iter().any(|letter| has_flag(command, letter))
        || has_argument(command, "--files-with*")
}

/// Whether a glob may pick the file. Of `*.{key,pem}`, only the endings are compared.
fn may_match(glob: &str, name: &str) -> bool {
    let last = glob.rsplit('/').next().unwrap_or(glob);
    listed(last, name)
        || (last.contains(['{', '[', '?'])
            && name.rsplit('.').next().is_some_and(|end| last.contains(end)))
}
