//! Chrome without a window, as it is used to take a picture of a page or to print one.
//!
//! It has hundreds of switches, and some start programs or open a signed-in profile, so only
//! those that are listed here are understood.

use crate::native::arguments::is_only;
use crate::run::Run;
use crate::{ANY, Entry, Kind, Reading, Request, Text, Unknown, Writing, listed};

const PLAIN: &str = "--headless --dump-dom --window-size --timeout --virtual-time-budget \
    --no-pdf-header-footer --print-to-pdf-no-header --disable-gpu --no-sandbox --hide-scrollbars \
    --force-device-scale-factor --default-background-color --disable-dev-shm-usage --no-first-run \
    --no-default-browser-check --disable-extensions --run-all-compositor-stages-before-draw \
    --force-dark-mode --incognito --mute-audio --log-level --lang";

pub(super) fn chrome(run: &mut Run<'_, '_>, name: &str, args: &[Text]) {
    if is_only("--version", args) {
        return;
    }
    let mut is_understood = args.iter().any(|word| switch(word).0 == "--headless");
    let mut saved = Vec::new();
    for word in args {
        is_understood &= !word.may_hide_option();
        match switch(word) {
            ("--screenshot", file) => saved.push(word.with_value(file.unwrap_or("screenshot.png"))),
            ("--print-to-pdf", file) => saved.push(word.with_value(file.unwrap_or("output.pdf"))),
            (option, _) if option.starts_with('-') => is_understood &= listed(PLAIN, option),
            _ => is_understood &= open(run, word),
        }
    }
    for file in &saved {
        run.write(file, Writing::Replace, run.output.with_value(ANY));
    }
    if !is_understood {
        run.unknown(Unknown::Program(format!("darf cannot tell what this `{name}` does")));
    }
}

/// A switch's value is always attached with `=`.
fn switch(word: &Text) -> (&str, Option<&str>) {
    word.value.split_once('=').map_or((&word.value, None), |(name, value)| (name, Some(value)))
}

/// Reports that a page is loaded, and says whether it is known from where. Chrome takes a word
/// that names no file for a web address.
fn open(run: &mut Run<'_, '_>, page: &Text) -> bool {
    if page.value.starts_with("http://") || page.value.starts_with("https://") {
        let answer = run.request(Request::fetch(page.clone()));
        run.output.absorb(&answer.origins);
        return true;
    }
    let file = match page.value.strip_prefix("file://") {
        Some(path) if path.starts_with('/') && !path.contains('%') => {
            page.with_value(path.split(['?', '#']).next().unwrap_or(path))
        }
        None if run.entry(&run.locate(page)) == Some(Entry::File) => page.clone(),
        _ => return false,
    };
    run.read(&file, Reading::Contents);
    // A page can hold scripts.
    run.emit(Kind::Execute { path: run.locate(&file) });
    true
}
