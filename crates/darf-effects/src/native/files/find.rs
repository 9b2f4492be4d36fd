//! `find`: which paths each of its actions may reach.

use super::{anything_under, inside, last_component, lines, or_here};
use crate::programs::fits;
use crate::run::Run;
use crate::{ANY, Entry, NAME, Reading, Text, Via, Writing, limits, listed};

const VALUED: &str = "-amin -anewer -atime -Bmin -Bnewer -Btime -cmin -cnewer -context -ctime -flags \
    -fstype -gid -group -ilname -inum -ipath -iregex -iwholename -links -lname -mmin -mnewer -mtime \
    -path -perm -regex -samefile -size -uid -used -user -wholename -xattrname -xtype";
const SETTINGS: &str =
    "-depth -d -xdev -mount -follow -noleaf -daystart -true -prune -quit -a -and";

/// More alternative names than this count as any name.
const MOST_NAMES: usize = 16;

/// What is known of the paths that reach a point in the expression.
#[derive(Clone, Default)]
pub(super) struct Filter {
    /// Their names match one of these globs; empty if they may be anything.
    pub names: Vec<String>,
    pub reach: Reach,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    #[default]
    Everything,
    /// Only `-type f` has been passed.
    AllFiles,
    Some,
    /// Only folders, or only what is empty, so that `-delete` loses nothing.
    Husks,
}

/// Where a search starts and how deep it goes.
pub(super) struct Walk {
    pub starts: Vec<Text>,
    pub deepest: Option<usize>,
    pub skips_starts: bool,
}

enum Action<'w> {
    Print(char),
    /// Prints something other than bare paths.
    Report,
    Save(&'w Text),
    Delete,
    Start {
        words: &'w [Text],
        in_folder: bool,
    },
}

struct Expression<'w> {
    rest: &'w [Text],
    walk: Walk,
    actions: Vec<(Action<'w>, Filter)>,
    is_unclear: bool,
}

pub(super) fn describe(run: &mut Run<'_, '_>, name: &str, args: &[Text]) {
    let (starts, rest) = split_starts(args);
    let is_unclear = starts
        .iter()
        .any(|start| start.may_hide_option() && (start.splits || !start.value.contains('/')));
    let walk = Walk { starts: or_here(&starts), deepest: None, skips_starts: false };
    let mut expression = Expression { rest, walk, actions: Vec::new(), is_unclear };
    let mut reached = expression.alternatives(&Filter::default(), 0);
    while !expression.rest.is_empty() {
        reached = expression.alternatives(&Filter::default(), 0);
    }
    let Expression { walk, mut actions, is_unclear, .. } = expression;
    if is_unclear {
        run.unknown_arguments(name);
    }
    if actions.is_empty() {
        actions.push((Action::Print('\n'), reached));
    }
    walk.list(run, args.iter().any(|word| listed("-L -follow", &word.value)));
    run.output = Text::default();
    for (action, filter) in actions {
        let printed = walk.perform(run, &action, &filter);
        run.output.push_output(&printed);
    }
}

fn split_starts(mut args: &[Text]) -> (Vec<Text>, &[Text]) {
    let mut starts = Vec::new();
    while let Some((word, rest)) = args.split_first() {
        let is_option =
            listed("-H -L -P -E -X -d -s -x -f --", &word.value) || word.value.starts_with("-O");
        if !is_option && (word.value.starts_with('-') || listed("( !", &word.value)) {
            break;
        }
        starts.extend((!is_option).then(|| word.clone()));
        args = rest;
    }
    (starts, args)
}

impl<'w> Expression<'w> {
    fn take(&mut self) -> Option<&'w Text> {
        self.rest.split_off_first()
    }

    /// Takes the value of a test, which may split into further tests if it is unresolved.
    fn value(&mut self) -> Option<&'w Text> {
        let value = self.take()?;
        self.is_unclear |= value.splits && value.value.contains(ANY);
        Some(value)
    }

    /// Reads up to the closing bracket, and returns what is known of the paths that pass.
    fn alternatives(&mut self, incoming: &Filter, depth: usize) -> Filter {
        let mut passing = Vec::new();
        let mut current = incoming.clone();
        let mut negated = false;
        while let Some(word) = self.take().filter(|word| word.value != ")") {
            match word.value.as_str() {
                "-o" | "-or" | "," => {
                    passing.push(std::mem::replace(&mut current, incoming.clone()))
                }
                "!" | "-not" => negated = true,
                _ => {
                    let passed = self.primary(word, &current, depth);
                    current = match std::mem::take(&mut negated) {
                        true => current.narrowed(Reach::Some),
                        false => passed,
                    };
                }
            }
        }
        passing.into_iter().fold(current, Filter::or)
    }

    fn primary(&mut self, word: &Text, current: &Filter, depth: usize) -> Filter {
        let tested = current.clone().narrowed(Reach::Some);
        let number = |value: Option<&Text>| value.and_then(|value| value.value.parse().ok());
        match word.value.as_str() {
            "(" if depth < limits::NESTING => return self.alternatives(current, depth + 1),
            "(" | "-files0-from" => self.is_unclear = true,
            "-name" | "-iname" => {
                let glob = self.value().and_then(|glob| name_glob(glob, word.value == "-iname"));
                return match glob {
                    Some(glob) if glob == "*" => current.clone(),
                    Some(glob) => Filter { names: vec![glob], ..tested },
                    None => tested,
                };
            }
            "-maxdepth" => self.walk.deepest = number(self.value()),
            "-mindepth" => self.walk.skips_starts = number(self.value()).is_some_and(|n| n > 0),
            "-regextype" => _ = self.value(),
            "-empty" => return tested.narrowed(Reach::Husks),
            "-type" => {
                return current.clone().narrowed(match self.value().and_then(Text::known) {
                    Some("f") => Reach::AllFiles,
                    Some("d") => Reach::Husks,
                    _ => Reach::Some,
                });
            }
            setting if listed(SETTINGS, setting) => {}
            test if listed(VALUED, test) || test.starts_with("-newer") => {
                self.value();
                return tested;
            }
            other => match self.action(other) {
                Some(action) => self.actions.push((action, current.clone())),
                None => {
                    self.is_unclear |= other.contains(ANY);
                    // `bfs` takes a path anywhere, and `find` takes one after `-D OPTIONS`.
                    let is_path = !other.starts_with(['-', ANY]);
                    self.walk.starts.extend(is_path.then(|| word.clone()));
                    return tested;
                }
            },
        }
        current.clone()
    }

    fn action(&mut self, name: &str) -> Option<Action<'w>> {
        Some(match name {
            "-print" => Action::Print('\n'),
            "-print0" => Action::Print('\0'),
            "-ls" => Action::Report,
            "-printf" => self.value().map(|_| Action::Report)?,
            "-fprint" | "-fprint0" | "-fls" => Action::Save(self.value()?),
            "-fprintf" => (Action::Save(self.value()?), self.value()).0,
            "-delete" | "-rm" => Action::Delete,
            "-exec" | "-ok" | "-execdir" | "-okdir" => {
                let mut previous = "";
                let end = self.rest.iter().position(|word| {
                    let follows_path = std::mem::replace(&mut previous, &word.value) == "{}";
                    word.value == ";" || (follows_path && word.value == "+")
                });
                let words = self.rest.split_off(..end.unwrap_or(self.rest.len()))?;
                self.take();
                Action::Start { words, in_folder: name.ends_with("dir") }
            }
            _ => return None,
        })
    }
}

/// A name test as a glob in which only `*` is special, if it can be written as one.
pub(super) fn name_glob(pattern: &Text, ignores_case: bool) -> Option<String> {
    let glob = pattern.known().filter(|glob| !glob.contains(['[', '\\', '/', '{']))?;
    let glob = glob.replace('?', "*");
    match ignores_case {
        true => glob.starts_with("*.").then(|| glob.to_lowercase()),
        false => (glob != "..").then_some(glob),
    }
}

impl Filter {
    fn narrowed(self, reach: Reach) -> Self {
        Self { reach: self.reach.max(reach), ..self }
    }

    fn or(mut self, other: Self) -> Self {
        let is_open = self.names.is_empty() || other.names.is_empty();
        self.names.extend(other.names);
        if is_open || self.names.len() > MOST_NAMES {
            self.names.clear();
        }
        Self { names: self.names, reach: self.reach.min(other.reach) }
    }
}

impl Walk {
    /// Reports that the names under each starting point are looked at.
    pub fn list(&self, run: &mut Run<'_, '_>, follows_links: bool) {
        let how = if follows_links { Reading::LinkedNames } else { Reading::Names };
        self.starts.iter().for_each(|start| run.read(start, how.clone()));
    }

    /// The words for the paths that pass `filter`.
    pub fn paths(&self, run: &Run<'_, '_>, filter: &Filter) -> Vec<Text> {
        let mut paths = Vec::new();
        for start in &self.starts {
            let is_leaf =
                self.deepest == Some(0) || run.entry(&run.locate(start)) == Some(Entry::File);
            let is_named = filter.names.iter().any(|glob| fits(glob, last_component(&start.value)));
            if is_leaf || (is_named && !self.skips_starts) {
                paths.push(start.clone());
            }
            if is_leaf {
                continue;
            }
            if filter.names.is_empty() {
                let glob = (filter.reach < Reach::Some).then(|| inside(start, "*").value);
                paths.push(Text { glob, ..anything_under(start) });
            }
            paths.extend(filter.names.iter().flat_map(|glob| self.named(run, start, glob)));
        }
        paths
    }

    /// The words for what matches `glob` directly in `start`, and deeper down.
    fn named(
        &self,
        run: &Run<'_, '_>,
        start: &Text,
        glob: &str,
    ) -> impl Iterator<Item = Text> + use<> {
        let word = |path: &str, glob: &str| Text {
            glob: glob.contains('*').then(|| inside(start, glob).value),
            ..inside(start, path)
        };
        let name = glob.replace('*', &NAME.to_string());
        let is_shallow = self.deepest == Some(1);
        let spans_folders = name.starts_with(NAME);
        let near = word(&name, glob);
        let has_near =
            (is_shallow || !spans_folders) && run.entry(&run.locate(&near)) != Some(Entry::Missing);
        let deep = if spans_folders { name } else { format!("{NAME}/{name}") };
        let deep = (!is_shallow).then(|| word(&deep, &format!("**/{glob}")));
        has_near.then_some(near).into_iter().chain(deep)
    }

    /// Whether the starting points themselves pass, with all that is in them.
    fn takes_whole(&self, filter: &Filter) -> bool {
        filter.reach == Reach::Everything && !self.skips_starts
    }

    fn perform(&self, run: &mut Run<'_, '_>, action: &Action<'_>, filter: &Filter) -> Text {
        let mut printed = Text::default();
        match action {
            Action::Print(end) => printed = lines(self.paths(run, filter), *end),
            Action::Report => printed = Text::unknown(),
            Action::Save(file) => run.write(file, Writing::Replace, Text::unknown()),
            Action::Delete if self.takes_whole(filter) => {
                self.starts.iter().for_each(|start| run.delete(start, true));
            }
            Action::Delete => {
                let recursive = filter.reach == Reach::Everything;
                for mut path in self.paths(run, filter) {
                    // A closing slash says that no file with contents is meant.
                    path.value.extend((filter.reach == Reach::Husks).then_some('/'));
                    run.delete(&path, recursive);
                }
            }
            Action::Start { words, in_folder } => {
                let mut paths = self.paths(run, filter);
                if self.takes_whole(filter) {
                    paths.splice(..0, self.starts.iter().cloned());
                    paths.dedup();
                }
                for path in paths {
                    if run.analyser.is_exhausted() {
                        break;
                    }
                    printed.push(&start(run, words, &path, *in_folder));
                }
            }
        }
        printed
    }
}

/// Starts a command with `{}` standing for `path`, and returns what it prints.
pub(super) fn start(run: &mut Run<'_, '_>, words: &[Text], path: &Text, in_folder: bool) -> Text {
    let mut context = run.child(Via::Wrapped);
    let mut path = path.clone();
    if in_folder {
        let found = run.locate(&path);
        context.cwd = found.join("..");
        context.cwd.path = match found.path.split_once(NAME) {
            Some((known, _)) => format!("{known}{NAME}"),
            None => crate::normalise(context.cwd.path.as_ref()).to_string_lossy().into_owned(),
        };
        path = Text { value: found.path, glob: found.glob, ..path };
    }
    let fill = |word: &Text| match word.value.as_str() {
        "{}" => path.clone(),
        other => Text { value: other.replace("{}", &path.value), ..word.clone() },
    };
    run.spawn(words.iter().map(fill).collect(), context)
}
