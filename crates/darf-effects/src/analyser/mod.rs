//! Gathers the commands and effects of one call.

mod disk;
mod written;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use self::written::Written;
use crate::programs::Program;
use crate::run::Run;
use crate::{ANY, Analysis, Call, Command, CommandId, Effect, Facts, Git, Kind, Location};
use crate::{NAME, Origin, Scene, Site, Source, Span, Text, Unknown, Via};
use crate::{limits, normalise, shell, tools};

/// A longer working directory than this is not copied into every path.
const LONGEST_FOLDER: usize = 1024;

/// No system opens a longer path than this in one go, and following it name by name is quadratic.
const LONGEST_PATH: usize = 4096;

/// What a command, a word or an effect costs in [`limits::WORK`], besides its text.
const ITEM_COST: usize = 320;

/// Works out what `call` does. It never fails: what cannot be worked out is an unknown effect.
pub fn analyse(call: &Call, scene: &Scene, facts: &dyn Facts) -> Analysis {
    analyse_with(call, scene, facts, &[])
}

/// The same, as if each of `files` held the text that is given with it.
pub fn analyse_assuming(
    call: &Call,
    scene: &Scene,
    facts: &dyn Facts,
    files: &[(&Path, String)],
) -> Analysis {
    let mut analyser = Analyser::new(scene, facts, &[]);
    for (path, text) in files {
        analyser.written.put(&Location::from(*path), text.as_str().into(), None);
    }
    tools::analyse(&mut analyser, call);
    analyser.analysis
}

/// Works out what a file of code plainly does when it is loaded.
pub fn analyse_source(source: Source<'_>, scene: &Scene, facts: &dyn Facts) -> Analysis {
    let mut analyser = Analyser::new(scene, facts, &[]);
    let context = analyser.context();
    let id = analyser.record(Vec::new(), None, &context);
    source.follow(&mut Run::new(&mut analyser, id, context));
    analyser.analysis
}

/// Works out what `call` does, with descriptions that take the place of built-in ones.
pub(crate) fn analyse_with(
    call: &Call,
    scene: &Scene,
    facts: &dyn Facts,
    drafts: &[Program<'_>],
) -> Analysis {
    let mut analyser = Analyser::new(scene, facts, drafts);
    tools::analyse(&mut analyser, call);
    analyser.analysis
}

/// What a command inherits from whatever starts it.
#[derive(Clone, Debug)]
pub(crate) struct Context {
    pub parent: Option<CommandId>,
    pub via: Via,
    pub site: Site,
    /// Absolute; it may hold unresolved stretches.
    pub cwd: Location,
    /// The exported variables that the call has set.
    pub variables: Vec<(String, Text)>,
    pub stdin: Text,
    pub piped_from: Option<CommandId>,
    /// The part of the call to blame. It is `None` only while the call's own text is interpreted.
    pub span: Option<Span>,
    pub depth: usize,
}

/// What a file holds when a command comes to read it.
pub(crate) enum Loaded {
    /// Its text, which an earlier part of the call may have left partly unknown. The origins are
    /// those of what the call wrote there.
    Text(Text),
    /// It is a compiled program or other binary data.
    Binary,
    /// It does not exist, and nothing earlier in the call can have made it.
    Missing,
    /// It cannot be read, for this cause.
    Unreadable(String),
}

pub(crate) struct Analyser<'a> {
    pub scene: &'a Scene,
    pub facts: &'a dyn Facts,
    /// Descriptions whose examples are being checked.
    pub drafts: &'a [Program<'a>],
    pub analysis: Analysis,
    /// What the call has put into files and folders so far.
    pub written: Written,
    /// What the call has done to branches, remotes and settings, each with git's folder.
    pub git_setup: Vec<(Location, Git)>,
    /// What can be read from each process substitution.
    pipes: Vec<Text>,
    /// The commands that compile something.
    builders: BTreeSet<CommandId>,
    /// The first command that may have made files which its effects do not name.
    pub ran_opaque: Option<CommandId>,
    /// The call has made a file whose name would be more than a word in shell code.
    pub made_odd_name: bool,
    /// The call holds text that would run a command if arithmetic were done on it.
    pub holds_subscript_code: bool,
    work: usize,
    /// How many commands may be listed beyond the limit.
    reserve: usize,
    exhausted: bool,
}

impl<'a> Analyser<'a> {
    fn new(scene: &'a Scene, facts: &'a dyn Facts, drafts: &'a [Program<'a>]) -> Self {
        Self {
            scene,
            facts,
            drafts,
            analysis: Analysis::default(),
            written: Written::default(),
            git_setup: Vec::new(),
            pipes: Vec::new(),
            builders: BTreeSet::new(),
            ran_opaque: None,
            made_odd_name: false,
            holds_subscript_code: false,
            work: 0,
            reserve: 0,
            exhausted: false,
        }
    }

    /// The context of the call itself.
    pub fn context(&self) -> Context {
        Context {
            parent: None,
            via: Via::Typed,
            site: Site::Local,
            cwd: self.scene.cwd.as_path().into(),
            variables: Vec::new(),
            stdin: Text::default(),
            piped_from: None,
            span: None,
            depth: 0,
        }
    }

    /// Whether a limit was passed. Interpreters stop early once it is.
    pub fn is_exhausted(&self) -> bool {
        self.exhausted
    }

    /// Lists a command without working out its effects.
    pub fn record(
        &mut self,
        words: Vec<Text>,
        written: Option<String>,
        context: &Context,
    ) -> CommandId {
        let id = self.analysis.commands.len();
        let values = context.variables.iter().map(|(_, value)| value);
        let texts = words.iter().chain(values).chain([&context.stdin]);
        let work: usize = texts.map(|text| ITEM_COST + weight(text)).sum();
        self.work += work + context.cwd.path.len() + written.as_ref().map_or(0, String::len);
        self.analysis.commands.push(Command {
            words,
            written,
            variables: context.variables.clone(),
            span: context.span.unwrap_or_default(),
            parent: context.parent,
            via: context.via.clone(),
            site: context.site.clone(),
            cwd: self.known_folder(&context.cwd),
            piped_from: context.piped_from,
        });
        if id >= limits::COMMANDS + self.reserve {
            self.exhaust(id, format!("the call runs more than {} commands", limits::COMMANDS));
        } else if context.depth > limits::NESTING {
            self.exhaust(id, limits::too_deep());
        } else if self.work > limits::WORK {
            self.exhaust(id, limits::too_much_work());
        }
        id
    }

    /// A working folder, if it is known or is the call's own temporary one.
    pub fn known_folder(&self, folder: &Location) -> Option<PathBuf> {
        self.written.is_single(folder).then(|| folder.path.as_str().into())
    }

    /// Counts work, and says whether the call is still within the limit on it.
    pub fn spend(&mut self, work: usize) -> bool {
        self.work = self.work.saturating_add(work);
        self.work <= limits::WORK
    }

    /// Gives up on the rest of the call, because it is past a limit.
    pub fn exhaust(&mut self, command: CommandId, cause: String) {
        if !std::mem::replace(&mut self.exhausted, true) {
            let kind = Kind::Unknown(Unknown::Input(cause));
            self.analysis.effects.push(Effect { command, redirect: false, kind });
        }
    }

    /// Goes on after a script that was past a limit, which leaves its commands unknown but says
    /// nothing against the call. The rest of the call gets a small reserve, once.
    pub fn recover(&mut self) {
        if !self.exhausted || self.reserve > 0 {
            return;
        }
        for effect in &mut self.analysis.effects {
            if let Kind::Unknown(unknown @ Unknown::Input(_)) = &mut effect.kind {
                *unknown = Unknown::Commands(format!("a script is too big: {}", unknown.cause()));
            }
        }
        self.work = self.work.min(limits::WORK - limits::WORK / 8);
        (self.exhausted, self.reserve) = (false, limits::COMMANDS / 8);
    }

    /// Whether the call is so big that alternatives are no longer followed one by one.
    pub fn is_crowded(&self) -> bool {
        self.work > limits::WORK / 16
    }

    /// Works out the effects of a recorded command that is a program, and returns what it prints.
    pub fn execute(&mut self, id: CommandId, context: Context) -> Text {
        if self.exhausted {
            return Text::unknown();
        }
        Run::new(self, id, context).dispatch()
    }

    pub fn emit(&mut self, command: CommandId, redirect: bool, kind: Kind) {
        if matches!(&kind, Kind::Read { path, .. } if shell::is_stream(path)) {
            return;
        }
        let size = match &kind {
            Kind::Write { path, content, .. } => path.path.len() + weight(&content.added),
            Kind::Read { path, .. } | Kind::Delete { path, .. } => path.path.len(),
            _ => 0,
        };
        if !self.spend(ITEM_COST + size) {
            return self.exhaust(command, limits::too_much_work());
        }
        if let Kind::Git { folder, action } = &kind
            && matches!(action, Git::Configure { .. } | Git::SetRemote { .. } | Git::Switch { .. })
        {
            self.git_setup.push((folder.clone(), action.clone()));
        }
        let effect = Effect { command, redirect, kind };
        let is_local = self.analysis.is_local(&effect);
        let linked = self.through_link(&effect).filter(|_| is_local);
        for effect in std::iter::once(effect).chain(linked) {
            if is_local {
                self.remember(&effect);
            }
            self.analysis.effects.push(effect);
        }
    }

    /// The path that `word` names for a command that runs in `context`.
    pub fn locate(&self, word: &Text, context: &Context) -> Location {
        let absolute = |path: &str| {
            let path = if path.starts_with(['/', ANY]) {
                self.tidy(path, &context.site)
            } else if context.cwd.path.len() > LONGEST_FOLDER {
                format!("{ANY}/{path}")
            } else {
                self.tidy(&format!("{}/{path}", context.cwd.path), &context.site)
            };
            match under_open_folder(&path) {
                Some(rest) => format!("{ANY}/{rest}"),
                None if path.len() > LONGEST_PATH => format!("{ANY}{path}"),
                None => path,
            }
        };
        let relative = !word.value.starts_with(['/', ANY]);
        Location {
            path: absolute(&word.value),
            glob: word.glob.as_deref().map(absolute),
            may_start_empty: word.may_start_empty || (relative && context.cwd.may_start_empty),
        }
    }

    /// Removes `.` and `..` from the known folders at the start of `path`.
    fn tidy(&self, path: &str, site: &Site) -> String {
        let Some(gap) = path.find([ANY, NAME]) else {
            return self.climb(Path::new(path), site).to_string_lossy().into_owned();
        };
        let (known, rest) = path.split_at(gap);
        let Some((folder, name)) = known.rsplit_once('/') else { return path.replace("/./", "/") };
        let folder = self.climb(Path::new(&format!("{folder}/")), site);
        let rest = rest.replace("/./", "/");
        let rest = rest.strip_suffix("/.").filter(|rest| !rest.contains(ANY)).unwrap_or(&rest);
        format!("{}/{name}{rest}", folder.to_string_lossy().trim_end_matches('/'))
    }

    /// `..` after a symlink leaves the link's target, not the folder that holds the link.
    fn climb(&self, path: &Path, site: &Site) -> PathBuf {
        let lexical = normalise(path);
        let is_tidy = lexical.as_os_str() == path.as_os_str();
        if is_tidy || *site != Site::Local || !path.iter().any(|part| part == "..") {
            return lexical;
        }
        let linked = self.written.climb(path);
        let (path, lexical) = linked.as_deref().map_or((path, lexical), |it| (it, normalise(it)));
        match (self.facts.real_path(path), self.facts.real_path(&lexical)) {
            (Ok(real), Ok(lexically_real)) if real != lexically_real => real,
            _ => lexical,
        }
    }
}

/// The rest of a path that leads through a folder which some process has open or is in.
fn under_open_folder(path: &str) -> Option<&str> {
    let rest = match path.strip_prefix("/proc/") {
        Some(process) => process.split_once('/')?.1,
        None => path.strip_prefix("/dev/")?,
    };
    match rest.split_once('/')? {
        ("cwd" | "stdin" | "stdout" | "stderr", rest) => Some(rest),
        ("fd", descriptor) => Some(descriptor.split_once('/')?.1),
        _ => None,
    }
}

/// What copying `text` costs in [`limits::WORK`].
pub(crate) fn weight(text: &Text) -> usize {
    let length = |origin: &Origin| match origin {
        Origin::File(location) => location.path.len(),
        Origin::Download(name) | Origin::Variable(name) => name.len(),
        _ => 0,
    };
    64 + text.value.len() + text.origins.iter().map(|origin| 64 + length(origin)).sum::<usize>()
}
