//! From a policy to a layout: what is writable, what is fixed and what is hidden.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use darf::effects::Facts;
use darf::policy::{PROTECTED_FILES, PROTECTED_FOLDERS, Policy, is_protected_path};
use darf::review;
use darf::{Engine, Options, Scene};

use super::layout::{Grant, Layout, Restriction, real};
use super::placeholder::{Placeholder, is_vacant};
use super::rules::PathRules;
use super::settings::Settings;
use super::store::Store;
use super::survey::{Reach, Survey};
use super::temporary::{self, TEMPORARY};
use super::{caches, credentials, entries, git, report};
use crate::{Error, Job, Tell};

const PROTECTED: &str = "the protected paths";
const OWN: &str = "darf's own files";
const LOCKED: &str = "a folder that darf cannot search for denied files";

/// The most folders that are searched for a rule's files outside the writable places.
const OUTSIDE_FOLDERS: usize = 20_000;

/// Something that must not change, and where it leads if it is a link.
type Watched = (PathBuf, Option<PathBuf>);

/// The layout of one run, with all that has to last as long as the run.
pub struct Plan<'p> {
    pub layout: Layout,
    /// Variables to set for the command.
    pub variables: Vec<(&'static str, OsString)>,
    /// darf's binary, which is also the first process inside.
    pub binary: PathBuf,
    store: &'p Store,
    rules: PathRules<'p>,
    /// The real paths of the folders that are worked in.
    folders: Vec<PathBuf>,
    surveys: Vec<Survey>,
    git_folders: Vec<PathBuf>,
    watched: BTreeSet<Watched>,
    placeholders: Vec<Placeholder>,
}

impl<'p> Plan<'p> {
    /// Makes the grants, after which nothing more becomes writable. It does not search the project.
    pub fn open(
        engine: &Engine,
        policy: &'p Policy,
        settings: &'p Settings,
        scene: &Scene,
        store: &'p Store,
        tell: Tell,
    ) -> Result<Self, Error> {
        if real(&scene.home).starts_with(real(&scene.project)) {
            return Err(Error::Policy(format!(
                "the project would be {}, which holds the home folder. Run it in a project's folder",
                scene.project.display()
            )));
        }
        let mut plan = Self {
            layout: Layout::default(),
            variables: vec![("TMPDIR", TEMPORARY.into())],
            binary: std::env::current_exe()?,
            store,
            rules: PathRules::new(policy, &settings.denials, scene),
            folders: Vec::new(),
            surveys: Vec::new(),
            git_folders: Vec::new(),
            watched: BTreeSet::new(),
            placeholders: Vec::new(),
        };
        plan.folders = plan.grant(policy, settings, scene, tell);
        for folder in plan.working_folders(policy) {
            plan.guard_repository(engine, &folder)?;
        }
        Ok(plan)
    }

    /// Makes the restrictions, for which it searches every writable folder.
    pub fn guard(
        &mut self,
        engine: &Engine,
        policy: &Policy,
        settings: &Settings,
        job: &Job,
        tell: Tell,
    ) -> Result<(), Error> {
        let (options, folders) = (engine.options(), self.folders.clone());
        let working = self.working_folders(policy);
        for folder in &folders {
            if working.contains(folder) {
                self.reserve_protected(folder)?;
            }
            self.guard_tree(folder)?;
        }
        self.guard_settings(policy, options)?;
        self.guard_denied(&folders, tell)?;
        let home = engine.scene(&job.project).home;
        credentials::hide(&mut self.layout, &home);
        if policy.blocks_reads_outside() {
            let source = "`blockReadsOutsideWorkingDirectories`";
            self.layout.restrict(&home, Restriction::Veiled, source);
        }
        let needed = [&home, &self.binary].into_iter().chain(&settings.allow_read);
        let needed = needed.chain(&self.git_folders).map(|path| real(path)).chain(folders);
        temporary::replace(&mut self.layout, engine, job, &needed.collect::<Vec<_>>())
    }

    /// The working directories among the folders, which `allowWrite` adds to.
    fn working_folders(&self, policy: &Policy) -> Vec<PathBuf> {
        let working: Vec<_> = policy.working_directories().iter().map(|path| real(path)).collect();
        self.folders.iter().filter(|folder| working.contains(folder)).cloned().collect()
    }

    /// Grants what the settings open, and returns the real paths of the folders that are worked in.
    fn grant(
        &mut self,
        policy: &Policy,
        settings: &Settings,
        scene: &Scene,
        tell: Tell,
    ) -> Vec<PathBuf> {
        self.variables.extend(caches::open(&mut self.layout, &scene.home));
        self.layout.grant(&self.binary, Grant::Readable);
        let mut writable: Vec<_> =
            policy.working_directories().iter().chain(&settings.allow_write).collect();
        let all = writable.clone();
        // A command could have made such a link in an earlier run, to be let through it in this one.
        let is_sound = |path: &&PathBuf| {
            let leaves =
                |top: &&PathBuf| path.starts_with(top) && !real(path).starts_with(real(top));
            let is_sound = **path == scene.project || !all.iter().any(leaves);
            if !is_sound {
                tell(&format!(
                    "{} is a link out of a writable folder: not opened.",
                    path.display()
                ));
            }
            is_sound
        };
        writable.retain(is_sound);
        writable.iter().for_each(|path| self.layout.grant(path, Grant::Writable));
        for path in settings.allow_read.iter().filter(is_sound) {
            self.layout.grant(path, Grant::Readable);
        }
        let folders: BTreeSet<_> = writable.into_iter().map(|path| real(path)).collect();
        folders.into_iter().filter(|path| path.is_dir() && path != Path::new(TEMPORARY)).collect()
    }

    /// Restricts a folder, and holds its place if the command could make it.
    fn reserve(
        &mut self,
        path: &Path,
        restriction: Restriction,
        source: &str,
    ) -> Result<(), Error> {
        if path.parent().is_some_and(|parent| matches!(parent.try_exists(), Ok(false))) {
            return Ok(());
        }
        if let Some(place) = self.layout.makeable(path) {
            match Placeholder::hold(&place, self.store.spare(&place)) {
                Ok(placeholder) => self.placeholders.extend(placeholder),
                // The command cannot make it either, unless it first unlocks the parent.
                Err(error) if error.kind() == ErrorKind::PermissionDenied => {
                    self.layout.restrict(&path.with_file_name(""), Restriction::Guarded, source);
                }
                Err(error) => return Err(Error::at(path)(error)),
            }
        }
        self.layout.restrict(path, restriction, source);
        Ok(())
    }

    /// Lets git work in the repository that `folder` is in, which may keep its objects elsewhere.
    fn guard_repository(&mut self, engine: &Engine, folder: &Path) -> Result<(), Error> {
        let Some(repository) = engine.disk().repository(folder).ok().flatten() else {
            return Ok(());
        };
        // A folder in a repository of dotfiles is no part of that work.
        let home = &engine.options().home;
        if let Some(shared) = git::shared_folder(&repository)
            && !real(home).starts_with(&repository.root)
        {
            self.layout.grant(&shared, Grant::Writable);
            self.guard_git_folder(&real(&shared))?;
        }
        git::other_hooks(&repository, home).map_or(Ok(()), |hooks| self.guard_hooks(&hooks))
    }

    fn guard_git_folder(&mut self, shared: &Path) -> Result<(), Error> {
        if self.git_folders.iter().any(|known| known == shared) {
            return Ok(());
        }
        for folder in git::family(shared) {
            for file in git::configuration(&folder) {
                self.layout.restrict(&file, Restriction::Fixed, PROTECTED);
                self.watched.extend(watch(file));
            }
            if !git::is_linked(&folder) {
                self.guard_hooks(&folder.join("hooks"))?;
            }
            self.git_folders.push(folder);
        }
        Ok(())
    }

    fn guard_hooks(&mut self, folder: &Path) -> Result<(), Error> {
        for link in entries(folder).iter().filter(|hook| hook.is_symlink()) {
            self.layout.restrict(link, Restriction::Fixed, PROTECTED);
        }
        self.reserve(folder, Restriction::Fixed, PROTECTED)
    }

    /// Keeps the protected folders from being made at the top of a working directory.
    fn reserve_protected(&mut self, root: &Path) -> Result<(), Error> {
        let is_repository = root.join(".git/HEAD").exists();
        let mut names =
            PROTECTED_FOLDERS.split(' ').filter(|name| !(is_repository && *name == ".git"));
        names.try_for_each(|name| self.reserve(&root.join(name), Restriction::Guarded, PROTECTED))
    }

    /// Restricts what is protected or denied anywhere under a writable folder.
    fn guard_tree(&mut self, root: &Path) -> Result<(), Error> {
        let protected = PROTECTED_FILES.split(' ').chain(PROTECTED_FOLDERS.split(' '));
        let names = protected.filter_map(|name| name.rsplit('/').next());
        let globs = names.chain(self.rules.last_names()).map(str::to_owned);
        let globs = globs.collect::<BTreeSet<_>>().into_iter().collect();
        let mut survey = Survey::new(root, globs, self.store.survey_file(root));
        let enters = |folder: &Path, is_output: bool| {
            (!is_output || self.rules.reach_into(folder)) && !is_held(&self.placeholders, folder)
        };
        let found = survey.search(Reach { enters: &enters, folders: usize::MAX });
        self.surveys.push(survey);
        for folder in found.locked {
            self.layout.restrict(&folder, Restriction::Sealed, LOCKED);
        }
        for path in found.matches {
            if !is_held(&self.placeholders, &path) {
                let is_protected = is_protected(root, &path);
                if is_vacant(&path) && (is_protected || self.rules.naming(&path).is_some()) {
                    // The run in a subfolder that made it would take it from under this one's mount.
                    self.reserve(&path, Restriction::Guarded, PROTECTED)?;
                } else if is_protected {
                    self.protect(&path)?;
                }
            }
            self.apply_rules(&path);
            self.watched.extend(watch(path));
        }
        Ok(())
    }

    fn apply_rules(&mut self, path: &Path) {
        if let Some(rule) = self.rules.naming(path) {
            self.layout.restrict(path, rule.restriction, &rule.source);
        }
    }

    fn protect(&mut self, path: &Path) -> Result<(), Error> {
        if path.ends_with(".git") && path.join("HEAD").exists() {
            return self.guard_git_folder(&real(path));
        }
        self.layout.restrict(path, Restriction::Guarded, PROTECTED);
        if path.ends_with(".claude") && !path.is_symlink() {
            let is_open = |below: &PathBuf| {
                let name = Path::new(".claude").join(below.file_name().unwrap_or_default());
                !below.is_symlink() && !is_protected_path(&name.to_string_lossy())
            };
            for folder in entries(path).into_iter().filter(is_open) {
                self.layout.grant(&folder, Grant::Writable);
            }
        }
        Ok(())
    }

    /// Keeps the policy and the boundaries out of reach, wherever they are.
    fn guard_settings(&mut self, policy: &Policy, options: &Options) -> Result<(), Error> {
        for file in policy.files().filter_map(|file| file.path.as_deref()) {
            self.layout.restrict(file, Restriction::Fixed, PROTECTED);
        }
        let user_folder = options.user_settings().with_file_name("");
        self.reserve(&user_folder, Restriction::Guarded, PROTECTED)?;
        self.layout.restrict(&self.binary, Restriction::Fixed, OWN);
        self.reserve(&options.system_folder(), Restriction::Fixed, OWN)?;
        self.reserve(&options.config_folder, Restriction::Sealed, OWN)?;
        self.reserve(&options.state_folder, Restriction::Sealed, OWN)
    }

    /// Restricts what rules spell out, and what their globs match outside `searched`.
    fn guard_denied(&mut self, searched: &[PathBuf], tell: Tell) -> Result<(), Error> {
        let (mut paths, mut folders, mut roots) = (Vec::new(), Vec::new(), BTreeSet::new());
        for rule in self.rules.all() {
            folders.extend(rule.folder().map(|path| (path, rule.restriction, rule.source.clone())));
            let base = &rule.pattern.base;
            if rule.pattern.parts.is_empty() {
                paths.push(base.clone());
            } else if !searched.iter().any(|folder| base.starts_with(folder)) {
                roots.insert(base.clone());
            }
        }
        for root in roots {
            let globs = self.rules.last_names().map(str::to_owned).collect();
            let enters = |folder: &Path, _| {
                !["/proc", "/sys", "/dev"].iter().any(|virtual_| folder == Path::new(virtual_))
                    && !searched.iter().any(|other| other == folder)
                    && self.rules.reach_into(folder)
            };
            let mut survey = Survey::new(&root, globs, self.store.survey_file(&root));
            let found = survey.search(Reach { enters: &enters, folders: OUTSIDE_FOLDERS });
            if found.is_cut_short {
                tell(&format!(
                    "Only {OUTSIDE_FOLDERS} folders under {} were searched for denied files, and \
                     others may be readable. Start the rule at a deeper folder.",
                    root.display()
                ));
            }
            paths.extend(found.matches);
        }
        for (folder, restriction, source) in folders {
            self.reserve(&folder, restriction, &source)?;
        }
        paths.iter().for_each(|path| self.apply_rules(path));
        Ok(())
    }

    /// What to tell of the protected and denied paths that the run made, which no mount prevents.
    pub fn intrusions(&mut self) -> Vec<String> {
        let is_new = |path: &PathBuf| {
            watch(path.clone()).is_some_and(|now| !self.watched.contains(&now)) && !is_vacant(path)
        };
        let configuration = self.git_folders.iter().flat_map(|folder| git::configuration(folder));
        let mut paths: Vec<_> = configuration.filter(is_new).collect();
        for survey in &mut self.surveys {
            let enters =
                |folder: &Path, is_output: bool| !is_output && !is_held(&self.placeholders, folder);
            let reach = Reach { enters: &enters, folders: usize::MAX };
            let new = survey.search(reach).matches.into_iter().filter(is_new);
            paths.extend(new.filter(|path| {
                is_protected(survey.root(), path) || self.rules.naming(path).is_some()
            }));
        }
        let told = paths.into_iter().map(|path| {
            // It would send git to another folder's hooks and configuration, and has no other use.
            let redirects = self.git_folders.iter().any(|folder| path == folder.join("commondir"));
            if redirects && std::fs::remove_file(&path).is_ok() {
                return format!("{} would redirect git, so darf removed it.", path.display());
            }
            let source = self.rules.naming(&path).map_or(PROTECTED, |rule| &rule.source);
            report::intrusion(&path, source)
        });
        told.collect()
    }
}

/// A placeholder is empty at the start, and nothing that the command does reaches it.
fn is_held(placeholders: &[Placeholder], folder: &Path) -> bool {
    placeholders.iter().any(|held| held.path().as_os_str() == folder.as_os_str())
}

fn watch(path: PathBuf) -> Option<Watched> {
    let is_link = path.symlink_metadata().ok()?.is_symlink();
    let target = is_link.then(|| path.read_link().ok()).flatten();
    Some((path, target))
}

/// Build output and installed dependencies are full of such names, and must stay removable.
fn is_protected(root: &Path, path: &Path) -> bool {
    let relative = path.strip_prefix(root).unwrap_or(path);
    is_protected_path(&relative.to_string_lossy()) && !review::is_output_folder(relative)
}
