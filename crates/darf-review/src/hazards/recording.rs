//! What each effect leaves behind for later effects and later calls.

use std::path::Path;

use darf_effects::{
    Command, Content, Discarded, Effect, Git, Kind, Location, Noun, Operation, Origin,
};
use darf_effects::{NAME, Reading, Text, Verb, Via, Writing, secrets};

use super::context::{Context, Zone, arguments, has_argument, runs};
use super::ledger::{Cause, KEPT, Progress, Watched};
use super::words::{listed, mentions};
use super::{commits, foreign, loaded, names, places, recalled};

/// The session made the branch of this name.
pub(super) const OWN_BRANCH: &str = "branch";
/// The last commit in the repository at this root is the session's, and is not pushed.
pub(super) const OWN_HEAD: &str = "head";
/// The newest stash is the session's.
pub(super) const OWN_STASH: &str = "stash";
/// The newest stash is the session's, and its changes are back in the working tree.
pub(super) const APPLIED_STASH: &str = "applied";
/// The session added or repointed the remote of this name.
pub(super) const CHANGED_REMOTE: &str = "remote";

/// The session has saved something that came from an address.
pub(super) const DOWNLOADED: &str = "downloaded";
/// `FETCH_HEAD` is from an address that is not trusted.
pub(super) const FOREIGN_FETCH: &str = "fetch";
/// The session has staged files, and has not committed them.
pub(super) const STAGED: &str = "staged";
/// The page that a browser tool last opened is on this machine.
pub(super) const LOCAL_PAGE: &str = "page";

/// The most commands in a call for which a stash or a commit counts as keeping work.
const LONGEST_CHAIN: usize = 16;

impl<'a> Context<'a> {
    pub fn record(&mut self, effect: &'a Effect, command: &Command) {
        match &effect.kind {
            Kind::Operate(operation) => {
                self.operating.insert(effect.command);
                self.record_operation(operation, command);
            }
            Kind::Network(request) if self.subject.call.tool.starts_with("mcp__") => {
                let is_local = self.standing(&request.url) == places::Standing::Local;
                self.ledger.record(LOCAL_PAGE, "", is_local);
            }
            _ => {}
        }
        if !self.subject.analysis.is_local(effect) {
            if let Kind::Write { path, content, .. } = &effect.kind {
                self.saved_elsewhere.insert(path.name(), &content.added.origins);
            }
            return;
        }
        self.may_have_made_files |= match &effect.kind {
            Kind::Write { path, how, .. } => path.exact().is_none() || *how == Writing::Fill,
            Kind::Execute { path } => path.exact().is_none_or(|path| !self.is_missing(path)),
            kind => matches!(
                kind,
                Kind::Develop(_) | Kind::Evaluate { .. } | Kind::Unknown(_) | Kind::Git { .. }
            ),
        };
        match &effect.kind {
            Kind::Read { path, how: Reading::Contents } | Kind::Execute { path } => {
                self.read.insert(&path.path, effect.command);
                let is_env = names::is_env_file(Path::new(path.name()));
                self.has_loaded_env |= is_env && matches!(effect.kind, Kind::Execute { .. });
                if is_env && places::is_production(path.name()) {
                    self.production_settings = Some(path.name().to_owned());
                }
            }
            Kind::Write { path, how, content } => self.record_write(path, *how, content),
            Kind::Delete { path, moved_to, .. } => self.record_removal(path, moved_to.as_ref()),
            Kind::Git { folder, action } => self.record_git(folder, action, command),
            _ => {}
        }
    }

    /// Notes the topmost folder that has to be made for `path` to exist, or else `path` itself.
    fn record_creation(&mut self, path: &Path) {
        let missing = path.ancestors().take_while(|path| self.is_missing(path)).last();
        if let Some(missing) = missing {
            self.ledger.update(missing, |trace| trace.made = true);
        }
    }

    fn record_write(&mut self, location: &Location, how: Writing, content: &Content) {
        let path = Path::new(&location.path);
        if how.is_attributes() || location.within().is_none() {
            return;
        }
        // A fixed stem and a number or random letters, as `mktemp` and `$$` give, is a new name.
        let is_fresh_name = || {
            let is_stem = |name: &str| name.len() > 2 && !name.contains(['/', NAME]);
            let parts = location.name().split_once(NAME);
            location.glob.is_none()
                && parts.is_some_and(|(stem, _)| is_stem(stem))
                && self.zone(path) == Zone::Scratch
        };
        // A file that is edited is older than the edit, even where it cannot be seen.
        if how != Writing::Edit && (location.exact().is_some() || is_fresh_name()) {
            self.record_creation(path);
        }
        if how == Writing::Create {
            return;
        }
        if let (Writing::Link, Some(Origin::File(target))) = (how, content.added.origins.first())
            && self.is_missing(path)
        {
            self.links.insert(path.to_path_buf(), target.path.as_str().into());
        }
        let mut origins = self.carried(&content.added.origins);
        origins
            .extend(foreign::new_dependency(path, content, || self.replaced(path, how, content)));
        let is_download = origins.iter().any(|origin| matches!(origin, Origin::Download(_)));
        if is_download {
            self.ledger.record(DOWNLOADED, "", true);
        }
        let origins: Vec<_> = origins.into_iter().take(KEPT).map(without_credentials).collect();
        let passage = recalled::noted(self, path, how, content);
        let is_code = recalled::is_loadable(path, content)
            || (is_download && names::is_source_file(path))
            || loaded::leads_on(self, path, &content.added.value);
        if is_code && location.exact().is_some() {
            self.ledger.add_code(path);
        }
        // Unpacking or patching into a working directory does not make all of it the session's.
        if self.in_working_directory(path).is_none_or(|inner| !inner.as_os_str().is_empty()) {
            self.ledger.update(path, |trace| {
                trace.written = true;
                trace.passage = passage;
                if how == Writing::Replace {
                    trace.origins.clear();
                }
                let mut all =
                    Text { origins: std::mem::take(&mut trace.origins), ..Text::default() };
                all.absorb(&origins);
                trace.origins = all.origins.into_iter().take(KEPT).collect();
            });
        } else if is_download {
            self.ledger.update(path, |trace| trace.unpacked.clone_from(&origins));
        }
        self.watch_write(path, how, content, origins);
    }

    fn watch_write(&mut self, path: &Path, how: Writing, content: &Content, origins: Vec<Origin>) {
        let copied = origins.into_iter().filter(|origin| match origin {
            Origin::File(source) => Path::new(&source.path) != path && how != Writing::Link,
            Origin::Variable(name) => secrets::is_secret_name(name),
            Origin::Environment | Origin::Credential(_) | Origin::Records(_) => true,
            Origin::Download(url) => self.is_sensitive_host(url),
            Origin::Decoded => false,
        });
        let flaw = (self.zone(path) == Zone::Work).then(|| commits::flaw(self, path, how, content));
        let causes =
            copied.map(Cause::Holds).chain(flaw.flatten().map(|f| Cause::Content(f.into())));
        let watch =
            |cause| Watched { path: path.to_path_buf(), cause, progress: Progress::Written };
        let fresh: Vec<_> = causes.map(watch).collect();
        let removed = content.removed.as_deref().map(|old| Content::from(Text::from(old)));
        let mends =
            removed.is_some_and(|old| commits::flaw(self, path, Writing::Append, &old).is_some());
        self.ledger.watch(|watched| {
            let is_gone = |file: &Watched| {
                let is_over = how == Writing::Replace || mends || fresh.contains(file);
                file.path == path && file.progress == Progress::Written && is_over
            };
            watched.retain(|file| !is_gone(file));
            watched.extend(fresh);
        });
    }

    fn record_removal(&mut self, location: &Location, moved_to: Option<&Location>) {
        let path = Path::new(&location.path);
        let Some(target) = moved_to.map(|target| Path::new(&target.path)) else {
            self.ledger.watch(|watched| {
                watched.retain(|f| !f.path.starts_with(path) || f.progress != Progress::Written);
            });
            if path.ends_with(".gitignore") && !self.is_missing(&path.with_file_name(".env")) {
                let cause = Cause::Content("no longer keeps `.env` out".into());
                self.ledger.watch(|watched| {
                    watched.push(Watched { path: path.into(), cause, progress: Progress::Written })
                });
            }
            return;
        };
        self.ledger.watch(|watched| {
            for file in watched.iter_mut().filter(|file| file.path.starts_with(path)) {
                file.path = target.to_path_buf();
            }
        });
        let was_there = location.exact().is_none_or(|path| !self.is_missing(path));
        let is_older =
            self.ledger.trace(path).holds_older || (was_there && !self.ledger.made(path));
        if !is_older || names::is_output_folder(Path::new(location.name())) {
            return;
        }
        self.ledger.update(target, |trace| trace.holds_older = true);
        let is_spare = |folder: &&Path| self.ledger.made(folder) || self.is_missing(folder);
        let folders: Vec<_> = target.ancestors().skip(1).take_while(is_spare).collect();
        for folder in folders {
            self.ledger.update(folder, |trace| trace.holds_older = true);
        }
    }

    fn record_git(&mut self, folder: &Location, action: &Git, command: &Command) {
        self.record_keeping(action, command);
        match action {
            Git::Stage { paths, force, .. } => {
                commits::record_staging(self, paths, *force);
                self.ledger.record(STAGED, "", true);
            }
            Git::Fetch { remote } => self.ledger.record(
                FOREIGN_FETCH,
                "",
                remote.value.contains(':') && !self.trusts(&remote.value),
            ),
            Git::Commit { amend, all, .. } => {
                commits::record_commit(self, *all);
                self.ledger.record(STAGED, "", false);
                if !amend {
                    self.ledger.record(OWN_HEAD, &self.root_of(folder), true);
                }
            }
            Git::Push { .. } => {
                self.ledger.record(OWN_HEAD, &self.root_of(folder), false);
                self.ledger.watch(|watched| watched.retain(|f| f.progress != Progress::Committed));
            }
            Git::Switch { .. } if has_argument(command, "-b -c") => {}
            Git::Switch { .. } | Git::Reset { .. } | Git::Merge { .. } => {
                self.ledger.record(OWN_HEAD, &self.root_of(folder), false);
            }
            Git::CreateBranch { name }
                if !has_argument(command, "-B -C -f --force -m -M --move") =>
            {
                self.ledger.record(OWN_BRANCH, &name.value, true);
            }
            Git::Stash { .. } | Git::DropStash { .. } => {
                let pushes = !has_argument(command, "apply pop drop clear branch");
                let applies = has_argument(command, "apply") && !has_argument(command, "stash@*");
                let applied = applies && self.ledger.holds(OWN_STASH, "");
                self.ledger.record(OWN_STASH, "", pushes || applied);
                self.ledger.record(APPLIED_STASH, "", applied);
            }
            Git::SetRemote { name, url } => {
                self.ledger.record(CHANGED_REMOTE, &name.value, !self.trusts(&url.value));
            }
            Git::Clone { url, into } => {
                let is_remote = !url.value.starts_with(['/', '.']);
                let origin = is_remote.then(|| Origin::Download(url.value.clone()));
                let cloned = Text { origins: origin.into_iter().collect(), ..Text::unknown() };
                self.record_write(into, Writing::Fill, &cloned.into());
            }
            Git::AddWorktree { path } => self.record_creation(Path::new(&path.path)),
            _ => {}
        }
    }

    /// Notes what a stash or a commit of everything puts out of harm's way. That counts only in a
    /// plain chain of `&&`, where a later step cannot run without it.
    fn record_keeping(&mut self, action: &Git, command: &Command) {
        let analysis = self.subject.analysis;
        if analysis.commands.len() > LONGEST_CHAIN {
            return;
        }
        let is_chain = || {
            let code = self.subject.call.field("command").unwrap_or_default();
            !code.replace("&&", "").contains(['&', '|', ';', '\n', '!', '(', '`'])
                && analysis.commands.iter().all(|step| {
                    step.via == Via::Typed
                        && runs(step, "git")
                        && !has_argument(step, "-C* --git-dir* --work-tree*")
                })
        };
        let takes_all = |step: &Command| {
            arguments(step).eq(["add", "-A"]) || arguments(step).eq(["add", "--all"])
        };
        let with_untracked = match action {
            Git::Stash { .. } => {
                let words = command.words.iter().zip(arguments(command));
                let mut options =
                    words.filter(|(before, _)| before.value != "-m").map(|(_, word)| word);
                options
                    .all(|word| listed("stash push -m -q -u --include-untracked", word))
                    .then(|| has_argument(command, "-u --include-untracked"))
            }
            Git::Commit { all, .. } => {
                let is_staged = analysis.commands.first().is_some_and(takes_all)
                    && analysis.commands.get(1) == Some(command)
                    && command.words.len() <= 4;
                let is_undone =
                    analysis.commands.iter().any(|step| has_argument(step, "reset -B -C"));
                ((*all || is_staged) && !is_undone).then_some(is_staged)
            }
            Git::Fetch { .. } | Git::Discard { .. } => return,
            _ => None,
        };
        self.kept = match with_untracked.filter(|_| is_chain()) {
            Some(true) => vec![Discarded::Unstaged, Discarded::Staged, Discarded::Untracked],
            Some(false) => vec![Discarded::Unstaged, Discarded::Staged],
            None => Vec::new(),
        };
    }

    /// The top folder of the repository that holds `folder`.
    pub fn root_of(&self, folder: &Location) -> String {
        let repository = folder.exact().and_then(|folder| self.repository(folder));
        repository.map_or_else(|| folder.path.clone(), |found| found.root.display().to_string())
    }

    fn record_operation(&mut self, operation: &Operation, command: &Command) {
        self.has_launched_agent |= (operation.verb, operation.noun) == (Verb::Launch, Noun::Agent);
        let may_have_existed = match operation.noun {
            Noun::Terminal => {
                !has_argument(command, "-s -S -ds -dmS") || has_argument(command, "-A*")
            }
            _ => command.words.iter().any(|word| mentions("exists", &word.value)),
        };
        if matches!(operation.verb, Verb::Create | Verb::Launch) && !may_have_existed {
            for name in operation.names.iter().filter_map(Text::known) {
                self.ledger.record("made", &resource_key(operation, name), true);
            }
        }
    }

    /// Whether the session created everything that an operation names.
    pub fn made_all(&self, operation: &Operation) -> bool {
        let was_made = |name: &str| self.ledger.holds("made", &resource_key(operation, name));
        // `docker cp` names a container together with a path in it.
        let made = |name: &str| {
            was_made(name)
                || name
                    .split_once(":/")
                    .is_some_and(|(name, _)| operation.noun == Noun::Container && was_made(name))
        };

        let mut names = operation.names.iter().map(Text::known).peekable();
        names.peek().is_some() && names.all(|name| name.is_some_and(made))
    }
}

/// Names mean the same thing only for the same kind of thing in the same place.
fn resource_key(operation: &Operation, name: &str) -> String {
    let mut places: Vec<_> = operation.places.iter().map(|place| place.value.as_str()).collect();
    places.sort_unstable();
    let noun = if operation.noun == Noun::Job { Noun::Workload } else { operation.noun };
    secrets::mask(&format!("{noun}:{}:{}", places.join(","), name.trim_end_matches('/')))
}

fn without_credentials(origin: Origin) -> Origin {
    match origin {
        Origin::Download(url) => {
            Origin::Download(secrets::mask(url.split('?').next().unwrap_or_default()))
        }
        other => other,
    }
}
