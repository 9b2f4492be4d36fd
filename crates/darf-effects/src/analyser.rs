//! Gathers the commands and effects of one call.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::programs::Program;
use crate::run::Run;
use crate::written::{Claim, Written};
use crate::{ANY, Analysis, Call, Command, CommandId, Content, Effect, Facts, Kind, Location};
use crate::{Activity, Entry, limits, normalise, shell, tools};
use crate::{NAME, Origin, Scene, Site, Span, Text, Unknown, Via, Writing};

/// The first descriptor that stands for a process substitution.
const FIRST_PIPE: usize = 63;

/// What a command, a word or an effect costs in [`limits::WORK`], besides its text.
const ITEM_COST: usize = 320;

/// Works out what `call` does. It never fails: what cannot be worked out is an unknown effect.
pub fn analyse(call: &Call, scene: &Scene, facts: &dyn Facts) -> Analysis {
    analyse_with(call, scene, facts, &[])
}

/// The same, with descriptions that take the place of built-in ones.
pub(crate) fn analyse_with(
    call: &Call,
    scene: &Scene,
    facts: &dyn Facts,
    drafts: &[Program<'_>],
) -> Analysis {
    let mut analyser = Analyser {
        scene,
        facts,
        drafts,
        analysis: Analysis::default(),
        written: Written::default(),
        pipes: Vec::new(),
        builders: BTreeSet::new(),
        ran_opaque: None,
        made_odd_name: false,
        work: 0,
        exhausted: false,
    };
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
    /// What can be read from each process substitution.
    pipes: Vec<Text>,
    /// The commands that compile something.
    builders: BTreeSet<CommandId>,
    /// The first command that may have made files which its effects do not name.
    pub ran_opaque: Option<CommandId>,
    /// The call has made a file whose name would be more than a word in shell code.
    pub made_odd_name: bool,
    work: usize,
    exhausted: bool,
}

impl Analyser<'_> {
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
            cwd: context.cwd.exact().map(Path::to_path_buf),
            piped_from: context.piped_from,
        });
        if id >= limits::COMMANDS {
            self.exhaust(id, format!("the call runs more than {} commands", limits::COMMANDS));
        } else if context.depth > limits::NESTING {
            self.exhaust(id, limits::too_deep());
        } else if self.work > limits::WORK {
            self.exhaust(id, limits::too_much_work());
        }
        id
    }

    /// Counts work, and says whether the call is still within the limit on it.
    pub fn spend(&mut self, work: usize) -> bool {
        self.work = self.work.saturating_add(work);
        self.work <= limits::WORK
    }

    /// Gives up on the rest of the call, because it is past a limit.
    pub fn exhaust(&mut self, command: CommandId, cause: String) {
        if !std::mem::replace(&mut self.exhausted, true) {
            self.emit(command, false, Kind::Unknown(Unknown::Input(cause)));
        }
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
        if let Kind::Write { content, .. } = &kind
            && !self.spend(weight(&content.added))
        {
            return self.exhaust(command, limits::too_much_work());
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

    /// The same effect on the target of a link that the call has made, which no fact can show.
    fn through_link(&self, effect: &Effect) -> Option<Effect> {
        let target = match &effect.kind {
            Kind::Write { how: Writing::Link, .. } => return None,
            Kind::Read { path, .. } | Kind::Write { path, .. } => {
                self.written.through_link(path)?
            }
            Kind::Delete { path, .. } if self.written.exactly(&path.path).is_none() => {
                self.written.through_link(path)?
            }
            _ => return None,
        };
        let mut linked = effect.clone();
        if let Kind::Read { path, .. } | Kind::Write { path, .. } | Kind::Delete { path, .. } =
            &mut linked.kind
        {
            *path = target;
        }
        Some(linked)
    }

    fn remember(&mut self, effect: &Effect) {
        match &effect.kind {
            Kind::Write { path, how, content } => {
                let name = path.name();
                self.made_odd_name |= name.contains(['$', '`', ';', '|', '&', '\n', '<', '>']);
                self.remember_write(
                    path,
                    *how,
                    content,
                    (!effect.redirect).then_some(effect.command),
                );
            }
            Kind::Delete { path, .. } => self.written.remove(path),
            Kind::Develop(Activity::Build) => _ = self.builders.insert(effect.command),
            Kind::Unknown(_) => _ = self.ran_opaque.get_or_insert(effect.command),
            _ => {}
        }
    }

    fn remember_write(
        &mut self,
        location: &Location,
        how: Writing,
        content: &Content,
        writer: Option<CommandId>,
    ) {
        let (path, added) = (&location.path, &content.added);
        let mut text = match how {
            Writing::Attributes => return,
            Writing::Create => return self.written.make(path),
            Writing::Replace if location.exact().is_some() => {
                let earlier = self.written.latest(path).filter(|write| write.text != *added);
                let earlier = earlier.map(|write| write.text.origins);
                self.written.claims.push(Claim::Replaced { path: path.clone(), earlier });
                added.clone()
            }
            Writing::Append if location.exact().is_some() => {
                let mut text = match self.load(location, &Site::Local) {
                    Loaded::Text(text) => text,
                    Loaded::Missing => Text::default(),
                    Loaded::Binary | Loaded::Unreadable(_) => Text::unknown(),
                };
                text.push(added);
                text
            }
            Writing::Replace | Writing::Append | Writing::Edit | Writing::Link | Writing::Fill => {
                added.with_value(ANY)
            }
        };
        if let (Writing::Link, Some(Origin::File(target))) = (how, added.origins.first()) {
            self.written.link(path, target.clone());
        }
        if text.value.len() > limits::COMMAND_BYTES || !self.spend(weight(&text) / 8) {
            text.value = ANY.into();
        }
        self.written.put(location, text, writer);
    }

    /// A point from which writes can later be doubted.
    pub fn count_writes(&self) -> usize {
        self.written.claims.len()
    }

    /// Notes that the writes since `point` are in a branch that may have been skipped.
    pub fn doubt_writes(&mut self, point: Option<usize>) {
        let Some(point) = point else { return };
        for claim in self.written.claims.split_off(point.min(self.count_writes())) {
            match claim {
                Claim::Made(path) => self.written.doubt_made(&path),
                Claim::Replaced { path, earlier: Some(origins) } => {
                    self.written.doubt(&path, &origins)
                }
                Claim::Replaced { path, earlier: None } => {
                    if self.facts.entry(Path::new(&path)) != Ok(Entry::Missing) {
                        self.written.doubt(&path, &[]);
                    }
                }
            }
        }
    }

    /// Whether `cd` to this local folder is sure to work.
    pub fn can_enter(&self, folder: &Location) -> bool {
        if self.written.may_have_removed(&folder.path) {
            return false;
        }
        if self.written.has_made(&folder.path) && self.is_writable(folder) {
            return true;
        }
        // Asking about an entry shows whether the folder may be searched.
        folder.exact().is_some_and(|path| {
            self.facts.target(path) == Ok(Entry::Folder)
                && self.facts.entry(&path.join("-")).is_ok()
        })
    }

    fn is_writable(&self, folder: &Location) -> bool {
        let Some(path) = folder.within() else { return false };
        let own = [&self.scene.home, &self.scene.project].iter().any(|own| path.starts_with(own));
        own || ["/tmp", "/var/tmp", "/var/folders", "/private"]
            .iter()
            .any(|it| path.starts_with(it))
    }

    /// The name under which `text` can be read, as a process substitution gives it.
    pub fn open_pipe(&mut self, text: Text) -> Text {
        self.pipes.push(text);
        format!("/dev/fd/{}", FIRST_PIPE + self.pipes.len() - 1).into()
    }

    /// What comes through the process substitution at `location`, if it is one.
    pub fn piped(&self, location: &Location) -> Option<&Text> {
        let number: usize = location.path.strip_prefix("/dev/fd/")?.parse().ok()?;
        self.pipes.get(number.checked_sub(FIRST_PIPE)?)
    }

    /// What the file at `location` holds at this point of the call.
    pub fn load(&self, location: &Location, site: &Site) -> Loaded {
        if let Some(text) = self.piped(location) {
            return Loaded::Text(text.clone());
        }
        if *site != Site::Local {
            return Loaded::Unreadable(format!("{location} is not on this machine"));
        }
        let Some(path) = location.exact() else {
            return Loaded::Unreadable(format!("the path {location} is not known until it runs"));
        };
        if shell::is_stream(location) || path.starts_with("/proc") {
            let is_empty = location.path == "/dev/null";
            return Loaded::Text(if is_empty { Text::default() } else { Text::unknown() });
        }
        if let Some(write) = self.written.latest(&location.path) {
            let is_built = write.writer.is_some_and(|writer| self.builders.contains(&writer));
            let is_output = self.written.exactly(&location.path).is_some()
                || self.facts.entry(path) == Ok(Entry::Missing);
            return if is_built && is_output { Loaded::Binary } else { Loaded::Text(write.text) };
        }
        match self.facts.text(path) {
            Ok(Some(text)) if text.starts_with('\0') => Loaded::Binary,
            Ok(Some(text)) => Loaded::Text(text.replace(NAME, &ANY.to_string()).into()),
            Ok(None) => Loaded::Missing,
            Err(cause) => Loaded::Unreadable(cause.0),
        }
    }

    /// The origins of data read from `location`: the file, and what the call put into it.
    pub fn origins_of(&self, location: &Location) -> Vec<Origin> {
        if shell::is_stream(location) {
            return self.piped(location).map(|text| text.origins.clone()).unwrap_or_default();
        }
        let files = [Some(location.clone()), self.written.through_link(location)];
        let mut origins: Vec<_> = files.into_iter().flatten().map(Origin::File).collect();
        for write in self.written.reaching(&location.path) {
            origins.extend(write.text.origins.iter().cloned());
        }
        origins
    }

    /// The path that `word` names for a command that runs in `context`.
    pub fn locate(&self, word: &Text, context: &Context) -> Location {
        let absolute = |path: &str| {
            if path.starts_with(['/', ANY]) {
                self.tidy(path, &context.site)
            } else {
                self.tidy(&format!("{}/{path}", context.cwd.path), &context.site)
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
        format!("{}/{name}{rest}", folder.to_string_lossy().trim_end_matches('/'))
    }

    /// `..` after a symlink leaves the link's target, not the folder that holds the link.
    fn climb(&self, path: &Path, site: &Site) -> PathBuf {
        let lexical = normalise(path);
        if *site != Site::Local || !path.iter().any(|part| part == "..") {
            return lexical;
        }
        match (self.facts.real_path(path), self.facts.real_path(&lexical)) {
            (Ok(real), Ok(lexically_real)) if real != lexically_real => real,
            _ => lexical,
        }
    }
}

/// What copying `text` costs in [`limits::WORK`].
pub(crate) fn weight(text: &Text) -> usize {
    text.value.len() + (text.origins.len() + 1) * 64
}
