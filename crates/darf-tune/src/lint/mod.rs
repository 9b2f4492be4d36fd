//! Finding what is wrong or idle in settings files.

mod keys;
mod overlap;
mod repair;
mod rules;

use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use darf::effects::secrets;
use darf::policy::{Rule, Scope, SettingsFile};
use darf::{Engine, Error};
use serde::Serialize;

use crate::document::Document;
use repair::Repair;

/// Of a longer line, only the part at fault is shown.
const LINE_BYTES: usize = 400;

/// How often repairs are made and the files read again, since one repair can expose a repeat.
const ROUNDS: usize = 3;

/// What kind of thing was found. Its name in kebab case is stable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Code {
    /// The file does not parse, or a value is of the wrong kind or in the wrong place.
    Malformed,
    /// Nothing reads this key.
    UnknownKey,
    /// A rule names a tool that is nearly, but not, a real one.
    UnknownTool,
    /// Claude Code does not read the rule as it was meant.
    Ignored,
    /// No call can match the rule.
    NeverMatches,
    /// A stricter list always decides first.
    Shadowed,
    /// The rule or key is there twice.
    Repeated,
    /// A wider rule of the same list and file does the same.
    Redundant,
    /// The allow rule lets any code run.
    RunsAnything,
    /// Auto mode sets the allow rule aside.
    Suspended,
    /// A credential is written into it.
    Secret,
    /// `autoMode` prose that darf cannot apply without a model.
    Prose,
}

impl std::fmt::Display for Code {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// One thing to put right.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    /// Its kind.
    pub code: Code,
    /// The file.
    pub file: PathBuf,
    /// The line, from 1.
    pub line: usize,
    /// The column, from 1.
    pub column: usize,
    /// The line's text.
    pub excerpt: String,
    /// The bytes of the excerpt that are at fault.
    pub underline: Range<usize>,
    /// What is wrong.
    pub message: String,
    /// What to do.
    pub help: String,
    /// [`repair`] puts it right.
    pub fixable: bool,
}

/// A finding before it is placed.
struct Flaw {
    code: Code,
    message: String,
    help: String,
    repair: Option<Repair>,
}

impl Code {
    fn flaw(self, message: impl Into<String>, help: impl Into<String>) -> Flaw {
        Flaw { code: self, message: message.into(), help: help.into(), repair: None }
    }
}

/// A rule and its place among the documents.
struct Written {
    rule: Rule,
    document: usize,
    span: Range<usize>,
}

/// A document with its flaws, in order.
type Examined = (Document, Vec<(Range<usize>, Flaw)>);

/// The settings files of every scope in `project`.
pub fn files_in_force(engine: &Engine, project: &Path) -> Result<Vec<SettingsFile>, Error> {
    Ok(engine.policy(project)?.files().cloned().collect())
}

/// A file that the person named, in the scope that it is in force in, or that its place suggests.
pub fn named_file(engine: &Engine, project: &Path, path: PathBuf) -> SettingsFile {
    let mut in_force = files_in_force(engine, project).unwrap_or_default().into_iter();
    if let Some(file) = in_force.find(|file| file.path.as_ref() == Some(&path)) {
        return file;
    }
    let folder = path.parent().unwrap_or(project);
    let (scope, anchor) = match folder.parent().filter(|_| folder.ends_with(".claude")) {
        _ if path == engine.options().user_settings() => (Scope::User, folder),
        Some(root) if path.ends_with("settings.local.json") => (Scope::Local, root),
        Some(root) => (Scope::Project, root),
        None => (Scope::CommandLine, project),
    };
    SettingsFile { scope, anchor: anchor.to_owned(), path: Some(path) }
}

/// All that is wrong in `files`, which are taken to be in force together in `project`.
pub fn lint(
    engine: &Engine,
    project: &Path,
    files: &[SettingsFile],
) -> Result<Vec<Finding>, Error> {
    let examined = examine(engine, project, files)?;
    let findings = examined.iter().flat_map(|(document, flaws)| {
        flaws.iter().map(move |(span, flaw)| place(document, span.clone(), flaw))
    });
    Ok(findings.collect())
}

/// Makes the repairs that allow nothing new, and returns how many it made in each file. Managed
/// settings are left alone.
pub fn repair(
    engine: &Engine,
    project: &Path,
    files: &[SettingsFile],
) -> Result<Vec<(PathBuf, usize)>, Error> {
    let mut counts = vec![0; files.len()];
    for _ in 0..ROUNDS {
        // One file may be there under two names, and the second's places are then out of date.
        let mut written = HashSet::new();
        for ((document, flaws), count) in examine(engine, project, files)?.iter().zip(&mut counts) {
            let repairs = flaws.iter().filter(|(_, flaw)| is_fixable(document, flaw));
            let repairs: Vec<_> =
                repairs.filter_map(|(span, flaw)| Some((span, flaw.repair.as_ref()?))).collect();
            let real = document.file.path.as_deref().and_then(|path| path.canonicalize().ok());
            if !repairs.is_empty() && written.insert(real) {
                *count += repairs.len();
                repair::write(document, &repairs)?;
            }
        }
    }
    let changed = files.iter().zip(counts).filter(|(_, count)| *count > 0);
    Ok(changed.filter_map(|(file, count)| Some((file.path.clone()?, count))).collect())
}

fn is_fixable(document: &Document, flaw: &Flaw) -> bool {
    match flaw.repair {
        _ if document.file.scope == Scope::Managed => false,
        // The copy that would stay may be in the list that Claude Code does not read.
        Some(Repair::Remove) => !document.has_a_list_twice(),
        Some(Repair::Replace(_) | Repair::Add(_)) => true,
        None => false,
    }
}

fn examine(
    engine: &Engine,
    project: &Path,
    files: &[SettingsFile],
) -> Result<Vec<Examined>, Error> {
    let scene = &engine.scene(project);
    let documents: Vec<_> =
        files.iter().map(|file| Document::read(file, scene)).collect::<Result<_, _>>()?;
    let mut flaws: Vec<_> = documents.iter().map(keys::flaws).collect();
    let all = documents.iter().enumerate().flat_map(|(document, source)| {
        source.rules().map(move |(rule, span)| Written { rule, document, span })
    });
    let written: Vec<_> = all.take(darf::policy::RULE_LIMIT).collect();
    let overlaps = overlap::Overlaps::new(&written, &documents, scene);
    for (index, Written { rule, document, span }) in written.iter().enumerate() {
        let (Some(source), Some(flaws)) = (documents.get(*document), flaws.get_mut(*document))
        else {
            continue;
        };
        // One finding says why a rule does nothing; more about the same rule would be noise.
        let flaw = overlaps
            .repeat(index)
            .or_else(|| rules::misreading(rule, &source.policy, scene))
            .or_else(|| overlaps.shadow(index))
            .or_else(|| rules::breadth(rule))
            .or_else(|| overlaps.redundancy(index));
        flaws.extend(rules::secret(rule).into_iter().chain(flaw).map(|flaw| (span.clone(), flaw)));
    }
    flaws.iter_mut().for_each(|flaws| flaws.sort_by_key(|(span, _)| span.start));
    Ok(documents.into_iter().zip(flaws).collect())
}

fn place(document: &Document, span: Range<usize>, flaw: &Flaw) -> Finding {
    let line = document.line(span.start);
    let whole = document.line_span(line);
    let end = span.end.min(whole.end).max(span.start);
    let shown = if whole.len() > LINE_BYTES { span.start..end } else { whole.clone() };
    let [before, marked, after] = [shown.start..span.start, span.start..end, end..shown.end]
        .map(|part| secrets::mask(document.slice(part)));
    // The name that marks a value as secret may be in another part than the value.
    let excerpt = secrets::mask(&format!("{before}{marked}{after}"));
    let start = if excerpt.starts_with(&before) { before.len() } else { 0 };
    let stop = excerpt.strip_suffix(&after).map_or(excerpt.len(), str::len).max(start);
    Finding {
        code: flaw.code,
        file: document.file.path.clone().unwrap_or_default(),
        line,
        column: document.slice(whole.start..span.start).chars().count() + 1,
        underline: start..stop,
        excerpt,
        message: secrets::mask(&flaw.message),
        help: secrets::mask(&flaw.help),
        fixable: is_fixable(document, flaw),
    }
}

/// The word of `list` that `word` is most likely a slip for.
fn nearest<'l>(list: &'l str, word: &str) -> Option<&'l str> {
    let plain = |word: &str| word.to_lowercase().replace(['_', '-', ' '], "");
    let word = plain(word);
    let distance = |entry: &str| strsim::osa_distance(&plain(entry), &word);
    let best = list.split_ascii_whitespace().min_by_key(|entry| distance(entry))?;
    (distance(best) <= if best.len() < 9 { 1 } else { 2 }).then_some(best)
}
