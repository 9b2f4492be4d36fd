//! Finds the entry that a command line matches, and gives each word its role.

use super::pattern::{self, Match};
use super::schema::{Deed, Entry, Flag, Program, Role, Slot};
use crate::Text;
use crate::native::arguments::{Arguments, Syntax};

/// A command line, read as one entry of a program.
pub(super) struct Invocation<'p> {
    program: &'p Program<'p>,
    entry: &'p Entry<'p>,
    arguments: Arguments,
    /// How many operands are command words.
    words: usize,
    pub deeds: Vec<Deed>,
    slots: Vec<Slot<'p>>,
}

/// What a command line turned out to be.
#[derive(Default)]
pub(super) struct Selection<'p> {
    pub invocation: Option<Invocation<'p>>,
    /// An unresolved word may select a more specific entry.
    pub in_doubt: bool,
}

pub(super) fn select<'p>(program: &'p Program<'p>, args: &[Text]) -> Selection<'p> {
    let mut in_doubt = false;
    // An entry whose verb may come anywhere could take an unresolved name for that verb.
    let mut may_be_verb = false;
    for entry in program.entries.iter().rev().filter(|entry| is_candidate(entry, args)) {
        match Invocation::read(program, entry, args) {
            (Match::Yes, invocation) => {
                in_doubt |= may_be_verb && !invocation.only_describes();
                in_doubt |= invocation.may_be_misread();
                return Selection { invocation: Some(invocation), in_doubt };
            }
            (Match::Maybe, invocation)
                if entry.pattern.contains("**") && !entry.pattern.contains(" -") =>
            {
                may_be_verb |= !invocation.is_routine();
            }
            (Match::Maybe, invocation) => in_doubt |= !invocation.is_routine(),
            (Match::No, _) => {}
        }
    }
    Selection { invocation: None, in_doubt: in_doubt || may_be_verb }
}

/// A quick test that spares most entries the parsing of the command line.
fn is_candidate(entry: &Entry<'_>, args: &[Text]) -> bool {
    let appears = |word| args.iter().any(|arg| pattern::word(word, arg) != Match::No);
    pattern::words(entry.pattern).all(|word| matches!(word, "**" | "$") || appears(word))
}

/// Whether the call only asks for help or for the version.
pub(super) fn asks_for_help(
    program: &Program<'_>,
    invocation: Option<&Invocation<'_>>,
    args: &[Text],
) -> bool {
    let has_commands = program.entries.iter().any(is_named);
    let Some(words) = args.iter().map(Text::known).collect::<Option<Vec<_>>>() else {
        return false;
    };
    // A path is a script or a package, which is given the option and not explained by it.
    let is_command_word = |word: &&str| {
        word.starts_with(char::is_alphanumeric)
            && word.chars().all(|c| c.is_alphanumeric() || "-_:".contains(c))
    };
    match words.as_slice() {
        ["--help" | "--version"] => true,
        ["-help" | "-version"] => program.whole_words,
        [before @ .., "--help"] => {
            has_commands
                && before.iter().all(is_command_word)
                && invocation.is_none_or(|call| !call.passes_on())
        }
        // Where an entry takes any word, these may be a task, a file or a prompt.
        ["-h" | "-v" | "-V" | "version"]
        | ["help", ..]
        | ["version", "--short" | "--client" | "--json"] => has_commands && invocation.is_none(),
        _ => false,
    }
}

/// Whether an entry starts with a command word.
fn is_named(entry: &Entry<'_>) -> bool {
    pattern::words(entry.pattern).next().is_some_and(|word| word.starts_with(char::is_alphabetic))
}

/// Whether an option is switched on: `--force`, but not `--force=false`.
pub(super) fn is_on(value: Option<&Text>) -> bool {
    let is_off = |off: &str| value.is_some_and(|value| value.value.eq_ignore_ascii_case(off));
    !["false", "f", "none", "no", "off", "0"].into_iter().any(is_off)
}

impl<'p> Invocation<'p> {
    fn read(program: &'p Program<'p>, entry: &'p Entry<'p>, args: &[Text]) -> (Match, Self) {
        // Both were checked when the description was loaded.
        let deeds = entry.deeds().unwrap_or_else(|_| vec![Deed::Unknown]);
        let slots = entry.slots().unwrap_or_default();
        let mut call =
            Self { program, entry, arguments: Arguments::default(), words: 0, deeds, slots };
        call.arguments = call.parse(args, usize::MAX);
        let words: Vec<_> = pattern::words(entry.pattern).collect();
        let (mut found, taken) = pattern::leading(&words, &call.arguments.operands);
        let taken = taken.saturating_sub(pattern::kept(entry.pattern));
        call.words = taken;
        match call.slots.last().map(|slot| slot.role) {
            Some(Role::Task | Role::OwnTask) => call.keep_task_options(args),
            Some(role) if role.takes_the_rest() => {
                call.arguments = call.parse(args, taken + call.slots.len());
            }
            _ => {}
        }
        for (names, values) in pattern::options(entry.pattern) {
            found = found.min(call.has_option(names, values));
        }
        (found, call)
    }

    /// The entry's options, then the program's.
    fn flags(&self) -> impl Iterator<Item = &'p Flag<'p>> + use<'p> {
        self.entry.options.iter().chain(&self.program.options)
    }

    fn is_spelling(&self, spelling: &str, name: &str) -> bool {
        let spelling = spelling.trim_end_matches(['=', '?']);
        spelling == name
            || (self.program.whole_words
                && spelling.trim_start_matches('-') == name.trim_start_matches('-'))
    }

    fn spells(&self, flag: &Flag<'_>, name: &str) -> bool {
        flag.spellings.split_ascii_whitespace().any(|spelling| self.is_spelling(spelling, name))
    }

    fn flag(&self, name: &str) -> Option<&'p Flag<'p>> {
        self.flags().find(|flag| self.spells(flag, name))
    }

    fn takes_value(&self, name: &str) -> bool {
        let mut spellings =
            self.flag(name).into_iter().flat_map(|flag| flag.spellings.split_ascii_whitespace());
        spellings.any(|spelling| spelling.ends_with('=') && self.is_spelling(spelling, name))
    }

    /// Splits `args`, with options ending after `limit` operands.
    fn parse(&self, args: &[Text], limit: usize) -> Arguments {
        let (mut valued, mut attached) = (String::new(), String::new());
        let mut abbreviated = String::from(if self.program.abbreviates { "--help " } else { "" });
        for (position, flag) in self.flags().enumerate() {
            for spelling in flag.spellings.split_ascii_whitespace() {
                let name = spelling.trim_end_matches(['=', '?']);
                let mut stronger = self.entry.options.iter().take(position);
                let list = match spelling.chars().last() {
                    _ if stronger.any(|flag| self.spells(flag, name)) => continue,
                    Some('=') => &mut valued,
                    Some('?') => &mut attached,
                    _ if self.program.abbreviates => &mut abbreviated,
                    _ => continue,
                };
                match self.program.whole_words {
                    true => list.extend([
                        "-",
                        name.trim_start_matches('-'),
                        " --",
                        name.trim_start_matches('-'),
                        " ",
                    ]),
                    false => list.extend([name, " "]),
                }
            }
        }
        let (valued, attached, abbreviated) = (&*valued, &*attached, &*abbreviated);
        let whole_words = self.program.whole_words;
        let syntax = Syntax { valued, attached, abbreviated, whole_words, ..Syntax::default() };
        let mut arguments = syntax.parse_until(args, limit);
        // Many programs read `-o=yaml` as `-o yaml`.
        for value in arguments.options.iter_mut().filter_map(|(_, value)| value.as_mut()) {
            if value.value.starts_with('=') {
                value.value.remove(0);
            }
        }
        arguments
    }

    /// Leaves a task the words after its name, but for options that the program itself lists.
    fn keep_task_options(&mut self, args: &[Text]) {
        let named = self.slots.last().is_some_and(|slot| slot.role == Role::Task);
        let count = self.words + self.slots.len() - usize::from(!named);
        let mut operands = self.parse(args, count).operands;
        let mut rest = operands.split_off(count.min(operands.len())).into_iter();
        while let Some(word) = rest.next().filter(|word| word.value != "--") {
            let name = word.value.split('=').next().filter(|name| name.starts_with('-'));
            match name.and_then(|name| self.flag(name)) {
                None => operands.push(word),
                Some(flag) if flag.spellings.contains(&format!("{}=", word.value)) => {
                    rest.next();
                }
                Some(_) => {}
            }
        }
        operands.extend(rest);
        self.arguments.operands = operands;
    }

    fn has_option(&self, names: &str, values: Option<&str>) -> Match {
        let is_wanted = |given: &str| {
            let flag = self.flag(given);
            names.split('|').any(|name| {
                self.is_spelling(name, given)
                    || pattern::fits(name, given)
                    || flag.is_some_and(|flag| self.are_aliases(flag, name))
            })
        };
        let given = self.arguments.options.iter().filter(|(name, _)| is_wanted(name));
        let matches = given.map(|(name, value)| match (values, value) {
            (Some(values), Some(value)) => pattern::word(values, value),
            (Some(_), None) => Match::No,
            (None, value) if is_on(value.as_ref()) || self.takes_value(name) => Match::Yes,
            (None, Some(value)) if value.value.eq_ignore_ascii_case("false") => Match::No,
            // `0` or `off` may switch the option off, or be the value that it sets.
            (None, _) => Match::Maybe,
        });
        let unseen = if self.arguments.may_hide_option { Match::Maybe } else { Match::No };
        matches.fold(unseen, Match::max)
    }

    /// A key of one short and one long spelling is one option. Any other key may be a list of
    /// different options that share a role.
    fn are_aliases(&self, flag: &Flag<'_>, name: &str) -> bool {
        let spellings = || flag.spellings.split_ascii_whitespace();
        spellings().count() == 2
            && spellings().filter(|spelling| spelling.starts_with("--")).count() == 1
            && self.spells(flag, name)
    }

    pub fn command_words(&self) -> &[Text] {
        self.arguments.operands.get(..self.words).unwrap_or_default()
    }

    /// The operands after the command words.
    pub fn operands(&self) -> &[Text] {
        self.arguments.operands_from(self.words)
    }

    /// The role of a command, tool or task, with its words.
    pub fn rest(&self) -> Option<(Role, Vec<Text>)> {
        let (slot, before) = self.slots.split_last()?;
        let mut words = self.operands().get(before.len()..).unwrap_or_default().to_vec();
        match slot.role {
            Role::OwnTask => {
                let name = slot.default.map(Text::from).or(self.command_words().last().cloned());
                words.splice(..0, name);
            }
            _ if words.is_empty() => words.extend(slot.default.map(Text::from)),
            _ => {}
        }
        (slot.role.takes_the_rest() && !words.is_empty()).then_some((slot.role, words))
    }

    /// Whether `--help` at the end may go to something other than the program, or be ignored.
    fn passes_on(&self) -> bool {
        let acts_on_operands =
            self.deeds.contains(&Deed::Run) || (is_named(self.entry) && !self.is_development());
        self.rest().is_some()
            || self.deeds.contains(&Deed::Unknown)
            || self.entry.pattern.ends_with("--help")
            || (acts_on_operands && !self.operands().is_empty())
    }

    /// Whether a command word that makes the call harmless may really be the value of an option
    /// that is not listed, as `ls` is in `npm --heading ls publish`.
    fn may_be_misread(&self) -> bool {
        let Arguments { options, positions, .. } = &self.arguments;
        let follows_unlisted = |before: &usize| {
            let option = before.checked_sub(1).and_then(|last| options.get(last));
            option.is_some_and(|(name, value)| value.is_none() && self.flag(name).is_none())
        };
        self.deeds.iter().all(|deed| *deed == Deed::Location)
            && !self.operands().is_empty()
            && positions.iter().take(self.words).any(follows_unlisted)
            && self.rest().is_none()
    }

    /// Each option that has a role, with its name and value.
    pub fn options(&self) -> impl Iterator<Item = (Role, &str, Option<&Text>)> {
        self.arguments.options.iter().flat_map(|(name, value)| {
            let roles = self.flag(name).and_then(|flag| flag.roles().ok()).unwrap_or_default();
            roles.into_iter().map(move |role| (role, name.as_str(), value.as_ref()))
        })
    }

    /// Whether an option has a value that the entry does not fix, which could turn up in the output.
    pub fn has_free_value(&self) -> bool {
        let fixed = pattern::options(self.entry.pattern).filter(|(_, value)| value.is_some());
        self.arguments.options.iter().filter(|(_, value)| value.is_some()).count() > fixed.count()
    }

    /// Whether the last option with this role is switched on.
    pub fn is_set(&self, wanted: Role) -> bool {
        let last = self.options().filter(|(role, ..)| *role == wanted).last();
        last.is_some_and(|(.., value)| is_on(value))
    }

    /// Whether it is certain that nothing is changed.
    pub fn is_dry_run(&self) -> bool {
        let mut switches = self.options().filter(|(role, ..)| *role == Role::DryRun);
        self.is_set(Role::DryRun)
            && switches.all(|(.., value)| value.is_none_or(|value| value.known().is_some()))
            && !self.arguments.has("--no-dry-run --no-dryrun")
    }

    /// Each operand with its role, but for those of [`rest`](Self::rest).
    pub fn assigned(&self) -> Vec<(Role, Text)> {
        let operands = self.operands();
        if self.entry.operands.is_none() {
            let role = self.deeds.iter().find_map(|deed| match deed {
                Deed::Operate { .. } => Some(Role::Name),
                Deed::Install | Deed::InstallGlobal => Some(Role::Package),
                _ => None,
            });
            return operands.iter().filter_map(|word| Some((role?, word.clone()))).collect();
        }
        let spare = (operands.len() + 1).saturating_sub(self.slots.len());
        let mut words = operands.iter();
        let mut assigned = Vec::new();
        for slot in self.slots.iter().filter(|slot| !slot.role.takes_the_rest()) {
            let before = assigned.len();
            let taken = words.by_ref().take(if slot.repeats { spare } else { 1 });
            assigned.extend(taken.map(|word| (slot.role, word.clone())));
            if assigned.len() == before {
                assigned.extend(slot.default.map(|default| (slot.role, default.into())));
            }
        }
        assigned
    }

    /// Whether this is development work, which runs the project's code whatever its options are.
    fn is_development(&self) -> bool {
        use Deed::{Build, Check, Format, Run, Test};
        let is_ordinary = |deed: &Deed| matches!(deed, Build | Test | Check | Format | Run);
        !self.deeds.is_empty() && self.deeds.iter().all(is_ordinary)
    }

    /// Whether the command words are known, and end in a verb after which only names can come.
    fn only_describes(&self) -> bool {
        let words = self.command_words();
        words.iter().all(|word| word.known().is_some())
            && words.last().is_some_and(|verb| matches!(verb.value.as_str(), "describe" | "list"))
    }

    /// Whether it would not matter if an unresolved word selected this entry.
    fn is_routine(&self) -> bool {
        let is_inert =
            self.deeds.iter().all(|deed| *deed == Deed::Location) && self.slots.is_empty();
        (self.is_development() || is_inert) && pattern::options(self.entry.pattern).next().is_some()
    }

    /// Whether an unresolved word may be an option, or a further operand, that changes or runs
    /// something.
    pub fn may_hide_danger(&self) -> bool {
        let in_options = || self.flags().flat_map(|flag| flag.roles().unwrap_or_default());
        let unfilled = self.slots.iter().skip(self.operands().len()).map(|slot| slot.role);
        let splits = self
            .operands()
            .iter()
            .any(|word| word.splits || word.value.contains(crate::NAME) && word.glob.is_some());
        !self.is_development()
            && ((self.arguments.may_hide_option && in_options().any(is_dangerous))
                || (splits && unfilled.into_iter().any(is_dangerous)))
    }
}

fn is_dangerous(role: Role) -> bool {
    use Role::*;
    matches!(
        role,
        Write
            | Append
            | Edit
            | Make
            | Fill
            | Attributes
            | Remove
            | RemoveTree
            | InPlace
            | Execute
            | Command
            | Tool
            | Shell
            | RemoteShell
            | Sql
            | SqlFile
            | Send
            | Unknown
    )
}
