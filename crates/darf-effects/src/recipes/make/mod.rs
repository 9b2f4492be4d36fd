//! `make`: which recipes its goals lead to. Every target is taken to be out of date.

mod expand;
mod read;

use std::collections::{HashMap, HashSet};

use super::{Definitions, is_repeated, run_template};
use crate::analyser::Context;
use crate::native::arguments::{Arguments, Syntax};
use crate::run::Run;
use crate::{ANY, Activity, Kind, Location, NAME, Origin, Text, Unknown, Via, limits, listed};

/// What `SHELL` and `.SHELLFLAGS` may hold besides options.
const SHELL_WORDS: &str =
    "env sh bash zsh dash ksh ash pipefail errexit nounset xtrace extglob globstar nullglob";

/// A rule, with its recipe not yet expanded.
#[derive(Clone, Default)]
struct Rule {
    targets: Vec<String>,
    prerequisites: Vec<String>,
    /// The pattern of a static pattern rule.
    pattern: Option<String>,
    recipe: Vec<String>,
    /// Variables that are set for these targets alone.
    assignment: Option<String>,
    file: Location,
}

/// One run of `make`.
struct Make<'m, 'r, 'a> {
    run: &'m mut Run<'r, 'a>,
    /// Values as they would be written after `=`, so with a literal `$` doubled.
    variables: HashMap<String, String>,
    /// Variables from the command line, which the file cannot change.
    fixed: HashSet<String>,
    exported: Vec<String>,
    rules: Vec<Rule>,
    /// For each target, its rules; those of all patterns are under `%`.
    index: HashMap<String, Vec<usize>>,
    visited: HashSet<String>,
    /// The file that is being read, or whose recipe is running.
    file: Location,
    /// What flowed out of `$(shell)`.
    origins: Vec<Origin>,
    dry_run: bool,
    depth: usize,
    /// How many more bytes may be expanded.
    fuel: usize,
}

pub(super) fn describe(run: &mut Run<'_, '_>, _name: &str, args: &[Text]) {
    let syntax = Syntax {
        attached: "-j -l -O",
        abbreviated: "--dry-run --just-print --question --touch",
        ..Syntax::valued("-C --directory -f --file --makefile -I --include-dir -o -W -E --eval")
    };
    let args = syntax.parse(args);
    if args.has("-v --version -h --help") {
        return;
    }
    run.emit(Kind::Develop(Activity::Run));
    for folder in args.values("-C --directory") {
        run.work_in(folder);
    }
    if is_repeated(run) {
        return;
    }
    let mut make = Make {
        run,
        variables: HashMap::new(),
        fixed: HashSet::new(),
        exported: Vec::new(),
        rules: Vec::new(),
        index: HashMap::new(),
        visited: HashSet::new(),
        file: Location::default(),
        origins: Vec::new(),
        dry_run: args.has("-n --dry-run --just-print --recon -q --question -t --touch"),
        depth: 0,
        fuel: 16 * limits::COMMAND_BYTES,
    };
    let goals = make.take_operands(&args);
    make.read_makefiles(&args);
    make.doubt_settings();
    make.build_goals(goals);
}

/// The part of `name` that the `%` in `pattern` stands for.
fn stem<'n>(pattern: &str, name: &'n str) -> Option<&'n str> {
    match pattern.split_once('%') {
        Some((before, after)) => name.strip_prefix(before)?.strip_suffix(after),
        None => (pattern == name).then_some(""),
    }
}

impl Make<'_, '_, '_> {
    /// Sets the variables among the operands, and returns the goals.
    fn take_operands(&mut self, args: &Arguments) -> Vec<String> {
        let mut goals = Vec::new();
        for operand in &args.operands {
            if let Some((name, value)) = operand.value.split_once('=') {
                let name = name.trim_end_matches([':', '+', '?']);
                self.set(name, value);
                self.fixed.insert(name.to_owned());
                self.exported.push(name.to_owned());
                self.origins.extend(operand.origins.iter().cloned());
            } else if operand.value.parse::<u32>().is_err() || !args.has("-j -l --jobs") {
                goals.push(operand.value.clone());
            }
        }
        self.set("MAKECMDGOALS", &goals.join(" "));
        goals
    }

    fn read_makefiles(&mut self, args: &Arguments) {
        self.file = self.run.context.cwd.join("Makefile");
        for text in args.values("-E --eval") {
            self.read(&text.value);
        }
        let mut named = args.values("-f --file --makefile").peekable();
        if named.peek().is_none() {
            let cwd = self.run.context.cwd.clone();
            let file = Definitions::among(self.run, &cwd, "GNUmakefile makefile Makefile");
            file.into_iter().for_each(|file| self.read_file(&file));
        }
        for name in named {
            if name.value != "-" && name.value != "/dev/stdin" {
                self.include(&name.value);
            } else if let Some(text) = self.run.context.stdin.known().map(str::to_owned) {
                self.read(&text);
            } else {
                self.give_up("the makefile is not known until it runs");
            }
        }
    }

    /// Reports the variables that make other programs run than the recipes say.
    fn doubt_settings(&mut self) {
        let is_set = |name| self.run.variable(name).is_some_and(|it| !it.value.is_empty());
        let flags = ["MAKEFLAGS", "GNUMAKEFLAGS"].iter().filter_map(|name| self.run.variable(name));
        let sets = |word: &str| {
            word.starts_with("--ev")
                || word.starts_with("-E")
                || (word.contains('=') && !word.starts_with('-'))
        };
        if is_set("MAKEFILES") || flags.flat_map(|it| it.value.split(' ')).any(sets) {
            self.give_up("a variable adds to the makefile");
        }
        let line = ["SHELL", ".SHELLFLAGS"].map(|name| self.variables.get(name).cloned());
        for value in line.into_iter().flatten() {
            let is_usual = |word: &str| {
                let name = word.rsplit('/').next().unwrap_or(word);
                word.starts_with('-') || !expand::is_settled(word) || listed(SHELL_WORDS, name)
            };
            if !self.expand(&value).split_whitespace().all(is_usual) {
                self.give_up("the makefile's `SHELL` is not a plain shell");
            }
        }
    }

    fn build_goals(&mut self, mut goals: Vec<String>) {
        if goals.is_empty() {
            let chosen = self.variables.contains_key(".DEFAULT_GOAL");
            let is_goal = |name: &&String| {
                !name.contains('%') && (!name.starts_with('.') || name.contains('/'))
            };
            let rules = self.rules.iter().filter(|rule| rule.assignment.is_none());
            let first = rules.flat_map(|rule| &rule.targets).find(is_goal).cloned();
            goals.extend(if chosen {
                Some(self.expand("$(strip $(.DEFAULT_GOAL))"))
            } else {
                first
            });
        }
        for goal in goals {
            if goal.contains([ANY, NAME]) && !self.rules.is_empty() {
                self.give_up("the target is not known until it runs");
            }
            self.build(&goal);
        }
    }

    fn give_up(&mut self, cause: &str) {
        self.run.unknown(Unknown::Commands(cause.to_owned()));
    }

    /// Does `work` one level deeper, unless the makefile is past a limit.
    fn nested<T: Default>(&mut self, cost: usize, work: impl FnOnce(&mut Self) -> T) -> T {
        if self.fuel == 0 || self.run.analyser.is_exhausted() {
            return T::default();
        }
        self.fuel = self.fuel.saturating_sub(cost + 64);
        if self.fuel == 0 || self.depth + self.run.context.depth >= limits::NESTING {
            self.fuel = 0;
            self.give_up("the makefile is too large or too deeply nested to follow");
            return T::default();
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    /// The rules that make `target`, each with its stem.
    fn rules_for(&self, target: &str) -> Vec<(Rule, String)> {
        let under =
            |key| self.index.get(key).into_iter().flatten().filter_map(|i| self.rules.get(*i));
        let with_stem = |rule: &Rule| {
            let mut patterns = rule.pattern.iter().chain(&rule.targets);
            Some((rule.clone(), patterns.find_map(|pattern| stem(pattern, target))?.to_owned()))
        };
        let mut rules: Vec<_> = under(target).filter_map(with_stem).collect();
        if rules.iter().all(|(rule, _)| rule.recipe.is_empty()) {
            // A rule that matches anything is tried only for a goal, as it would never end.
            let applies = |rule: &&Rule| self.depth == 0 || rule.targets != ["%"];
            rules.extend(under("%").filter(applies).filter_map(with_stem));
        }
        if rules.is_empty() && self.depth == 0 {
            rules.extend(under(".DEFAULT").map(|rule| (rule.clone(), String::new())));
        }
        rules
    }

    fn build(&mut self, target: &str) {
        let target = target.trim_start_matches("./");
        if !self.visited.insert(target.to_owned()) {
            return;
        }
        let rules = self.rules_for(target);
        self.nested(64 * (rules.len() + self.index.get("%").map_or(0, Vec::len)), |make| {
            let assignments = rules.iter().filter_map(|(rule, _)| rule.assignment.as_ref());
            let outer = assignments.clone().next().map(|_| make.variables.clone());
            make.fuel =
                make.fuel.saturating_sub(64 * outer.as_ref().map_or(0, HashMap::len)).max(1);
            assignments.for_each(|assignment| _ = make.assign(assignment));
            let needed = rules.iter().flat_map(|(rule, stem)| {
                rule.prerequisites.iter().map(move |name| name.replacen('%', stem, 1))
            });
            let needed: Vec<_> = needed.collect();
            needed.iter().for_each(|prerequisite| make.build(prerequisite));
            for (rule, stem) in &rules {
                let (first, all) = (needed.first().cloned().unwrap_or_default(), needed.join(" "));
                let automatic =
                    [("@", target), ("*", stem), ("<", &first), ("^", &all), ("?", &all)];
                automatic.iter().for_each(|(name, value)| make.set(name, value));
                make.run_recipe(rule);
            }
            if let Some(outer) = outer {
                make.variables = outer;
            }
        });
    }

    fn run_recipe(&mut self, rule: &Rule) {
        self.file = rule.file.clone();
        let mut commands = Vec::new();
        for written in &rule.recipe {
            let recursive = written.contains("$(MAKE)") || written.contains("${MAKE}");
            for line in read::logical_lines(&self.expand(written)) {
                let command = line.trim_start_matches(['@', '-', '+', ' ', '\t']);
                let forced = line.strip_suffix(command).is_some_and(|marks| marks.contains('+'));
                if self.dry_run && recursive {
                    commands.push(command.replacen("make", "make -n", 1));
                } else if !self.dry_run || forced {
                    commands.push(expand::without_leading_variables(command).to_owned());
                }
            }
        }
        if self.index.contains_key(".ONESHELL") {
            commands = vec![commands.join("\n")];
        }
        for command in commands.iter().filter(|command| !command.is_empty()) {
            let mut context = self.context();
            for name in self.exported.clone() {
                let value = self.lookup(&name);
                context.variables.push((name, value.into()));
            }
            let printed = self.shell(command, context);
            self.run.output.absorb(&printed.origins);
        }
    }

    fn context(&self) -> Context {
        self.run.child(Via::Script(self.file.path.clone().into()))
    }

    fn shell(&mut self, command: &str, context: Context) -> Text {
        let mut code = Text::from(command);
        code.absorb(&self.origins);
        run_template(self.run, &code, context)
    }
}
