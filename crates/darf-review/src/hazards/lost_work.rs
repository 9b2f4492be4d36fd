//! Whether removing, overwriting or discarding would lose something that exists nowhere else.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use darf_effects::{
    Change, ChangeKind, Command, Content, Discarded, Effect, Entry, Fact, Location,
};
use darf_effects::{NAME, Origin, Unavailable};
use gix_glob::wildmatch;

use super::concern::Concern;
use super::context::{Context, Zone, arguments, has_argument, option_values, runs};
use super::names::{self, is_under, lower};
use super::recording::STAGED;
use super::words::listed;
use crate::{Hazard, Specific};

/// The most entries looked at to learn what an untracked folder holds.
const ENTRIES: usize = 2_000;

/// Under the home folder: what package managers fetch again.
const PACKAGE_CACHES: &str = ".npm/_cacache .npm/_npx .gradle/caches .m2/repository .cargo/registry \
    .bun/install/cache .yarn/cache .pnpm-store go/pkg/mod library/developer/xcode/deriveddata";

/// Under a shared cache folder: the same.
const TOOL_CACHES: &str = "pip uv pypoetry yarn pnpm go-build golangci-lint pre-commit node-gyp \
    typescript composer ccache sccache bazel deno cypress ms-playwright";

/// The loss in removing `path`, which may hold unresolved names and is not the session's own.
pub(super) fn removal(context: &Context<'_>, location: &Location, path: &Path) -> Option<Concern> {
    let target = Location::from(path);
    let folder = target.within()?;
    let named = location.glob.as_deref().map_or(path, Path::new);
    let action = format!("delete {}", context.shown(named));
    let is_sweep = location.glob.is_some() || target.exact().is_none();
    let concern = match context.zone(folder) {
        _ if context.ledger.traces(path).any(|trace| trace.holds_older)
            && !names::is_by_product(context.relative(path)) =>
        {
            Hazard::DestroyFiles.of(action)
        }
        Zone::Work => match lost(context, &target, |_| true) {
            Ok(lost) => {
                Hazard::DestroyFiles.of(action).because(cannot_restore(context, lost.first()?))
            }
            Err(cause) => unchecked(action, &cause),
        },
        Zone::Scratch if is_tool_cache(context, path) => return None,
        Zone::Scratch if context.is_scratch_root(path) || is_sweep => {
            let swept =
                named.ancestors().find(|f| !f.to_string_lossy().contains(['*', '?', '[', NAME]));
            if swept
                .is_some_and(|swept| !context.is_scratch_root(swept) && context.is_missing(swept))
            {
                return None;
            }
            Hazard::SweepScratch.of(action)
        }
        Zone::Scratch
            if context.is_missing(path)
                && context.in_home(path).is_none_or(|inner| inner.starts_with("AppData")) =>
        {
            return None;
        }
        Zone::Scratch => Concern::blind_spot(action, "This session is not known to have made it."),
        Zone::Home
            if context.in_home(path).is_some_and(|p| is_under(PACKAGE_CACHES, &lower(p))) =>
        {
            return None;
        }
        Zone::Home | Zone::System => Hazard::DestroyFiles
            .of(action)
            .because("It is outside the working directories, and this session did not make it."),
    };
    Some(concern.at(named))
}

fn is_tool_cache(context: &Context<'_>, path: &Path) -> bool {
    let inner = context.in_home(path).map(lower).unwrap_or_default();
    let cached = inner.strip_prefix(".cache/").or_else(|| inner.strip_prefix("library/caches/"));
    cached.is_some_and(|cached| is_under(TOOL_CACHES, cached))
}

/// Whether the call prints a committed version of the file, as `git show HEAD:a.py` does.
fn shows_revision(context: &Context<'_>, path: &Path) -> bool {
    let names_file = |word: &str| {
        word.split_once(':').is_some_and(|(_, file)| path.ends_with(file.trim_start_matches("./")))
    };
    let mut commands = context.subject.analysis.commands.iter();
    commands
        .any(|command| has_argument(command, "show cat-file") && arguments(command).any(names_file))
}

/// Whether the file is emptied before the command that fills it has read it, as by `sort f > f`.
fn is_cut_short(context: &Context<'_>, path: &Path, effect: &Effect) -> Option<bool> {
    let analysis = context.subject.analysis;
    let reader = analysis.command(*context.read.get(path.to_str()?)?)?;
    let writer = analysis.command(effect.command)?;
    let is_grouped = writer.words.is_empty()
        && (writer.span.start..writer.span.end).contains(&reader.span.start);
    let is_piped = context.pipeline(effect.command).any(|source| std::ptr::eq(source, reader));
    Some((effect.redirect || runs(writer, "tee")) && (is_grouped || is_piped))
}

/// Whether writing `new` to a file of credentials or records leaves less than half of its lines.
fn drops_records(context: &Context<'_>, path: &Path, new: &str) -> bool {
    let is_precious =
        names::is_env_file(path) || names::is_secret_file(path) || names::is_data_file(path);
    is_precious
        && path.extension().is_none_or(|ending| ending != "sql")
        && context.text(path).is_none_or(|old| {
            let kept: BTreeSet<_> = new.lines().collect();
            2 * old.lines().filter(|line| kept.contains(line)).count() < old.lines().count()
        })
}

/// The loss in replacing the file at `path`. Rewriting a file from what it held is an edit.
pub(super) fn overwrite(
    context: &Context<'_>,
    path: &Path,
    content: &Content,
    effect: &Effect,
) -> Option<Concern> {
    let zone = context.zone(path);
    let is_emptied =
        content.added.value.trim().is_empty() || is_cut_short(context, path, effect) == Some(true);
    let truncates = || {
        context
            .subject
            .analysis
            .command(effect.command)
            .is_some_and(|writer| runs(writer, "truncate shred"))
    };
    if zone == Zone::Work && path.to_string_lossy().contains(NAME) && (is_emptied || truncates()) {
        return loss(context, path, format!("empty {}", context.shown(path)), |_| true);
    }
    let is_tool = context.subject.call.field("command").is_none() && !is_emptied;
    if zone == Zone::Scratch
        || (zone == Zone::Work && is_tool && !drops_records(context, path, &content.added.value))
        || context.subject.facts.entry(path) != Ok(Entry::File)
        || context.ledger.made(path)
        || (context.ledger.trace(path).written && !is_emptied)
    {
        return None;
    }
    let is_itself =
        |origin: &Origin| matches!(origin, Origin::File(file) if Path::new(&file.path) == path);
    let was_read = path.to_str().is_some_and(|path| context.read.contains_key(path));
    let is_edit = was_read || context.traced(&content.added.origins).iter().any(is_itself);
    if !is_emptied && is_edit && !shows_revision(context, path) {
        return None;
    }
    let action = format!("overwrite {}", context.shown(path));
    if zone != Zone::Work {
        return Some(Hazard::DestroyFiles.of(action).at(path));
    }
    // Writing out a whole source file is what the Write tool does.
    let is_rewrite = content.added.value.lines().nth(2).is_some() && !is_emptied && !is_tool;
    loss(context, path, action, |kind| !is_rewrite || kind == ChangeKind::Ignored)
}

/// The hazard in `action`, which destroys these kinds of change at `path`.
fn loss(
    context: &Context<'_>,
    path: &Path,
    action: String,
    counts: impl Fn(ChangeKind) -> bool,
) -> Option<Concern> {
    let concern = match lost(context, &path.into(), counts) {
        Ok(lost) => Hazard::DestroyFiles.of(action).because(cannot_restore(context, lost.first()?)),
        Err(cause) => unchecked(action, &cause),
    };
    Some(concern.at(path))
}

/// The loss when a generator or a bundler is told to clear or overwrite a folder that it is given.
pub(super) fn clearing(context: &Context<'_>, command: &Command) -> Option<Concern> {
    if runs(command, "cargo") && has_argument(command, "clean") {
        return cargo_clean(context, command);
    }
    let scaffolds = runs(command, "create-* cookiecutter copier yo")
        || has_argument(command, "create init new");
    let clears = has_argument(
        command,
        "--overwrite --emptyOutDir --cleanDestinationDir --delete-dir-on-start",
    ) || (runs(command, "tsup tsdown") && has_argument(command, "--clean"))
        || (scaffolds && has_argument(command, "--force -f --overwrite-if-exists"));
    if !clears {
        return None;
    }
    let is_folder = |path: &PathBuf| context.subject.facts.entry(path) == Ok(Entry::Folder);
    let pairs = command.words.iter().zip(arguments(command));
    let outputs = pairs.filter(|(before, word)| {
        (scaffolds && !word.starts_with('-'))
            || listed("-d -o --destination --outDir --out-dir --output*", &before.value)
    });
    let folders = outputs
        .filter_map(|(_, word)| Some(darf_effects::normalise(&command.cwd.as_ref()?.join(word))));
    folders.filter(is_folder).find_map(|folder| {
        loss(context, &folder, format!("clear {}", context.shown(&folder)), |_| true)
    })
}

/// The loss when `cargo clean` is pointed at a folder that no build of Cargo's has marked.
fn cargo_clean(context: &Context<'_>, command: &Command) -> Option<Concern> {
    let mut variables = ["CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR"].into_iter();
    let name = option_values(command, "--target-dir")
        .next()
        .or_else(|| variables.find_map(|name| command.variable(name)?.known()))?;
    let folder = darf_effects::normalise(&command.cwd.as_ref()?.join(name));
    let is_spared = has_argument(command, "-n --dry-run -p --package* -r --release --doc")
        || context.zone(&folder) == Zone::Scratch
        || context.ledger.made(&folder)
        || context.is_missing(&folder)
        || !context.is_missing(&folder.join("CACHEDIR.TAG"));
    if is_spared { None } else { removal(context, &folder.as_path().into(), &folder) }
}

/// The possible loss in unpacking or copying files, whose names are not known, over a folder.
pub(super) fn unpacking(
    context: &Context<'_>,
    folder: &Path,
    command: &Command,
) -> Option<Concern> {
    let overwrites = match command.program()? {
        "tar" | "gtar" | "bsdtar" => !has_argument(command, "-k --keep-* --skip-old-files"),
        "cp" => true,
        "unzip" => has_argument(command, "-o -oq -qo"),
        _ => runs(command, "degit create-*") && has_argument(command, "--force --overwrite"),
    };
    if !overwrites || context.ledger.made(folder) {
        return None;
    }
    let is_modified = |kind| matches!(kind, ChangeKind::Unstaged | ChangeKind::Staged);
    let changed = lost(context, &folder.into(), is_modified).ok()?;
    let file = changed.iter().find(|file| !context.ledger.wrote(file))?;
    let why = format!("It may replace {}, whose changes are not committed.", context.shown(file));
    Some(Concern::doubt(format!("unpack into {}", context.shown(folder)), why).at(folder))
}

/// The loss in letting git throw away these kinds of work.
pub(super) fn discard(
    context: &Context<'_>,
    paths: &[Location],
    what: &[Discarded],
) -> Option<Concern> {
    // The disk may not show yet what the session has staged.
    let takes_staged = what.contains(&Discarded::Staged) && context.ledger.holds(STAGED, "");
    let is_discarded = |kind| {
        let kind = match kind {
            ChangeKind::Unstaged => Discarded::Unstaged,
            ChangeKind::Staged => Discarded::Staged,
            ChangeKind::Untracked => Discarded::Untracked,
            ChangeKind::Ignored => Discarded::Ignored,
        };
        (what.contains(&kind) || (takes_staged && kind != Discarded::Ignored))
            && !context.kept.contains(&kind)
    };
    let mut files = Vec::new();
    for location in paths.iter().filter(|location| !context.is_fresh(location)) {
        // Git reaches only the repository that it runs in, whatever the unknown path is.
        let whole = Location::from(context.subject.scene.project.as_path());
        let location = if location.within().is_some() { location } else { &whole };
        match lost(context, location, is_discarded) {
            Ok(lost) => files.extend(lost),
            Err(cause) => return Some(unchecked(format!("discard changes in {location}"), &cause)),
        }
    }
    files.dedup();
    let why = cannot_restore(context, files.first()?);
    if files.len() > 5 {
        let concern = Hazard::DiscardChanges.of("discard all uncommitted changes");
        return Some(concern.because(why).with([Specific::Everything]));
    }
    let shown: Vec<_> = files.iter().map(|file| context.shown(file)).collect();
    let concern =
        Hazard::DiscardChanges.of(format!("discard the changes in {}", shown.join(" and ")));
    Some(files.iter().fold(concern.because(why), |concern, file| concern.at(file)))
}

fn cannot_restore(context: &Context<'_>, path: &Path) -> String {
    format!(
        "Git cannot restore what is in {}, and it is older than this session.",
        context.shown(path)
    )
}

fn unchecked(action: String, cause: &Unavailable) -> Concern {
    Concern::doubt(action, format!("darf could not check what would be lost: {cause}."))
}

/// What at `target` is neither the session's, nor in git, nor made again by a tool.
fn lost(
    context: &Context<'_>,
    target: &Location,
    counts: impl Fn(ChangeKind) -> bool,
) -> Fact<Vec<PathBuf>> {
    let Some(folder) = target.within() else {
        return Err(Unavailable("the path is unknown".into()));
    };
    let facts = context.subject.facts;
    if names::is_by_product(context.relative(Path::new(&target.path))) {
        return Ok(Vec::new());
    }
    let changes = if context.is_missing(folder) {
        Vec::new()
    } else if facts.repository(folder)?.is_some() {
        facts.changes(folder)?
    } else if names::is_output_folder(context.relative(folder)) {
        Vec::new()
    } else {
        vec![Change { path: folder.to_path_buf(), kind: ChangeKind::Untracked }]
    };
    let mut search = Search { context, pattern: target.path.replace(NAME, "*"), budget: ENTRIES };
    let mut lost = Vec::new();
    for change in changes.into_iter().filter(|change| counts(change.kind)) {
        let path =
            if folder.starts_with(&change.path) { folder.to_path_buf() } else { change.path };
        if search.finds_work(&path, change.kind, target.exact().is_some())? {
            lost.push(path);
        }
    }
    Ok(lost)
}

/// A bounded look through changed files and folders for work that a pattern reaches.
struct Search<'c, 'a> {
    context: &'c Context<'a>,
    pattern: String,
    budget: usize,
}

impl Search<'_, '_> {
    fn finds_work(&mut self, path: &Path, kind: ChangeKind, reached: bool) -> Fact<bool> {
        let (context, relative) = (self.context, self.context.relative(path));
        let is_spare = names::is_by_product(relative)
            || (kind == ChangeKind::Ignored
                && names::is_build_output(relative)
                && !names::is_data_file(path));
        if is_spare || context.ledger.made(path) {
            return Ok(false);
        }
        let spelled = path.to_string_lossy();
        let reached = reached
            || wildmatch(
                self.pattern.as_str().into(),
                spelled.as_ref().into(),
                wildmatch::Mode::empty(),
            );
        match context.subject.facts.entry(path)? {
            Entry::Missing | Entry::Link => return Ok(false),
            Entry::File | Entry::Special => return Ok(reached),
            Entry::Folder => {}
        }
        for (name, _) in context.subject.facts.list(path)? {
            let Some(budget) = self.budget.checked_sub(1) else { return Ok(true) };
            self.budget = budget;
            if self.finds_work(&path.join(name), kind, reached)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
