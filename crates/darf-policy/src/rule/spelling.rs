//! One command as a deny or ask rule sees it.

use std::cell::OnceCell;

use darf_effects::{ANY, Analysis, Command, CommandId, Kind, NAME, Text, Via};

use super::options::{Arguments, Operand};
use super::{Fit, wildcard};
use crate::listed;

/// Programs whose arguments are only data, so that a pattern for any program does not look in them.
const DATA_PROGRAMS: &str = "echo printf grep egrep fgrep rg ag ack";

/// Options whose value is prose.
const PROSE_OPTIONS: &str = "-m -am --message --title --body --notes --grep";

/// Programs that do the same to each operand, so that it does not matter which one matches.
const PER_OPERAND: &str =
    "rm rmdir unlink shred cat head tail less more touch chmod chown truncate";

/// A command's words, or those from the script on where an interpreter is given one.
pub(super) struct Spelling<'a> {
    pub id: CommandId,
    pub command: &'a Command,
    pub words: &'a [Text],
    /// Another command stands for this one without its global options.
    pub is_respelled: bool,
    redirects: Vec<&'a Kind>,
    arguments: OnceCell<Arguments<'a>>,
    text: OnceCell<String>,
}

impl<'a> Spelling<'a> {
    /// One for each command, in order, and then one for each script that an interpreter is given.
    pub fn all(analysis: &'a Analysis) -> Vec<Self> {
        let commands = analysis.commands.iter().enumerate();
        let mut all: Vec<_> =
            commands.map(|(id, command)| Self::new(id, command, &command.words)).collect();
        for command in analysis.commands.iter().filter(|command| command.via == Via::Respelled) {
            if let Some(parent) = command.parent.and_then(|parent| all.get_mut(parent)) {
                parent.is_respelled = true;
            }
        }
        for effect in analysis.effects.iter().filter(|effect| effect.redirect) {
            if let Some(spelling) = all.get_mut(effect.command) {
                spelling.redirects.push(&effect.kind);
            }
        }
        all.extend(analysis.effects.iter().filter_map(|effect| {
            let Kind::Execute { path } = &effect.kind else { return None };
            let command = analysis.command(effect.command)?;
            let is_script =
                |word: &Text| word.known().is_some_and(|word| file_name(word) == path.name());
            let start = command.words.iter().position(is_script).filter(|&start| start > 0)?;
            Some(Self::new(effect.command, command, command.words.get(start..)?))
        }));
        all
    }

    fn new(id: CommandId, command: &'a Command, words: &'a [Text]) -> Self {
        let (redirects, arguments, text) = Default::default();
        Self { id, command, words, is_respelled: false, redirects, arguments, text }
    }

    /// How surely the command is redirected to or from `file`.
    pub fn redirect_fit(&self, file: &str) -> Fit {
        let pattern =
            if file.starts_with(['/', '*']) { file.to_owned() } else { format!("*/{file}") };
        Fit::best(self.redirects.iter().map(|kind| match kind {
            Kind::Write { path, .. } | Kind::Read { path, .. } => {
                wildcard::fit(&pattern, &path.path)
            }
            Kind::Network(_) => file.starts_with("/dev/tcp/").into(),
            _ => Fit::No,
        }))
    }

    fn program(&self) -> &'a str {
        self.words.first().map_or("", |program| file_name(&program.value))
    }

    /// The arguments, each after a space.
    pub fn argument_text(&self) -> &str {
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
    pub fn matches_as_written(&self, pattern: &str) -> bool {
        let holds_data = || (0..self.words.len()).any(|index| self.is_data(index));
        self.command
            .written
            .as_deref()
            .is_some_and(|written| wildcard::matches_command(pattern, written))
            && (!pattern.starts_with('*') || !pattern.contains(' ') || !holds_data())
    }

    /// For a pattern that starts with a wildcard. Data is one opaque word to it, and names from
    /// the disk are not taken to spell a command.
    pub fn fit_anywhere(&self, pattern: &str) -> Fit {
        let word = |(index, word): (usize, &Text)| match self.is_data(index) {
            true => word.value.replace([' ', ANY, NAME], "_"),
            false => word.value.replace(NAME, "_"),
        };
        let text = self.words.iter().enumerate().map(word).collect::<Vec<_>>().join(" ");
        wildcard::fit(pattern, &text).max(wildcard::matches_command(pattern, &text).into())
    }

    pub fn arguments_fit(&self, wanted_program: &str, pattern: &[String]) -> Fit {
        let program = self.program();
        let found = self.arguments.get_or_init(|| {
            Arguments::of_command(program, self.words.get(1..).unwrap_or_default())
        });
        let wanted = found.of_pattern(pattern);
        let is_open = pattern.last().map_or(wanted_program, String::as_str).ends_with('*');
        // `npm run build` is not `npm run build --prod`, but `rm -rf /` is `rm -rfv /`.
        if !is_open && wanted.options.is_empty() && found.has_late_option {
            return Fit::No;
        }

        let options = wanted.options.iter().map(|option| found.has(option));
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
        let passed = Fit::from(passes_any || operand.after_option).max(Fit::possible(vanishes));
        let spreads = Fit::possible(operand.splits && operand.text.contains(ANY));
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

pub(super) fn file_name(word: &str) -> &str {
    word.rsplit('/').next().unwrap_or(word)
}
