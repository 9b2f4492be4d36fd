//! How much the ladder looks at, and where it gives up.

use std::cell::Cell;
use std::path::{Path, PathBuf};

use darf_effects::{
    Change, ChangeKind, Entry, Fact, Facts, Head, MemoryFacts, Repository, Unavailable,
};
use darf_policy::{Case, Ruling, Verdict, climb};

use crate::Bench;

/// A bench's machine, on which the folder `wide` has any number of names and git may be silent.
#[derive(Default)]
struct Watched {
    machine: MemoryFacts,
    width: usize,
    ignored: Vec<PathBuf>,
    git_is_silent: bool,
    is_overdue: bool,
    listings: Cell<usize>,
}

impl Watched {
    /// The verdict, and how many folders the ladder listed for it.
    fn judge(mut self, bench: &Bench, call: &str) -> (Verdict, usize) {
        self.machine = bench.facts.clone();
        match bench.with_case(call, |case| climb(Case { facts: &self, ..case }, || None)) {
            Ruling::Decided(decision) => (decision.verdict, self.listings.get()),
            Ruling::Review(_) => panic!("`{call}` went to review"),
        }
    }
}

impl Facts for Watched {
    fn list(&self, folder: &Path) -> Fact<Vec<(String, Entry)>> {
        self.listings.set(self.listings.get() + 1);
        let mut names = self.machine.list(folder)?;
        if folder.ends_with("wide") {
            names.resize(self.width, (".padding".into(), Entry::File));
        }
        Ok(names)
    }

    fn changes(&self, _: &Path) -> Fact<Vec<Change>> {
        let change = |path: &PathBuf| Change { path: path.clone(), kind: ChangeKind::Ignored };
        let changes = self.ignored.iter().map(change).collect();
        if self.git_is_silent { Err(Unavailable("no git".into())) } else { Ok(changes) }
    }

    fn is_overdue(&self) -> bool {
        self.is_overdue
    }

    fn entry(&self, path: &Path) -> Fact<Entry> {
        self.machine.entry(path)
    }

    fn real_path(&self, path: &Path) -> Fact<PathBuf> {
        self.machine.real_path(path)
    }

    fn text(&self, path: &Path) -> Fact<Option<String>> {
        self.machine.text(path)
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.machine.variable(name)
    }

    fn program_files(&self) -> Fact<Vec<(PathBuf, String)>> {
        self.machine.program_files()
    }

    fn repository(&self, path: &Path) -> Fact<Option<Repository>> {
        self.machine.repository(path)
    }

    fn is_tracked(&self, path: &Path) -> Fact<bool> {
        self.machine.is_tracked(path)
    }

    fn head(&self, path: &Path) -> Fact<Head> {
        self.machine.head(path)
    }

    fn is_merged(&self, path: &Path, branch: &str) -> Fact<bool> {
        self.machine.is_merged(path, branch)
    }
}

fn wide(width: usize) -> Watched {
    Watched { width, ..Watched::default() }
}

#[test]
fn a_walk_enters_only_the_folders_that_a_rule_reaches_into() {
    let bench = Bench::denying(&["Read(/src/*.pem)"]);
    assert_eq!(Watched::default().judge(&bench, "grep -r x ."), (Verdict::Allow, 2));
}

#[test]
fn a_walk_asks_once_it_has_seen_100_000_names() {
    let bench = Bench::denying(&["Read(*.pem)"]).file("wide/deep/a", "x");
    let verdicts = [99_999, 100_000].map(|width| wide(width).judge(&bench, "rg x wide").0);
    assert_eq!(verdicts, [Verdict::Allow, Verdict::Ask]);
}

#[test]
fn only_a_long_walk_asks_git_which_folders_to_pass_over() {
    let bench = Bench::denying(&["Read(*.pem)"]).file("wide/built/a", "x");
    let listings = |width| {
        let ignored = vec![bench.facts.scene.project.join("wide/built")];
        Watched { ignored, ..wide(width) }.judge(&bench, "rg x wide").1
    };
    assert_eq!([2_000, 2_001].map(listings), [2, 1]);
}

#[test]
fn without_git_any_denied_file_may_have_changes() {
    let silent = || Watched { git_is_silent: true, ..Watched::default() };
    let verdicts = ["Edit(docs/**)", "Edit(other/**)"]
        .map(|rule| silent().judge(&Bench::denying(&[rule]), "git stash").0);
    assert_eq!(verdicts, [Verdict::Ask, Verdict::Allow]);
}

#[test]
fn nothing_is_walked_once_the_time_is_up() {
    let late = Watched { is_overdue: true, ..Watched::default() };
    assert_eq!(late.judge(&Bench::denying(&["Read(*.pem)"]), "grep -r x .").1, 0);
}

#[test]
fn a_deny_rule_spares_the_look_at_boundaries() {
    let bench = Bench::denying(&["Bash(ls)"]);
    bench.with_case("ls", |case| drop(climb(case, || panic!("boundaries were looked at"))));
}
