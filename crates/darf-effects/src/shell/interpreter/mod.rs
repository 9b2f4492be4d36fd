//! Follows a syntax tree without running it.
//!
//! Every branch is taken to run. Where branches meet, their [`State`]s are merged, so a variable or
//! the current folder may have several values; a command that uses one is followed once for each.

mod arithmetic;
mod braces;
mod builtins;
mod declarations;
mod descriptors;
mod expansion;
mod fields;
mod flow;
mod folders;
mod forks;
mod functions;
mod loops;
mod nested;
mod parameters;
mod reading;
mod redirects;
mod simple;
mod state;
mod variables;
mod zsh;

use std::rc::Rc;

use self::descriptors::{Channel, Descriptors};
use self::functions::{Frame, Uncalled};
use self::loops::Jumps;
use self::nested::Trap;
use self::state::State;
use super::syntax::{self, List};
use crate::analyser::{Analyser, Context};
use crate::{ANY, CommandId, Kind, Origin, Span, Text, Unknown, Via, limits, listed};

pub(super) struct Shell<'r, 'a> {
    analyser: &'r mut Analyser<'a>,
    /// Its folder, variables and input are those at the start; [`Self::current`] has the present ones.
    context: Context,
    /// The state here. While `failure` is set, it is the state if the last command succeeded.
    state: State,
    /// The state if the last command failed, where that makes a difference.
    failure: Option<State>,
    /// The states in which this shell may have exited.
    exited: Option<State>,
    descriptors: Descriptors,
    /// The shell may be dash, which reads some of bash's syntax as other commands.
    may_be_dash: bool,
    /// The shell may be zsh, which does more with some of it.
    may_be_zsh: bool,
    /// What may have reached a pipe by another way than standard output.
    stray: Text,
    /// The statement being followed.
    span: Span,
    /// What flowed into the code being followed.
    origins: Vec<Origin>,
    /// The command that printed last.
    last: Option<CommandId>,
    /// How many conditions enclose this point. `set -e` has no force inside one.
    tested: usize,
    /// How many enclosing constructs may be skipped.
    branches: usize,
    /// How many points have been passed from which the rest may be skipped: `exit`, `return`,
    /// `break`, `continue`, `exec`, `set -e` and `${name?}`.
    jumps: usize,
    /// The first effect of the first command that was left to run in the background.
    concurrent_since: Option<usize>,
    loops: Vec<Jumps>,
    frames: Vec<Frame>,
    uncalled: Vec<Uncalled>,
    traps: Vec<Trap>,
    /// The bodies of `>(...)` that wait for the present command's output.
    sinks: Vec<Rc<List>>,
    /// The arrays in the present command's arguments, as in `local a=(1 2)`.
    arrays: Vec<(String, Vec<Text>)>,
    /// The aliases being expanded.
    aliases: Vec<String>,
}

impl<'r, 'a> Shell<'r, 'a> {
    /// A new shell whose output is returned. `parameters` are `$0`, `$1` and so on.
    pub fn new(analyser: &'r mut Analyser<'a>, parameters: &[Text], context: Context) -> Box<Self> {
        let starter = context.parent.and_then(|id| analyser.analysis.command(id)?.program());
        let may_be_dash = starter.is_some_and(is_dash);
        let may_be_zsh = starter == Some("zsh");
        let mut shell = Box::new(Self {
            may_be_dash,
            may_be_zsh,
            stray: Text::default(),
            analyser,
            state: State::new(context.cwd.clone()),
            failure: None,
            exited: None,
            descriptors: Descriptors::new(context.stdin.clone()),
            span: context.span.unwrap_or_default(),
            origins: Vec::new(),
            last: None,
            tested: 0,
            branches: 0,
            jumps: 0,
            concurrent_since: None,
            loops: Vec::new(),
            frames: Vec::new(),
            uncalled: Vec::new(),
            traps: Vec::new(),
            sinks: Vec::new(),
            arrays: Vec::new(),
            aliases: Vec::new(),
            context,
        });
        shell.inherit(parameters);
        shell
    }

    /// Makes this the agent's own shell, whose output the agent sees.
    pub fn show_to_agent(&mut self) {
        self.descriptors.set(1, Channel::Screen);
        // Hosts run the call as part of an `&&` list.
        self.tested = 1;
        self.may_be_zsh = true;
    }

    /// Follows `code` to the end of the shell's life, and returns what it prints.
    pub fn run(&mut self, code: &Text) -> Text {
        if let Some(named) = super::scripts::interpreter(&code.value) {
            self.may_be_dash |= is_dash(named);
            self.may_be_zsh |= named == "zsh";
        }
        let mut output = self.source(code);
        self.end(&mut output);
        output.push_output(&self.stray);
        if let Some(first) = self.concurrent_since {
            self.doubt_order(first);
        }
        self.follow_uncalled();
        if self.jumps > 0 { blurred(output) } else { output }
    }

    /// Parses and follows `code` in this shell.
    fn source(&mut self, code: &Text) -> Text {
        if code.value.len() > limits::COMMAND_BYTES {
            let cause = format!("it is longer than {} bytes", limits::COMMAND_BYTES);
            self.refuse(syntax::Error::Limit(cause), code);
            return Text::unknown();
        }
        self.spend(code.value.len());
        let known = if code.value.trim().chars().eq([ANY]) { "" } else { &code.value };
        // A shell drops NULs as it reads.
        let (list, error) = match known.contains('\0') {
            true => syntax::parse(&known.replace('\0', ""), self.context.depth),
            false => syntax::parse(known, self.context.depth),
        };
        let outer = std::mem::replace(&mut self.origins, code.origins.clone());
        let mut output = self.sequence(&list);
        self.origins = outer;
        if code.value.contains(ANY) || (code.known().is_none() && self.analyser.made_odd_name) {
            self.unknown_commands("part of the shell code is not known until it runs");
        } else if self.may_be_dash && ends_quotes_early(&code.value) {
            self.unknown_commands("`sh` may not know `$'...'`, and end the quotes earlier");
        } else if self.may_be_dash && code.value.contains("$[") {
            self.unknown_commands("`sh` may not know `$[...]`, and find commands in it");
        } else if let Some(error) = error {
            self.refuse(error, code);
        } else {
            return output;
        }
        output.value.push(ANY);
        output
    }

    fn refuse(&mut self, error: syntax::Error, code: &Text) {
        let (syntax::Error::Syntax(cause) | syntax::Error::Limit(cause)) = error;
        let unknown = match &self.context.via {
            _ if self.context.span.is_none() => {
                self.span = Span { start: 0, end: code.value.len() };
                Unknown::Input(format!("the command cannot be parsed: {cause}"))
            }
            Via::Script(path) => {
                Unknown::Commands(format!("{} cannot be parsed: {cause}", path.display()))
            }
            _ => Unknown::Commands(format!("nested shell code cannot be parsed: {cause}")),
        };
        self.note(Kind::Unknown(unknown));
    }

    /// The context of a command that starts here.
    fn current(&self) -> Context {
        Context { variables: self.exported(), stdin: self.descriptors.input(), ..self.place() }
    }

    /// The same without variables and input, which is enough to find a path.
    fn place(&self) -> Context {
        Context {
            parent: self.context.parent,
            via: self.context.via.clone(),
            site: self.context.site.clone(),
            cwd: self.state.folder(),
            variables: Vec::new(),
            stdin: Text::default(),
            piped_from: self.context.piped_from,
            span: Some(self.span),
            depth: self.context.depth,
        }
    }

    fn record(&mut self, words: Vec<Text>, written: Option<String>) -> CommandId {
        let context = self.current();
        self.analyser.record(words, written, &context)
    }

    fn emit(&mut self, id: CommandId, kind: Kind) {
        self.analyser.emit(id, false, kind);
    }

    /// Reports an effect of syntax that is no command.
    fn note(&mut self, kind: Kind) {
        let id = self.record(Vec::new(), None);
        self.emit(id, kind);
    }

    fn unknown_commands(&mut self, cause: &str) {
        self.note(Kind::Unknown(Unknown::Commands(cause.to_owned())));
    }

    /// Counts work against the limit, and says whether to go on.
    fn spend(&mut self, work: usize) -> bool {
        if !self.analyser.spend(work) {
            self.exhaust(limits::too_much_work());
        }
        !self.analyser.is_exhausted()
    }

    fn exhaust(&mut self, cause: String) {
        if !self.analyser.is_exhausted() {
            let id = self.record(Vec::new(), None);
            self.analyser.exhaust(id, cause);
        }
    }

    /// Goes one level deeper, unless a limit has been passed.
    fn deeper<T: Default>(&mut self, follow: impl FnOnce(&mut Self) -> T) -> T {
        if self.context.depth >= limits::NESTING {
            self.exhaust(limits::too_deep());
        }
        if !self.spend(16) {
            return T::default();
        }
        self.context.depth += 1;
        let result = follow(self);
        self.context.depth -= 1;
        result
    }

    /// Follows what the command `parent` runs in this same shell.
    fn under(&mut self, parent: CommandId, via: Via, run: impl FnOnce(&mut Self) -> Text) -> Text {
        let span = self.analyser.analysis.span(parent);
        let parent = self.context.parent.replace(parent);
        let via = std::mem::replace(&mut self.context.via, via);
        let spans = (self.context.span.replace(span), std::mem::replace(&mut self.span, span));
        let output = self.deeper(run);
        (self.context.parent, self.context.via) = (parent, via);
        (self.context.span, self.span) = spans;
        output
    }

    /// Adds to what has been printed.
    fn append(&mut self, output: &mut Text, more: &Text) {
        self.spend(more.value.len() + more.origins.len() * 64);
        output.push_output(more);
    }
}

fn is_dash(shell: &str) -> bool {
    listed("sh dash ash", shell)
}

/// Whether `$'...'` holds an escaped quote.
fn ends_quotes_early(code: &str) -> bool {
    code.split("$'")
        .skip(1)
        .any(|rest| rest.split_once('\'').is_some_and(|it| it.0.ends_with('\\')))
}

/// Output that may come in part, several times or not at all.
pub(super) fn blurred(output: Text) -> Text {
    if output.value.is_empty() { output } else { output.with_value(ANY) }
}
