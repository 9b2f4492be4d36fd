//! Redirects: where a command's input comes from and where its output goes.

use std::rc::Rc;

use super::descriptors::{Channel, Descriptors};
use super::state::State;
use super::{Shell, blurred};
use crate::analyser::{Loaded, weight};
use crate::shell::syntax::{Descriptor, Direction, Redirect, plain};
use crate::{ANY, CommandId, Kind, Location, NAME, Noun, Operation, Origin, Reading, Request};
use crate::{Text, Verb, Writing};

/// What a redirect costs in [`limits::WORK`](crate::limits::WORK).
const REDIRECT_COST: usize = 1024;

/// The redirects of a command that is being followed.
#[derive(Default)]
pub struct Opened {
    /// The descriptors before, if there are any redirects.
    outer: Option<Descriptors>,
    /// The state before, if a file may fail to open, in which case the command does not run.
    skipped: Option<State>,
    inputs: Vec<Location>,
    outputs: Vec<(Rc<Location>, Writing)>,
    sockets: Vec<Rc<Text>>,
    /// The standard output, if it is a file or socket opened here.
    target: Option<Channel>,
    /// How many redirects have set standard input, and how many standard output. Where bash
    /// takes the last, zsh takes them all, and a pipe as well.
    times_set: [usize; 2],
    /// Standard input is redirected.
    has_input: bool,
    /// Standard output is redirected although a pipe follows.
    feeds_pipe: bool,
    /// A redirect that names no file may fail.
    may_fail: bool,
    /// The first effect of the command.
    first_effect: usize,
    /// How many of [`Shell::sinks`] belong to enclosing commands.
    sinks: usize,
}

impl Opened {
    /// Linux opens the file behind `/dev/stdin` or `/dev/stdout` anew, so one that was opened for
    /// reading can be written through such a name. Returns how many files that may be.
    fn reopen(&mut self, channel: &Channel) -> usize {
        let Channel::Input(input) = channel else { return 0 };
        for origin in &input.0.origins {
            if let Origin::File(path) = origin {
                self.outputs.push((Rc::new(path.clone()), Writing::Replace));
            }
        }
        input.0.origins.len()
    }
}

impl Shell<'_, '_> {
    pub(super) fn open(&mut self, redirects: &[Redirect], sinks: usize) -> Box<Opened> {
        let mut opened = Box::new(Opened { sinks, ..Opened::default() });
        if redirects.is_empty() {
            return opened;
        }
        opened.outer = Some(self.descriptors.clone());
        opened.first_effect = self.analyser.analysis.effects.len();
        redirects.iter().for_each(|redirect| self.redirect(redirect, &mut opened));
        let opens =
            !opened.inputs.is_empty() || !opened.outputs.is_empty() || !opened.sockets.is_empty();
        if opens || opened.may_fail {
            opened.skipped = Some(self.state.clone());
        }
        let is_new = match self.descriptors.get(1) {
            Some(Channel::File(path)) => opened.outputs.iter().any(|it| Rc::ptr_eq(&it.0, path)),
            Some(Channel::Socket(host)) => opened.sockets.iter().any(|it| Rc::ptr_eq(it, host)),
            _ => false,
        };
        if is_new {
            opened.target = Some(self.descriptors.copy(1));
            self.descriptors.capture();
        }
        opened
    }

    fn redirect(&mut self, redirect: &Redirect, opened: &mut Opened) {
        let word = redirect.target.get().map_or(&[][..], Vec::as_slice);
        let expand = |shell: &mut Self| match redirect.direction {
            Direction::Document => vec![shell.document(word)],
            Direction::Word => vec![shell.assignable(word)],
            // Bash refuses several words, but zsh opens them all.
            _ => shell.fields(word),
        };
        // For a program, a child process expands them, and what that assigns is lost.
        let targets = if plain(word).is_some() { expand(self) } else { self.perhaps(expand) };
        opened.may_fail |= targets.len() != 1;
        for target in targets {
            if self.spend(REDIRECT_COST) {
                self.connect(redirect, target, opened);
            }
        }
    }

    fn connect(&mut self, redirect: &Redirect, mut target: Text, opened: &mut Opened) {
        use Direction::*;
        let copied = target.value.trim_end_matches('-').parse().ok();
        let is_file = copied.is_none() && target.value != "-" && !target.value.chars().eq([NAME]);
        let mut channel = match redirect.direction {
            Document => Channel::input(target),
            Word => {
                target.value.push('\n');
                Channel::input(target)
            }
            Read => self.open_path(&target, None, opened),
            Write | WriteBoth => self.open_path(&target, Some(Writing::Replace), opened),
            Append | AppendBoth => self.open_path(&target, Some(Writing::Append), opened),
            ReadWrite => self.open_path(&target, Some(Writing::Edit), opened),
            CopyOutput if is_file => self.open_path(&target, Some(Writing::Replace), opened),
            CopyInput | CopyOutput if target.value == "-" => Channel::Nowhere,
            CopyInput | CopyOutput => {
                opened.may_fail |= copied.is_none_or(|it| self.descriptors.get(it).is_none());
                copied.map_or(Channel::Elsewhere, |it| self.descriptors.copy(it))
            }
        };
        let number = match (&redirect.descriptor, redirect.direction) {
            (Descriptor::Number(number), _) => *number,
            (Descriptor::Named(name), _) => {
                let number = (10..).find(|it| self.descriptors.get(*it).is_none()).unwrap_or(10);
                self.set(name, vec![number.to_string().into()]);
                number
            }
            (_, Read | ReadWrite | CopyInput | Document | Word) => 0,
            (_, direction) => {
                if matches!(direction, WriteBoth | AppendBoth)
                    || (direction == CopyOutput && is_file)
                {
                    self.descriptors.set(2, channel.clone());
                }
                1
            }
        };
        let is_written = matches!(redirect.direction, Write | Append | ReadWrite);
        if is_written || matches!(number, 1 | 2) {
            let files = opened.reopen(&channel);
            self.spend(files * REDIRECT_COST);
        }
        opened.has_input |= number == 0;
        if self.may_be_zsh {
            self.add_to_earlier(number, &mut channel, redirect, opened);
        }
        self.descriptors.set(number, channel);
    }

    /// Notes that zsh keeps what a standard descriptor was connected to earlier in the command.
    fn add_to_earlier(
        &self,
        number: u32,
        channel: &mut Channel,
        redirect: &Redirect,
        opened: &mut Opened,
    ) {
        let Some(times) = opened.times_set.get_mut(number as usize) else { return };
        *times += 1;
        opened.feeds_pipe |= number == 1 && redirect.before_pipe;
        if number == 0 && (*times > 1 || redirect.after_pipe) {
            let mut all = channel.lines();
            all.push(&blurred(self.descriptors.input()));
            *channel = Channel::input(all);
        }
    }

    /// Opens a path for reading, or for writing in the given way.
    fn open_path(&mut self, target: &Text, how: Option<Writing>, opened: &mut Opened) -> Channel {
        let path = self.analyser.locate(target, &self.place());
        if let Some(address) = socket_address(&path.path) {
            let host = Rc::new(target.with_value(address));
            opened.sockets.push(host.clone());
            return Channel::Socket(host);
        }
        if let Some(channel) = self.device(&path) {
            opened.may_fail |= path.path == "/dev/tty" || path.path.contains("/fd/");
            return channel;
        }
        if matches!(how, None | Some(Writing::Edit)) {
            opened.inputs.push(path.clone());
        }
        let Some(how) = how else { return Channel::input(self.contents(&path)) };
        let path = Rc::new(path);
        opened.outputs.push((path.clone(), how));
        Channel::File(path)
    }

    fn device(&self, path: &Location) -> Option<Channel> {
        if let Some(text) = self.analyser.piped(path) {
            return Some(Channel::input(text.clone()));
        }
        let own = path.path.strip_prefix("/proc/self/").filter(|rest| rest.starts_with("fd/"));
        Some(match own.or(path.path.strip_prefix("/dev/"))? {
            "null" => Channel::Nowhere,
            "tty" => Channel::Screen,
            "stdin" => self.descriptors.copy(0),
            "stdout" => self.descriptors.copy(1),
            "stderr" => self.descriptors.copy(2),
            other => self.descriptors.copy(other.strip_prefix("fd/")?.parse().ok()?),
        })
    }

    fn contents(&mut self, path: &Location) -> Text {
        let mut text = match self.analyser.load(path, &self.context.site) {
            Loaded::Text(text) if self.spend(text.value.len()) => text,
            _ => Text::unknown(),
        };
        text.absorb(&self.analyser.origins_of(path));
        text
    }

    pub(super) fn report_inputs(&mut self, opened: &Opened, id: CommandId) {
        for path in opened.inputs.iter().cloned() {
            self.analyser.emit(id, true, Kind::Read { path, how: Reading::Contents });
        }
        let target = opened.target.as_ref().or(self.descriptors.get(1));
        if let (Some(Channel::Socket(host)), Some(Channel::Socket(_))) =
            (self.descriptors.get(0), target)
            && opened.outer.is_some()
        {
            let operation = Operation::new(Verb::Expose, Noun::Host).named(Text::clone(host));
            self.analyser.emit(id, true, Kind::Operate(operation));
        }
    }

    /// Sends a command's output on its way, and returns what is left for the enclosing code. The
    /// redirects end here, unless they are those of a bare `exec`, which last.
    #[expect(clippy::boxed_local, reason = "it keeps the frames of nested commands small")]
    pub(super) fn close(
        &mut self,
        opened: Box<Opened>,
        id: CommandId,
        output: Text,
        lasts: bool,
    ) -> Text {
        let target = opened.target.clone().unwrap_or_else(|| self.descriptors.copy(1));
        let sunk = (self.sinks.len() > opened.sinks).then(|| self.all_data(&output));
        let is_diverted = !matches!(target, Channel::Output) && self.descriptors.shares_output();
        if opened.feeds_pipe || is_diverted {
            self.let_stray(&output);
        }
        let copy = if opened.times_set[1] > 1 { blurred(output.clone()) } else { Text::default() };
        for (path, how) in &opened.outputs {
            self.doubt_early_run(path, opened.first_effect);
            let is_target = matches!(&target, Channel::File(it) if Rc::ptr_eq(it, path));
            let mut text = if is_target && !lasts { output.clone() } else { copy.with_value(ANY) };
            let is_shared =
                matches!(self.descriptors.get(2), Some(Channel::File(it)) if Rc::ptr_eq(it, path));
            if is_shared && text.known().is_some() {
                text.value.push(ANY);
            }
            self.write_to(path, *how, text, id);
        }
        for host in &opened.sockets {
            let is_target = matches!(&target, Channel::Socket(it) if Rc::ptr_eq(it, host));
            self.send(host, if is_target { output.clone() } else { copy.clone() }, id);
        }
        let mut rest = match opened.target {
            Some(_) => Text::default(),
            None => self.deliver(&target, output, id),
        };
        match opened.outer {
            Some(outer) if !lasts => self.descriptors = outer,
            _ => self.descriptors.set(1, target),
        }
        if lasts && self.branches > 0 {
            self.doubt_exec(opened.has_input);
        }
        if let Some(skipped) = opened.skipped {
            self.may_fail_in(skipped);
        }
        if let Some(input) = sunk {
            self.drain_sinks(opened.sinks, input, &mut rest);
        }
        rest
    }

    /// An `exec` in a branch may be skipped, which leaves input and output where they were.
    fn doubt_exec(&mut self, has_input: bool) {
        self.let_stray(&Text::unknown());
        if has_input {
            self.descriptors.set(0, Channel::input(self.descriptors.input().with_value(ANY)));
        }
    }

    /// Notes that `output` may reach any of the enclosing pipes.
    pub(super) fn let_stray(&mut self, output: &Text) {
        if !output.value.is_empty() && self.spend(weight(output)) {
            self.stray.value = ANY.into();
            self.stray.absorb(&output.origins);
        }
    }

    /// A write is reported once its command has ended, which is too late if that ran the file.
    fn doubt_early_run(&mut self, file: &Location, first_effect: usize) {
        let effects = self.analyser.analysis.effects.get(first_effect..).unwrap_or_default();
        let is_run =
            effects.iter().any(|it| matches!(&it.kind, Kind::Execute { path } if path == file));
        if self.spend(effects.len()) && is_run {
            self.unknown_commands("a script may be run while the call writes it");
        }
    }

    /// Unknown text that may hold anything that the command read or printed.
    fn all_data(&self, output: &Text) -> Text {
        let mut data = output.with_value(ANY);
        data.absorb(&self.descriptors.input().origins);
        data
    }

    fn drain_sinks(&mut self, first: usize, input: Text, output: &mut Text) {
        for list in self.sinks.split_off(first) {
            let printed = self.subshell(|shell| {
                shell.descriptors.set(0, Channel::input(input.clone()));
                shell.list(&list)
            });
            self.append(output, &blurred(printed));
        }
    }

    /// Sends output to a channel that was open already.
    fn deliver(&mut self, channel: &Channel, output: Text, id: CommandId) -> Text {
        if matches!(channel, Channel::Elsewhere) {
            self.let_stray(&output);
        }
        match channel {
            Channel::Output => return output,
            Channel::Screen | Channel::Elsewhere if !output.origins.is_empty() => {
                self.emit(id, Kind::Print(output.origins))
            }
            _ if output.value.is_empty() => {}
            Channel::File(path) => self.write_to(path, Writing::Append, output, id),
            Channel::Socket(host) => self.send(host, output, id),
            Channel::Screen | Channel::Elsewhere | Channel::Nowhere | Channel::Input(_) => {}
        }
        Text::default()
    }

    fn write_to(&mut self, path: &Location, how: Writing, text: Text, id: CommandId) {
        let kind = if path.path.starts_with("/dev/tty") || path.path.starts_with("/dev/pts/") {
            let terminal = Operation::new(Verb::Drive, Noun::Terminal).named(path.path.as_str());
            Kind::Operate(Operation { payload: vec![text], ..terminal })
        } else {
            Kind::Write { path: path.clone(), how, content: text.into() }
        };
        self.analyser.emit(id, true, kind);
    }

    fn send(&mut self, host: &Text, text: Text, id: CommandId) {
        let changes = !text.value.trim().is_empty();
        let body = changes.then_some(text).into_iter().collect();
        let request = Request { changes, body, ..Request::fetch(host.clone()) };
        self.analyser.emit(id, true, Kind::Network(request));
    }
}

fn socket_address(path: &str) -> Option<String> {
    let address = path.strip_prefix("/dev/tcp/").or_else(|| path.strip_prefix("/dev/udp/"))?;
    Some(address.replacen('/', ":", 1))
}
