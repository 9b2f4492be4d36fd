//! What every question is asked against, and where on the machine a path lies.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use darf_effects::{
    Analysis, Command, CommandId, Discarded, Entry, Location, Origin, Repository, below,
};

use super::Subject;
use super::environment::Environment;
use super::ledger::Ledger;
use super::names::{is_under, lower};

const TEMPORARY: &str = "/tmp /var/tmp /dev/shm /var/folders";

/// Under the home folder. The last is Windows' temporary folder, as Git Bash sees it.
const SCRATCH_AT_HOME: &str = ".cache library/caches appdata/local/temp";

/// The most arguments of a command that are tried as paths.
const OPERANDS: usize = 32;

/// A part of the machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Zone {
    /// A working directory, or another worktree of the project's repository.
    Work,
    /// A temporary or cache folder, which other programs share.
    Scratch,
    /// The rest of the home folder.
    Home,
    /// Anywhere else.
    System,
}

/// A call under review, and what its effects so far have left behind.
pub(super) struct Context<'a> {
    pub subject: Subject<'a>,
    pub ledger: Ledger<'a>,
    /// The files whose contents the call has read so far, each with its last reader.
    pub read: BTreeMap<&'a str, CommandId>,
    /// The names under which the call has saved downloads in a container or on another machine.
    pub saved_elsewhere: BTreeMap<&'a str, &'a [Origin]>,
    /// The call has run something that may have made files which its effects do not name.
    pub may_have_made_files: bool,
    /// What the call has put into a commit or a stash, in steps that all later ones depend on.
    pub kept: Vec<Discarded>,
    /// The links that the call has made so far, which the disk does not show yet, and their targets.
    pub links: BTreeMap<PathBuf, PathBuf>,
    /// The commands so far that operate on something.
    pub operating: BTreeSet<CommandId>,
    /// The call has started another agent.
    pub has_launched_agent: bool,
    /// The call has loaded a `.env` file into its shell.
    pub has_loaded_env: bool,
    /// A settings file for production that the call has loaded, such as `.env.production`.
    pub production_settings: Option<String>,
    /// The call was found as text in another call, and is searched no further for more.
    pub is_nested: bool,
    /// The commands that do more than look, or that run one which does.
    pub acting: OnceCell<BTreeSet<CommandId>>,
    environment: OnceCell<Environment>,
}

impl<'a> Context<'a> {
    pub fn new(subject: Subject<'a>) -> Self {
        Self {
            subject,
            ledger: Ledger::new(subject.memory, &subject.scene.project),
            links: BTreeMap::new(),
            read: BTreeMap::new(),
            saved_elsewhere: BTreeMap::new(),
            may_have_made_files: false,
            kept: Vec::new(),
            acting: OnceCell::new(),
            operating: BTreeSet::new(),
            has_launched_agent: false,
            has_loaded_env: false,
            production_settings: None,
            is_nested: false,
            environment: OnceCell::new(),
        }
    }

    pub fn environment(&self) -> &Environment {
        self.environment.get_or_init(|| Environment::read(self.subject.environment))
    }

    /// The command and those whose output is piped into it, last first.
    pub fn pipeline(&self, id: CommandId) -> impl Iterator<Item = &'a Command> {
        let analysis = self.subject.analysis;
        let commands = std::iter::successors(analysis.command(id), |command| {
            analysis.command(command.piped_from?)
        });
        commands.take(darf_effects::limits::NESTING)
    }

    /// The part of `path` below the working directory that holds it.
    pub fn in_working_directory<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        let project = std::iter::once(&self.subject.scene.project);
        project.chain(self.subject.working_directories).find_map(|root| below(path, root))
    }

    pub fn in_home<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        below(path, &self.subject.scene.home)
    }

    /// The part of `path` whose names mean something: what is below a working directory or home.
    pub fn relative<'p>(&self, path: &'p Path) -> &'p Path {
        self.in_working_directory(path).or_else(|| self.in_home(path)).unwrap_or(path)
    }

    /// `path` as a person would write it.
    pub fn shown(&self, path: &Path) -> String {
        let short = match (path.strip_prefix(&self.subject.scene.project), self.in_home(path)) {
            (Ok(inner), _) if inner.as_os_str().is_empty() => PathBuf::from("."),
            (Ok(inner), _) => inner.to_path_buf(),
            (_, Some(inner)) => Path::new("~").join(inner),
            _ => path.to_path_buf(),
        };
        Location::from(short.as_path()).to_string()
    }

    pub fn zone(&self, path: &Path) -> Zone {
        if self.in_working_directory(path).is_some() {
            return Zone::Work;
        }
        let zone = match self.in_home(path) {
            Some(inner) if is_under(SCRATCH_AT_HOME, &lower(inner)) => Zone::Scratch,
            Some(_) => Zone::Home,
            None if self.subject.scene.home.starts_with(path) && !self.is_scratch_root(path) => {
                Zone::System
            }
            None if is_under(TEMPORARY, &lower(path)) => Zone::Scratch,
            None if is_in_windows_temp(&lower(path)) => Zone::Scratch,
            None if self.tmpdir().is_some_and(|folder| path.starts_with(folder)) => Zone::Scratch,
            None => Zone::System,
        };
        let main_root = |path| self.repository(path).map(|repository| repository.main_root);
        let is_worktree = zone != Zone::Scratch
            && self.repository(path).is_some_and(|other| {
                other.root != other.main_root
                    && Some(other.main_root) == main_root(&self.subject.scene.project)
                    && !self.subject.scene.project.starts_with(other.root)
            });
        if is_worktree { Zone::Work } else { zone }
    }

    fn tmpdir(&self) -> Option<PathBuf> {
        self.subject
            .facts
            .variable("TMPDIR")
            .map(PathBuf::from)
            .filter(|path| path.parent().is_some())
    }

    /// Whether `path` is a shared scratch folder itself, and not something in one.
    pub fn is_scratch_root(&self, path: &Path) -> bool {
        let is_one_of = |list: &str, path| list.split(' ').any(|root| root == lower(path));
        is_one_of(TEMPORARY, path)
            || self.in_home(path).is_some_and(|inner| is_one_of(SCRATCH_AT_HOME, inner))
            || (lower(path).ends_with("/local/temp") && is_in_windows_temp(&lower(path)))
            || self.tmpdir().is_some_and(|folder| folder == path)
    }

    /// Where `path` leads, spelled from the working directory or home folder that holds it, since
    /// those may themselves be reached through links.
    pub fn followed(&self, path: &Path) -> Option<PathBuf> {
        let facts = self.subject.facts;
        let mut linked = path.to_path_buf();
        for hop in (0..).take_while(|_| !self.links.is_empty()) {
            let link = linked.ancestors().find_map(|link| Some((link, self.links.get(link)?)));
            let Some((link, target)) = link else { break };
            if hop == darf_effects::limits::NESTING {
                return None;
            }
            linked =
                target.components().chain(linked.strip_prefix(link).ok()?.components()).collect();
        }
        let real = facts.real_path(&linked).ok()?;
        if real == path {
            return Some(real);
        }
        let mut roots = self.subject.working_directories.iter().chain([&self.subject.scene.home]);
        let respelled = roots
            .find_map(|root| Some(root.join(real.strip_prefix(facts.real_path(root).ok()?).ok()?)));
        Some(respelled.unwrap_or(real))
    }

    pub fn is_missing(&self, path: &Path) -> bool {
        self.subject.facts.entry(path) == Ok(Entry::Missing)
    }

    pub fn repository(&self, path: &Path) -> Option<Repository> {
        self.subject.facts.repository(path).ok().flatten()
    }

    /// The text of a file, if there is one that can be read.
    pub fn text(&self, path: &Path) -> Option<String> {
        self.subject.facts.text(path).ok().flatten()
    }

    /// Whether this lies in a folder that the call has made under a name that is not known.
    pub fn is_fresh(&self, location: &Location) -> bool {
        location.exact().is_none()
            && self.links.is_empty()
            && self.ledger.made(Path::new(&location.path))
    }

    /// Whether work in this folder is the project's or the session's own.
    pub fn is_own_folder(&self, folder: &Path) -> bool {
        matches!(self.zone(folder), Zone::Work | Zone::Scratch) || self.ledger.made(folder)
    }
}

/// Whether a path in lower case lies in Windows' temporary folder, as WSL sees it.
fn is_in_windows_temp(path: &str) -> bool {
    let in_profile = path.strip_prefix("/mnt/c/users/").and_then(|rest| rest.split_once('/'));
    in_profile.is_some_and(|(_, inner)| is_under("appdata/local/temp", inner))
}

/// Whether the commands that this one runs are known, and so are judged themselves.
pub(super) fn has_child(analysis: &Analysis, id: CommandId) -> bool {
    analysis.command(id + 1).is_some_and(|next| next.parent == Some(id))
}

/// Whether the command is one of these programs.
pub(super) fn runs(command: &Command, programs: &str) -> bool {
    command.program().is_some_and(|program| super::words::listed(programs, program))
}

/// The command's arguments, with unresolved stretches left in.
pub(super) fn arguments(command: &Command) -> impl Iterator<Item = &str> {
    command.words.iter().skip(1).map(|word| word.value.as_str())
}

/// Whether one of the command's arguments is in `list`.
pub(super) fn has_argument(command: &Command, list: &str) -> bool {
    arguments(command).any(|argument| super::words::listed(list, argument))
}

/// The values of the `options`, given as `-o value`, `-ovalue` or `--option=value`.
pub(super) fn option_values<'c>(
    command: &'c Command,
    options: &'c str,
) -> impl Iterator<Item = &'c str> {
    let nexts = arguments(command).skip(1).map(Some).chain([None]);
    arguments(command).zip(nexts).filter_map(move |(word, next)| {
        options.split(' ').find_map(|option| match word.strip_prefix(option)? {
            "" => next,
            rest => rest.strip_prefix('=').or((option.len() == 2).then_some(rest)),
        })
    })
}

/// The files and folders that the arguments may name.
pub(super) fn operand_paths(command: &Command) -> impl Iterator<Item = PathBuf> {
    let values = arguments(command).filter_map(|word| match word.starts_with('-') {
        true => Some(word.split_once('=')?.1),
        false => Some(word),
    });
    let paths =
        values.filter(|word| !word.is_empty() && !word.contains(['\n', ':'])).take(OPERANDS);
    paths.filter_map(|word| Some(darf_effects::normalise(&command.cwd.as_ref()?.join(word))))
}
