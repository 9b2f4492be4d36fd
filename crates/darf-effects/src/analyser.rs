//! Gathers the commands and effects of one call.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::programs::Program;
use crate::run::Run;
use crate::{ANY, Analysis, Call, Command, CommandId, Content, Effect, Facts, Kind, Location};
use crate::{NAME, Origin, Scene, Site, Span, Text, Unknown, Via, Writing};
use crate::{limits, normalise, tools};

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
        written: HashMap::new(),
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
    written: HashMap<PathBuf, Text>,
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
            self.exhaust(id, format!("the call is nested more than {} deep", limits::NESTING));
        }
        id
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
        let effect = Effect { command, redirect, kind };
        if let Kind::Write { path, how, content } = &effect.kind
            && self.analysis.is_local(&effect)
        {
            self.remember(path, *how, content);
        }
        self.analysis.effects.push(effect);
    }

    fn remember(&mut self, location: &Location, how: Writing, content: &Content) {
        let Some(path) = location.within() else { return };
        let mut text = match how {
            Writing::Create | Writing::Attributes => return,
            Writing::Replace if location.exact().is_some() => content.added.clone(),
            Writing::Append if location.exact().is_some() => {
                let mut text = match self.load(location, &Site::Local) {
                    Loaded::Text(text) => text,
                    Loaded::Missing => Text::default(),
                    Loaded::Binary | Loaded::Unreadable(_) => Text::unknown(),
                };
                text.push(&content.added);
                text
            }
            Writing::Replace | Writing::Append | Writing::Edit | Writing::Link | Writing::Fill => {
                content.added.with_value(ANY)
            }
        };
        if text.value.len() > limits::COMMAND_BYTES {
            text.value = ANY.into();
        }
        self.written.insert(path.to_path_buf(), text);
    }

    /// What the file at `location` holds at this point of the call.
    pub fn load(&self, location: &Location, site: &Site) -> Loaded {
        if *site != Site::Local {
            return Loaded::Unreadable(format!("{location} is not on this machine"));
        }
        let Some(path) = location.exact() else {
            return Loaded::Unreadable(format!("the path {location} is not known until it runs"));
        };
        if let Some(text) = self.written.get(path) {
            return Loaded::Text(text.clone());
        }
        if let Some(filled) = path.ancestors().find_map(|folder| self.written.get(folder)) {
            return Loaded::Text(filled.with_value(ANY));
        }
        match self.facts.text(path) {
            Ok(Some(text)) if text.starts_with('\0') => Loaded::Binary,
            Ok(Some(text)) => Loaded::Text(text.into()),
            Ok(None) => Loaded::Missing,
            Err(cause) => Loaded::Unreadable(cause.0),
        }
    }

    /// The origins of data read from `location`: the file, and what the call put into it.
    pub fn origins_of(&self, location: &Location) -> Vec<Origin> {
        let mut origins = vec![Origin::File(location.clone())];
        let folders = location.within().into_iter().flat_map(Path::ancestors);
        for text in folders.filter_map(|path| self.written.get(path)) {
            origins.extend(text.origins.iter().cloned());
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
