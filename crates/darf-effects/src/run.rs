//! One program being run: what its description sees, and how it reports effects.

use crate::analyser::{Analyser, Context, Loaded};
use crate::{CommandId, Content, Kind, Location, Operation, Origin, Reading, Request, Site};
use crate::{Text, Unknown, Via, Writing, limits, native, programs, shell};

pub(crate) struct Run<'r, 'a> {
    pub analyser: &'r mut Analyser<'a>,
    pub id: CommandId,
    pub context: Context,
    /// What the program prints. It starts unknown, with the origins of its input, and gains those
    /// of all that it reads. A program that prints none of that data replaces it.
    pub output: Text,
}

impl<'r, 'a> Run<'r, 'a> {
    pub fn new(analyser: &'r mut Analyser<'a>, id: CommandId, context: Context) -> Self {
        let output = context.stdin.with_value(crate::ANY);
        Self { analyser, id, context, output }
    }

    /// Works out the program's effects, and returns what it prints.
    pub fn dispatch(mut self) -> Text {
        let words = self.analyser.analysis.command(self.id).map(|command| command.words.clone());
        let words = words.unwrap_or_default();
        let Some((program, args)) = words.split_first() else { return Text::default() };
        if fan_out(args, &self.context.stdin) > limits::WORK {
            self.analyser.exhaust(self.id, limits::too_much_work());
        } else if let Some(name) = shell::resolve_program(&mut self, program, args) {
            self.describe(&name, args);
        }
        self.output
    }

    /// Reports the effects of the installed program called `name`.
    pub fn describe(&mut self, name: &str, args: &[Text]) {
        if !self.describe_if_known(name, args) {
            self.unknown_program(name);
        }
    }

    /// The same, but it only says so if the program is not known.
    pub fn describe_if_known(&mut self, name: &str, args: &[Text]) -> bool {
        let describe = native::find(name);
        describe.map(|describe| describe(self, name, args)).is_some()
            || programs::describe(self, name, args)
    }

    pub fn is_local(&self) -> bool {
        self.context.site == Site::Local
    }

    /// The value that the call gives an exported variable.
    pub fn variable(&self, name: &str) -> Option<&Text> {
        self.context.variables.iter().rev().find(|(set, _)| set == name).map(|(_, value)| value)
    }

    pub fn locate(&self, word: &Text) -> Location {
        self.analyser.locate(word, &self.context)
    }

    /// Makes later paths and children relative to `folder`, as `-C` does.
    pub fn change_folder(&mut self, folder: &Text) {
        self.context.cwd = self.locate(folder);
    }

    /// The same, for a tool that also runs the code of the project that it finds there.
    pub fn work_in(&mut self, folder: &Text) {
        self.change_folder(folder);
        let folder = self.analyser.known_folder(&self.context.cwd);
        if let Some(command) = self.analyser.analysis.commands.get_mut(self.id) {
            command.cwd = folder;
        }
    }

    /// Reports that what the program starts gets the settings of these environments or files.
    pub fn load_settings(&mut self, places: Vec<Text>) {
        if !places.is_empty() {
            let loading = Operation::new(crate::Verb::Inspect, crate::Noun::Tool);
            self.operate(Operation { places, ..loading });
        }
    }

    /// What a file holds. This reports no effect.
    pub fn load(&self, path: &Location) -> Loaded {
        if shell::is_standard_input(path) {
            return Loaded::Text(self.context.stdin.clone());
        }
        self.analyser.load(path, &self.context.site)
    }

    /// What is on the disk at `path` once links are followed, if that can be known.
    pub fn entry(&self, path: &Location) -> Option<crate::Entry> {
        self.analyser.facts.target(path.exact().filter(|_| self.is_local())?).ok()
    }

    pub fn unknown_program(&mut self, name: &str) {
        self.unknown(Unknown::Program(format!("darf does not know the program `{name}`")));
    }

    /// Reports that an unresolved word may change what the program called `name` does.
    pub fn unknown_arguments(&mut self, name: &str) {
        let cause = format!("an argument of `{name}` is not known until it runs");
        self.unknown(Unknown::Program(cause));
    }

    /// A file's contents as unknown text with origins. This reports no effect.
    pub fn contents_of(&self, word: &Text) -> Text {
        Text { origins: self.analyser.origins_of(&self.locate(word)), ..Text::unknown() }
    }

    /// Prints some of the lines of the input. If each stands for any number of listed names, the
    /// same lines describe the output.
    pub fn pass_some_lines(&mut self) {
        let input = &self.context.stdin;
        if input.value.split_terminator(['\n', '\0']).all(|line| line.contains(crate::NAME)) {
            self.output = Text { glob: None, ..input.clone() };
        }
    }

    /// Prints an absolute path that is not known, which is at least no option.
    pub fn print_location(&mut self) {
        self.output.value = format!("{}\n", crate::model::SOME_PATH);
    }

    pub fn emit(&mut self, kind: Kind) {
        self.analyser.emit(self.id, false, kind);
    }

    pub fn unknown(&mut self, unknown: Unknown) {
        self.emit(Kind::Unknown(unknown));
    }

    pub fn operate(&mut self, operation: Operation) {
        if let Some(program) = self.log_reader(&operation) {
            self.output.absorb(&[Origin::Records(program)]);
        }
        self.emit(Kind::Operate(operation));
    }

    /// The program's name, if the operation fetches the logs of a hosted service.
    fn log_reader(&self, operation: &Operation) -> Option<String> {
        use crate::Noun::{App, Monitor, Resource, Workload};
        let command = self.analyser.analysis.command(self.id)?;
        let names_logs = |word: &Text| crate::listed("log logs logging tail stern", &word.value);
        let reads_logs = operation.verb == crate::Verb::Inspect
            && matches!(operation.noun, App | Monitor | Resource | Workload)
            && command.words.iter().any(names_logs);
        command.program().filter(|_| reads_logs).map(str::to_owned)
    }

    /// Reports that the option or setting called `switch` turns a safety check off.
    pub fn disarm(&mut self, switch: &str) {
        self.operate(Operation::new(crate::Verb::Disarm, crate::Noun::Guard).named(switch));
    }

    /// Reads a file, or the input for `-`, and returns its text as far as that is known.
    pub fn contents(&mut self, word: &Text) -> Text {
        if matches!(word.value.as_str(), "-" | "/dev/stdin") {
            return self.context.stdin.clone();
        }
        let contents = self.consume(word, Reading::Contents);
        // Each text is kept in an effect, so their number and size bound the memory used.
        if self.analyser.analysis.effects.len() > 256 {
            return contents;
        }
        match self.load(&self.locate(word)) {
            Loaded::Text(text) if text.value.len() <= 1 << 16 => contents.with_value(text.value),
            Loaded::Text(_) | Loaded::Binary | Loaded::Missing | Loaded::Unreadable(_) => contents,
        }
    }

    /// Reads a file without printing it, and returns its contents as unknown text with origins.
    pub fn consume(&mut self, word: &Text, how: Reading) -> Text {
        let path = self.locate(word);
        let mut contents = Text::unknown();
        if matches!(how, Reading::Contents | Reading::Tree { .. }) {
            contents.absorb(&self.analyser.origins_of(&path));
            if shell::is_standard_input(&path) {
                contents.absorb(&self.context.stdin.origins);
            }
        }
        self.emit(Kind::Read { path, how });
        contents
    }

    /// Reads a file, whose contents may reach the output.
    pub fn read(&mut self, word: &Text, how: Reading) {
        let contents = self.consume(word, how);
        self.output.absorb(&contents.origins);
    }

    pub fn write(&mut self, word: &Text, how: Writing, content: impl Into<Content>) {
        let path = self.locate(word);
        let path = match shell::is_stream(&path) {
            false => path,
            true if shell::is_output(&path) || self.analyser.piped(&path).is_some() => return,
            // Linux opens the file behind a descriptor anew, even one that was opened for reading.
            true => self.locate(&Text::unknown()),
        };
        self.emit(Kind::Write { path, how, content: content.into() });
    }

    pub fn delete(&mut self, word: &Text, recursive: bool) {
        let path = self.locate(word);
        self.emit(Kind::Delete { path, recursive, moved_to: None });
    }

    /// Makes a request, and returns the answer as unknown text with its origin.
    pub fn request(&mut self, request: Request) -> Text {
        let answer = Text::from_origin(Origin::Download(request.url.value.clone()));
        self.emit(Kind::Network(request));
        answer
    }

    /// The context for something that this program starts. Change its fields before using it.
    pub fn child(&self, via: Via) -> Context {
        Context {
            parent: Some(self.id),
            via,
            span: Some(self.analyser.analysis.span(self.id)),
            depth: self.context.depth + 1,
            ..self.context.clone()
        }
    }

    /// The context of a command that this one starts at `site`, which has its own folders and
    /// variables.
    pub fn child_at(&self, site: Site) -> Context {
        let cwd = Location { path: crate::ANY.into(), ..Location::default() };
        Context { site, cwd, variables: Vec::new(), ..self.child(Via::Wrapped) }
    }

    /// Starts another program, and returns what it prints.
    pub fn spawn(&mut self, words: Vec<Text>, context: Context) -> Text {
        let id = self.analyser.record(words, None, &context);
        self.analyser.execute(id, context)
    }

    /// Runs shell code in a new shell with the parameters `$0`, `$1` and so on, and returns what
    /// it prints.
    pub fn shell(&mut self, code: &Text, parameters: &[Text], context: Context) -> Text {
        shell::interpret(self.analyser, code, parameters, context)
    }

    /// Lists another command that does some of the same, for deny and ask rules to match. Rules
    /// prefer a respelling to the original, so the whole of this one is listed again too.
    pub fn amounts_to(&mut self, words: Vec<Text>) {
        let commands = self.analyser.analysis.commands.get(self.id..).unwrap_or_default();
        let is_respelled = commands
            .iter()
            .any(|command| command.parent == Some(self.id) && command.via == Via::Respelled);
        if let Some(own) = commands.first().filter(|_| !is_respelled) {
            self.respell(own.words.clone());
        }
        self.respell(words);
    }

    /// Lists this command again in its usual spelling, for deny and ask rules to match.
    pub fn respell(&mut self, words: Vec<Text>) {
        let context = self.child(Via::Respelled);
        self.analyser.record(words, None, &context);
    }
}

/// Roughly how much is copied if the input, the options and a script all go into the effect on
/// each operand, as in `sed -i SCRIPT FILE...`.
fn fan_out(args: &[Text], stdin: &Text) -> usize {
    let lengths = args.iter().map(|word| word.value.len());
    let after_option = args.iter().zip(lengths.clone().skip(1));
    let options = after_option.filter(|(word, _)| word.value.starts_with('-'));
    let options: usize = options.map(|(word, next)| word.value.len() + next).sum();
    (stdin.value.len() + options + lengths.max().unwrap_or_default()).saturating_mul(args.len())
}
