//! Programs whose job is to run another.

use std::collections::BTreeSet;

use super::xargs::split_quoted;
use crate::analyser::Context;
use crate::native::Describe;
use crate::native::arguments::{Arguments, Syntax};
use crate::run::Run;
use crate::{ANY, Noun, Operation, Origin, Text, Unknown, Verb, Via, Writing, listed};

/// One wrapper a line: its names; how it runs its command; how many operands come before that; its
/// options with a value; its options without one. The last column ties options to a role.
const WRAPPERS: &str = include_str!("wrappers.txt");

struct Wrapper {
    /// `transparent`, `wrapped`, `privileged`, or `joined` if the words are shell code.
    manner: &'static str,
    leading: usize,
    valued: &'static str,
    flags: &'static str,
    roles: &'static str,
}

impl Wrapper {
    fn named(name: &str) -> Option<Self> {
        // Most programs are not in the table, which a search shows sooner than its rows do.
        let occurs = |before| WRAPPERS.contains(&[before, name, " "].concat());
        let rows = (occurs("\n") || occurs(" ")).then(|| WRAPPERS.lines())?;
        let is_named =
            |row: &&str| row.split_once('|').is_some_and(|(names, _)| listed(names, name));
        let row = rows.filter(|row| !row.starts_with('#')).find(is_named)?;
        let mut columns = row.split('|').skip(1).map(str::trim);
        let mut next = || columns.next().unwrap_or_default();
        let (manner, leading) = (next(), next().parse().ok()?);
        Some(Self { manner, leading, valued: next(), flags: next(), roles: next() })
    }

    /// The options that have `role`, separated by spaces.
    fn options(&self, role: &str) -> &'static str {
        let mut roles = self.roles.split(';').filter_map(|entry| entry.trim().split_once(": "));
        roles.find(|(name, _)| *name == role).map_or("", |(_, options)| options)
    }

    fn parse(&self, args: &[Text]) -> Arguments {
        let syntax = Syntax { abbreviated: self.flags, ..Syntax::valued(self.valued) };
        let is_permuted = !self.options("anywhere").is_empty();
        let mut parsed = syntax.parse_until(args, if is_permuted { usize::MAX } else { 1 });
        // `flock FILE -c CODE` and `chroot ROOT -- COMMAND` go on after their first operand.
        if self.leading == 1 && !is_permuted && parsed.operand(1).starts_with('-') {
            let rest = syntax.parse_until(&parsed.operands.split_off(1), 1);
            parsed.options.extend(rest.options);
            parsed.operands.extend(rest.operands);
        }
        parsed
    }

    fn knows(&self, option: &str) -> bool {
        [self.valued, self.flags].iter().any(|options| listed(options, option))
            || option.chars().all(|c| c == '-' || c.is_ascii_digit())
    }

    /// An option that is not listed may take a value, which would be mistaken for the command.
    fn may_misread(&self, parsed: &Arguments) -> bool {
        let hides_words = |word: &Text| word.splits && word.value.contains(ANY);
        let values = parsed.options.iter().filter_map(|(_, value)| value.as_ref());
        parsed.options.iter().any(|(name, value)| value.is_none() && !self.knows(name))
            || values.chain(parsed.operands.iter().take(self.leading)).any(hides_words)
    }
}

pub(super) fn find(name: &str) -> Option<Describe> {
    match name {
        "rtk" => Some(rtk),
        _ => Wrapper::named(name).map(|_| describe as Describe),
    }
}

fn describe(run: &mut Run<'_, '_>, name: &str, args: &[Text]) {
    let Some(wrapper) = Wrapper::named(name) else { return };
    let parsed = wrapper.parse(args);
    if parsed.has("--help --version") || parsed.has(wrapper.options("informs")) {
        return;
    }
    let mut context = prepare(run, name, &wrapper, &parsed);
    let mut words = command_words(&wrapper, &parsed);
    if !wrapper.options("assigns").is_empty() {
        take_assignments(&mut words, &mut context);
    }
    launch(run, name, &wrapper, &parsed, words, context);
    let printed = run.output.clone();
    for file in parsed.values(wrapper.options("write")) {
        match file.value.strip_prefix(['|', '!']) {
            Some(code) => _ = run.shell(&file.with_value(code), &[], run.child(Via::Wrapped)),
            None => run.write(file, Writing::Replace, printed.with_value(ANY)),
        }
    }
}

/// Reports what the wrapper does by itself, and returns the context of its command.
fn prepare(
    run: &mut Run<'_, '_>,
    name: &str,
    wrapper: &Wrapper,
    parsed: &Arguments,
) -> Box<Context> {
    if wrapper.may_misread(parsed) {
        run.unknown(Unknown::Commands(format!("darf cannot tell which command `{name}` runs")));
    } else if let Some((option, _)) = parsed.options.iter().find(|(it, _)| !wrapper.knows(it)) {
        run.unknown(Unknown::Program(format!("darf does not know `{name} {option}`")));
    }
    if wrapper.manner == "privileged" {
        run.operate(Operation::new(Verb::Enter, Noun::System));
    }
    if parsed.has(wrapper.options("process")) {
        run.operate(Operation::new(Verb::Change, Noun::Process));
    }
    if let Some(first) = parsed.operands.first() {
        match wrapper.options("first") {
            "lock" if first.value.parse::<u32>().is_err() => {
                run.write(first, Writing::Create, Text::default())
            }
            "log" => run.write(first, Writing::Replace, Text::unknown()),
            _ => {}
        }
    }
    let via = if wrapper.manner == "transparent" { Via::Transparent } else { Via::Wrapped };
    let mut context = Box::new(run.child(via));
    if let Some(folder) = parsed.value(wrapper.options("folder")) {
        context.cwd = run.locate(folder);
    }
    if wrapper.options("first") == "root" || parsed.has(wrapper.options("login")) {
        context.cwd = run.locate(&Text::unknown());
    }
    if parsed.has(wrapper.options("clear")) {
        context.variables.clear();
    }
    let unset = parsed.values(wrapper.options("unset")).map(|name| &name.value);
    remove_variables(&mut context, unset.collect());
    context
}

fn command_words(wrapper: &Wrapper, parsed: &Arguments) -> Vec<Text> {
    let mut words = Vec::new();
    for line in parsed.values(wrapper.options("split")) {
        let is_plain =
            !line.value.contains(['$', '\\']) && !line.value.trim_start().starts_with('-');
        words.extend(if is_plain { split_quoted(line) } else { vec![line.with_value(ANY)] });
    }
    let skips = usize::from(parsed.operand(0) == "-");
    let has_leading = !parsed.has(wrapper.options("no-leading"));
    words.extend_from_slice(
        parsed.operands_from(skips + wrapper.leading * usize::from(has_leading)),
    );
    words
}

/// Moves the leading `NAME=value` words into the context.
fn take_assignments(words: &mut Vec<Text>, context: &mut Context) {
    let setting = |word: &Text| {
        let (name, value) = word.value.split_once('=').filter(|(name, _)| !name.contains(ANY))?;
        Some((name.to_owned(), word.with_value(value)))
    };
    // `env $(cat .env) ...` is taken at its word.
    let is_loaded = |word: &Text| {
        let is_settings =
            |it: &Origin| matches!(it, Origin::File(path) if super::setup::holds_settings(path));
        word.value.starts_with(ANY)
            && !word.origins.is_empty()
            && word.origins.iter().all(is_settings)
    };
    let count = words.iter().take_while(|word| setting(word).is_some() || is_loaded(word)).count();
    let settings: Vec<_> = words.drain(..count).filter_map(|word| setting(&word)).collect();
    remove_variables(context, settings.iter().map(|(name, _)| name).collect());
    context.variables.extend(settings);
}

fn remove_variables(context: &mut Context, names: BTreeSet<&String>) {
    context.variables.retain(|(name, _)| !names.contains(name));
}

fn launch(
    run: &mut Run<'_, '_>,
    name: &str,
    wrapper: &Wrapper,
    parsed: &Arguments,
    mut words: Vec<Text>,
    context: Box<Context>,
) {
    let is_joined = wrapper.manner == "joined" && !parsed.has(wrapper.options("direct"));
    let in_shell = parsed.has(wrapper.options("shell"));
    let lacks_command = words.first().is_none_or(|word| word.value.starts_with('-'));
    if let Some(code) = parsed.value(wrapper.options("code")) {
        let shell = run.variable("SHELL").cloned().unwrap_or_else(|| "sh".into());
        words.splice(..0, [shell, "-c".into(), code.clone()]);
    } else if is_joined && !words.is_empty() {
        words = vec!["sh".into(), "-c".into(), Text::join(&words)];
    } else if parsed.has(wrapper.options("edit")) {
        return words.iter().for_each(|file| run.write(file, Writing::Edit, Text::unknown()));
    } else if lacks_command && (in_shell || wrapper.options("default") == "shell") {
        words.insert(0, "sh".into());
    } else if in_shell {
        // `sudo` escapes all but `$` for the shell.
        for word in words.iter_mut().filter(|word| word.value.contains('$')) {
            *word = Text { splits: true, ..word.with_value(ANY) };
        }
    }
    run.output = match words.is_empty() {
        true if listed("env genv", name) => Text::from_origin(Origin::Environment),
        true => Text::unknown(),
        false => run.spawn(words, *context),
    };
}

/// `rtk` runs the named tool and shortens its output, and has its own names for a few.
fn rtk(run: &mut Run<'_, '_>, _: &str, args: &[Text]) {
    let parsed = Syntax { ordered: true, ..Syntax::default() }.parse(args);
    let (context, rest) = (run.child(Via::Wrapped), parsed.operands_from(1));
    let words = match parsed.operand(0) {
        "" | "gain" | "discover" | "session" | "help" | "deps" | "rewrite" => return,
        "init" | "config" | "trust" | "untrust" | "hook" => {
            return run.operate(Operation::new(Verb::Change, Noun::Agent).named("rtk"));
        }
        "err" | "test" | "summary" | "run" => {
            let code = Text::join(rest.strip_prefix(&["-c".into()]).unwrap_or(rest));
            vec!["sh".into(), "-c".into(), code]
        }
        "proxy" => rest.to_vec(),
        "read" | "smart" | "json" | "log" => {
            let files =
                Syntax::valued("-l --level -m --max-lines --tail-lines -d --depth").parse(rest);
            [vec!["cat".into()], files.operands].concat()
        }
        "lint" => [&["eslint".into()], rest].concat(),
        _ => parsed.operands.clone(),
    };
    run.output = super::interpreter::blurred(run.spawn(words, context));
}
