//! Matches the pattern of a `Bash` deny or ask rule against every command that a call may run.
//!
//! A command matches if its text does, as in the reference, or if it is the same program with the
//! pattern's options in any spelling and the pattern's operands in order.

use std::cell::OnceCell;
use std::path::Path;

use darf_effects::{ANY, Analysis, Command, CommandId, Kind, NAME, Scene, Text, Via, normalise};

use super::options::{Arguments, Operand};
use super::shell_pattern::{self, Joint, Simple};
use super::{Fit, wildcard};
use crate::listed;

/// Programs whose arguments are only data, so that a pattern for any program does not look in them.
const DATA_PROGRAMS: &str = "echo printf grep egrep fgrep rg ag ack";

/// Options whose value is prose.
const PROSE_OPTIONS: &str = "-m -am --message --title --body --notes --grep";

/// Programs that do the same to each operand, so that it does not matter which one matches.
const PER_OPERAND: &str =
    "rm rmdir unlink shred cat head tail less more touch chmod chown truncate";

/// The commands of a call, ready to be matched.
pub(crate) struct Commands<'a> {
    analysis: &'a Analysis,
    scene: &'a Scene,
    source: &'a str,
    spellings: Vec<Spelling<'a>>,
}

/// A command's words, or those from the script on where an interpreter is given one.
struct Spelling<'a> {
    id: CommandId,
    command: &'a Command,
    words: &'a [Text],
    /// Another command stands for this one without its global options.
    is_respelled: bool,
    arguments: OnceCell<Arguments<'a>>,
    text: OnceCell<String>,
}

impl<'a> Commands<'a> {
    /// `source` is the text that the commands' spans point into.
    pub fn new(analysis: &'a Analysis, scene: &'a Scene, source: &'a str) -> Self {
        let spelling = |id, command: &'a Command, words| {
            let (arguments, text) = (OnceCell::new(), OnceCell::new());
            Spelling { id, command, words, is_respelled: false, arguments, text }
        };
        let commands = analysis.commands.iter().enumerate();
        let mut spellings: Vec<_> =
            commands.map(|(id, command)| spelling(id, command, &command.words)).collect();
        for command in analysis.commands.iter().filter(|command| command.via == Via::Respelled) {
            if let Some(parent) = command.parent.and_then(|parent| spellings.get_mut(parent)) {
                parent.is_respelled = true;
            }
        }
        spellings.extend(analysis.effects.iter().filter_map(|effect| {
            let Kind::Execute { path } = &effect.kind else { return None };
            let command = analysis.command(effect.command)?;
            let is_script =
                |word: &Text| word.known().is_some_and(|word| file_name(word) == path.name());
            let start = command.words.iter().position(is_script).filter(|&start| start > 0)?;
            Some(spelling(effect.command, command, command.words.get(start..)?))
        }));
        Self { analysis, scene, source, spellings }
    }

    /// The command that fits `pattern` best, if any may.
    pub fn best(&self, pattern: &str) -> Option<(Fit, CommandId)> {
        if !self.may_concern(pattern) {
            return None;
        }
        let simples = shell_pattern::parse(pattern, &self.scene.home);
        let mut fits = Vec::new();
        for simple in &simples {
            let reached = self.reached(simple.joint, &fits);
            fits = vec![Fit::No; reached.len()];
            for spelling in &self.spellings {
                if let (Some(fit), Some(&reached)) =
                    (fits.get_mut(spelling.id), reached.get(spelling.id))
                    && reached != Fit::No
                {
                    let as_written = simples.len() == 1 && spelling.matches_as_written(pattern);
                    *fit = self.fit(simple, spelling).max(as_written.into()).min(reached).max(*fit);
                }
            }
        }
        let found = fits.into_iter().enumerate().map(|(id, fit)| (fit, id));
        found.rev().max_by_key(|&(fit, _)| fit).filter(|&(fit, _)| fit != Fit::No)
    }

    /// Most rules start with a program that the call does not run, and need not be taken apart.
    fn may_concern(&self, pattern: &str) -> bool {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
        let first = pattern.split([' ', ':']).next().unwrap_or_default();
        let mut programs = self.spellings.iter().filter_map(|spelling| spelling.words.first());
        first.is_empty()
            || !first.chars().all(is_plain)
            || programs.any(|program| {
                let name = file_name(&program.value);
                let start = name.get(..first.len());
                name.contains([ANY, NAME])
                    || start.is_some_and(|start| start.eq_ignore_ascii_case(first))
            })
    }

    /// For each command, how surely `joint` joins it to one that fitted the pattern so far.
    fn reached(&self, joint: Joint, fits: &[Fit]) -> Vec<Fit> {
        let commands = &self.analysis.commands;
        match joint {
            Joint::Start => vec![Fit::Yes; commands.len()],
            Joint::Pipe => {
                // A wrapper passes on what its child prints, and a filter what it is given.
                let mut prints = fits.to_vec();
                for (id, command) in commands.iter().enumerate().rev() {
                    let fit = prints.get(id).copied().unwrap_or_default();
                    if let Some(parent) = command.parent.and_then(|parent| prints.get_mut(parent)) {
                        *parent = fit.max(*parent);
                    }
                }
                commands.iter().fold(Vec::new(), |mut fed, command| {
                    let of =
                        |all: &[Fit]| command.piped_from.and_then(|from| all.get(from).copied());
                    fed.push(of(&prints).max(of(&fed)).unwrap_or_default());
                    fed
                })
            }
            Joint::List(operator) => {
                let mut earlier = Fit::No;
                let follows = |(command, fit): (&Command, &Fit)| {
                    let reached = earlier.min(self.follows(command, operator).into());
                    earlier = earlier.max(*fit);
                    reached
                };
                commands.iter().zip(fits).map(follows).collect()
            }
        }
    }

    /// Whether `operator` stands before the command. Inside a script that cannot be told.
    fn follows(&self, command: &Command, operator: &str) -> bool {
        let before = self.source.get(..command.span.start).unwrap_or_default();
        command.parent.is_some()
            || before.trim_end().ends_with(operator)
            || (operator == ";" && before.trim_end_matches([' ', '\t']).ends_with('\n'))
    }

    fn fit(&self, simple: &Simple, spelling: &Spelling<'_>) -> Fit {
        let assignments =
            simple.assignments.iter().map(|pattern| {
                let variables = spelling.command.variables.iter();
                best(variables.map(|(name, value)| {
                    wildcard::fit(pattern, &format!("{name}={}", value.value))
                }))
            });
        let redirects = simple.redirects.iter().map(|file| self.redirect_fit(file, spelling.id));
        match self.words_fit(&simple.words, spelling) {
            Fit::No => Fit::No,
            words => assignments.chain(redirects).fold(words, Fit::min),
        }
    }

    fn redirect_fit(&self, file: &str, id: CommandId) -> Fit {
        let pattern =
            if file.starts_with(['/', '*']) { file.to_owned() } else { format!("*/{file}") };
        let effects =
            self.analysis.effects.iter().filter(|effect| effect.redirect && effect.command == id);
        best(effects.filter_map(|effect| match &effect.kind {
            Kind::Write { path, .. } | Kind::Read { path, .. } => {
                Some(wildcard::fit(&pattern, &path.path))
            }
            Kind::Network(_) => Some(file.starts_with("/dev/tcp/").into()),
            _ => None,
        }))
    }

    fn words_fit(&self, pattern: &[String], spelling: &Spelling<'_>) -> Fit {
        let Some((wanted, wanted_arguments)) = pattern.split_first() else { return Fit::Yes };
        let Some(program) = spelling.words.first() else { return Fit::No };
        let joined = pattern.join(" ");
        if wanted.starts_with('*') {
            return spelling.fit_anywhere(&joined);
        }
        let program_fit = self.program_fit(wanted, program, spelling.command);
        let rest = joined.get(wanted.len()..).unwrap_or_default();
        let text = spelling.argument_text();
        let whole = || format!("{}{text}", file_name(&program.value));
        if wanted.contains('*') && wildcard::matches_command(&joined, &whole()) {
            Fit::Yes
        } else if program_fit == Fit::No || wildcard::matches_command(rest, text) {
            program_fit
        } else if program.splits {
            Fit::Maybe
        } else if spelling.is_respelled {
            Fit::No
        } else {
            program_fit.min(spelling.arguments_fit(wanted, wanted_arguments))
        }
    }

    fn program_fit(&self, wanted: &str, program: &Text, command: &Command) -> Fit {
        let name = file_name(&program.value);
        if !wanted.contains('/') {
            return wildcard::fit(wanted, name).max(wanted.eq_ignore_ascii_case(name).into());
        }
        let located =
            |folder: &Path, word: &str| normalise(&folder.join(word)).display().to_string();
        let found = match (program.value.contains('/'), &command.cwd) {
            (false, _) if wanted.starts_with('/') && wanted.contains("bin/") => {
                return wildcard::fit(file_name(wanted), name)
                    .min((file_name(wanted) != "*").into());
            }
            (_, Some(cwd)) if !program.value.starts_with(ANY) => located(cwd, &program.value),
            _ => format!("{ANY}/{name}"),
        };
        let same_file = wildcard::fit(&located(&self.scene.project, wanted), &found);
        wildcard::fit(wanted, &program.value).max(same_file)
    }
}

impl<'a> Spelling<'a> {
    fn program(&self) -> &'a str {
        self.words.first().map_or("", |program| file_name(&program.value))
    }

    /// The arguments, each after a space.
    fn argument_text(&self) -> &str {
        self.text
            .get_or_init(|| self.words.iter().skip(1).flat_map(|word| [" ", &word.value]).collect())
    }

    fn is_data(&self, index: usize) -> bool {
        let previous = index.checked_sub(1).and_then(|index| self.words.get(index));
        previous.is_some_and(|previous| {
            listed(DATA_PROGRAMS, self.program())
                || (listed("git gh glab", self.program()) && listed(PROSE_OPTIONS, &previous.value))
        })
    }

    /// The source text still shows what expansion removed, such as a variable's name or a glob.
    fn matches_as_written(&self, pattern: &str) -> bool {
        let holds_data = || (0..self.words.len()).any(|index| self.is_data(index));
        self.command
            .written
            .as_deref()
            .is_some_and(|written| wildcard::matches_command(pattern, written))
            && (!pattern.starts_with('*') || !pattern.contains(' ') || !holds_data())
    }

    /// For a pattern that starts with a wildcard. Data is one opaque word to it, and names from
    /// the disk are not taken to spell a command.
    fn fit_anywhere(&self, pattern: &str) -> Fit {
        let word = |(index, word): (usize, &Text)| match self.is_data(index) {
            true => word.value.replace([' ', ANY, NAME], "_"),
            false => word.value.replace(NAME, "_"),
        };
        let text = self.words.iter().enumerate().map(word).collect::<Vec<_>>().join(" ");
        wildcard::fit(pattern, &text).max(wildcard::matches_command(pattern, &text).into())
    }

    fn arguments_fit(&self, wanted_program: &str, pattern: &[String]) -> Fit {
        let program = self.program();
        let found = self.arguments.get_or_init(|| {
            Arguments::of_command(program, self.words.get(1..).unwrap_or_default())
        });
        let wanted = Arguments::of_pattern(file_name(wanted_program), pattern);
        let is_open = pattern.last().map_or(wanted_program, String::as_str).ends_with('*');
        // `npm run build` is not `npm run build --prod`, but `rm -rf /` is `rm -rfv /`.
        if !is_open && wanted.options.is_empty() && found.has_late_option {
            return Fit::No;
        }
        let missing = if found.hides_options { Fit::Maybe } else { Fit::No };
        let options = wanted.options.iter().map(|option| Fit::from(found.has(option)).max(missing));
        let mut operands: Vec<_> = wanted.operands.iter().map(|operand| operand.text).collect();
        operands.extend(is_open.then_some("*"));
        let any_order = listed(PER_OPERAND, program) && !wanted.operands.is_empty();
        options.fold(operands_fit(&operands, &found.operands, any_order), Fit::min)
    }
}

/// Matches operands in order. `*` takes any number of them, and one that may be an option's value
/// can be passed over, as all can if `passes_any`.
fn operands_fit(wanted: &[&str], found: &[Operand<'_>], passes_any: bool) -> Fit {
    // `reached[n]` is how surely the operands so far match the first `n` patterns.
    let mut reached = vec![Fit::No; wanted.len() + 1];
    let mut carried = Fit::Yes;
    for (slot, pattern) in reached.iter_mut().zip(wanted.iter().chain([&""])) {
        *slot = carried;
        carried = carried.min((*pattern == "*").into());
    }
    for (index, operand) in found.iter().enumerate() {
        let vanishes = operand.splits && operand.text.chars().all(|c| c == ANY);
        let passed = Fit::from(passes_any || operand.after_option).max(maybe(vanishes));
        let spreads = maybe(operand.splits && operand.text.contains(ANY));
        // In `kubectl -n "$NS" get`, the unknown word is no subcommand.
        let is_value = index == 0 && found.len() > 1 && operand.after_option && !passes_any;
        let mut carried = Fit::No;
        for (slot, pattern) in reached.iter_mut().zip(wanted.iter().chain([&""])) {
            let before = *slot;
            if *pattern == "*" {
                *slot = before.max(carried);
                carried = *slot;
            } else {
                *slot = before.min(passed).max(carried);
                let fit = Some(operand_fit(pattern, operand.text))
                    .filter(|fit| *fit == Fit::Yes || !is_value);
                carried = before.min(fit.unwrap_or_default()).max(before.max(*slot).min(spreads));
            }
        }
    }
    reached.last().copied().unwrap_or_default()
}

/// `./build` and `build/` are `build`.
fn operand_fit(pattern: &str, operand: &str) -> Fit {
    fn tidy(word: &str) -> &str {
        let word =
            word.strip_prefix("./").filter(|rest| !matches!(*rest, "" | "*")).unwrap_or(word);
        word.strip_suffix('/').filter(|rest| !rest.is_empty()).unwrap_or(word)
    }
    // A name from the disk is relative, whatever else it is.
    if operand.starts_with(NAME) && pattern.starts_with('/') {
        return Fit::No;
    }
    wildcard::fit(pattern, operand).max(wildcard::fit(tidy(pattern), tidy(operand)))
}

fn maybe(possible: bool) -> Fit {
    Fit::from(possible).min(Fit::Maybe)
}

fn best(fits: impl Iterator<Item = Fit>) -> Fit {
    fits.max().unwrap_or_default()
}

fn file_name(word: &str) -> &str {
    word.rsplit('/').next().unwrap_or(word)
}
