//! `just`: the recipes that it is asked for, with their parameters and dependencies.

use std::collections::{HashMap, HashSet};

use super::{Definitions, is_repeated, run_template};
use crate::native::arguments::Syntax;
use crate::run::Run;
use crate::{Activity, Kind, Text, Unknown, code, limits, listed};

const FILES: &str = "justfile Justfile .justfile JUSTFILE";

#[derive(Clone, Default)]
struct Recipe {
    parameters: Vec<String>,
    /// A name, or a name and arguments in parentheses.
    dependencies: Vec<String>,
    body: Vec<String>,
}

type Scope = HashMap<String, Text>;

/// One run of `just`.
struct Just<'j, 'r, 'a> {
    run: &'j mut Run<'r, 'a>,
    file: Definitions,
    recipes: HashMap<String, Recipe>,
    aliases: HashMap<String, String>,
    first: Option<String>,
    expressions: HashMap<String, String>,
    values: Scope,
    /// The files that were read and the recipes that ran, with their arguments.
    visited: HashSet<String>,
    depth: usize,
}

pub(super) fn describe(run: &mut Run<'_, '_>, _name: &str, args: &[Text]) {
    let valued = "-f --justfile -d --working-directory --color --shell --shell-arg --dotenv-path -E \
        --dotenv-filename --chooser --command-color --dump-format --list-heading --list-prefix \
        --timestamp-format";
    let args = Syntax { ordered: true, ..Syntax::valued(valued) }.parse(args);
    if args.has("-l --list --summary -s --show --dump --variables --groups -V --version -h --help")
    {
        return;
    }
    run.emit(Kind::Develop(Activity::Run));
    if args.has("--chooser --choose")
        || args.values("--shell").any(|shell| !listed("sh bash zsh", &shell.value))
    {
        run.unknown(Unknown::Commands("an option decides what `just` runs".into()));
    }
    if args.has("-c --command") {
        run.output = run.spawn(args.operands, run.child(crate::Via::Wrapped));
        return;
    }
    if args.has("-n --dry-run --fmt --init") || is_repeated(run) {
        return;
    }
    let file = Definitions::named_or_nearest(run, args.value("-f --justfile"), FILES);
    let Some(file) = file else { return };
    let folder = args.value("-d --working-directory").map(|folder| run.locate(folder));
    run.context.cwd = folder.unwrap_or_else(|| file.folder());
    let text = file.text.clone();
    let mut just = Just {
        run,
        file,
        recipes: HashMap::new(),
        aliases: HashMap::new(),
        first: None,
        expressions: HashMap::new(),
        values: Scope::new(),
        visited: HashSet::new(),
        depth: 0,
    };
    just.read(&text, "");
    just.run_operands(&args.operands);
}

/// Splits `text` at each `separator` that is outside quotes and brackets.
fn split(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let (mut quote, mut depth) = (None, 0_usize);
    text.split(move |character| {
        match character {
            '"' | '\'' | '`' if quote.is_none_or(|q| q == character) => {
                quote = quote.xor(Some(character));
            }
            '(' | '{' if quote.is_none() => depth += 1,
            ')' | '}' if quote.is_none() => depth = depth.saturating_sub(1),
            _ => {}
        }
        character == separator && quote.is_none() && depth == 0
    })
}

fn words(text: &str) -> Vec<String> {
    split(text, ' ').filter(|word| !matches!(*word, "" | "&&")).map(str::to_owned).collect()
}

fn between(text: &str, open: char, close: char) -> Option<&str> {
    text.strip_prefix(open)?.strip_suffix(close)
}

/// Whether a list such as `["bash", "-euo", "pipefail", "-c"]` only starts a shell like `sh`.
fn is_plain_shell(list: &str) -> bool {
    let mut words = list.split(|c: char| c.is_whitespace() || "[],\"'".contains(c));
    words.all(|word| {
        let name = word.trim_start_matches("/usr").trim_start_matches("/bin/");
        word.is_empty()
            || word.starts_with('-')
            || listed("env sh bash dash zsh errexit nounset pipefail extglob globstar", name)
    })
}

impl Just<'_, '_, '_> {
    /// Reads a justfile, giving its recipes the `prefix` of their module.
    fn read(&mut self, text: &str, prefix: &str) {
        let mut open = None;
        for line in text.replace("\\\n", " ").lines().filter(|line| !line.trim().is_empty()) {
            if line.starts_with([' ', '\t']) {
                let recipe = open.as_ref().and_then(|name| self.recipes.get_mut(name));
                recipe
                    .into_iter()
                    .for_each(|recipe: &mut Recipe| recipe.body.push(line.to_owned()));
            } else if let Some(statement) = split(line, '#').next().filter(|s| !s.is_empty()) {
                open = self.read_statement(statement.trim(), prefix);
            }
        }
    }

    /// Takes in one unindented line, and returns the name of the recipe that it opens.
    fn read_statement(&mut self, statement: &str, prefix: &str) -> Option<String> {
        let head = split(statement, ':').next()?;
        let rest = statement.strip_prefix(head)?.strip_prefix(':');
        let head = words(head);
        let head: Vec<_> = head.iter().map(String::as_str).collect();
        match (head.as_slice(), rest, rest.and_then(|rest| rest.strip_prefix('='))) {
            (["alias", name], _, Some(target)) => {
                self.aliases.insert((*name).to_owned(), target.trim().to_owned());
            }
            ([name] | ["export", name], _, Some(expression)) => {
                self.expressions.insert((*name).to_owned(), expression.to_owned());
            }
            (["set", "shell"], _, Some(command)) if !is_plain_shell(command) => {
                self.run.unknown(Unknown::Commands("the justfile sets another shell".into()));
            }
            (["import" | "import?", path], None, _) => self.import(path, prefix),
            (["mod" | "mod?", name, path @ ..], None, _) => {
                let usual =
                    ["{}.just", "{}/mod.just", "{}/justfile"].map(|p| p.replace("{}", name));
                for path in path.iter().copied().chain(usual.iter().map(String::as_str)) {
                    self.import(path, &format!("{prefix}{name}::"));
                }
            }
            ([name, parameters @ ..], Some(dependencies), None) if !name.starts_with('[') => {
                let name = format!("{prefix}{}", name.trim_start_matches('@'));
                self.first.get_or_insert_with(|| name.clone());
                // Recipes of one name for several systems are all taken to run.
                let recipe = self.recipes.entry(name.clone()).or_default();
                recipe.parameters = parameters.iter().map(|word| (*word).to_owned()).collect();
                recipe.dependencies.extend(words(dependencies));
                return Some(name);
            }
            _ => {}
        }
        None
    }

    fn import(&mut self, path: &str, prefix: &str) {
        let path = self.run.locate(&path.trim_matches(['"', '\'']).into());
        if self.visited.insert(path.path.clone())
            && let Some(file) = Definitions::open(self.run, path)
        {
            let first = self.first.clone();
            self.nested(|just| just.read(&file.text, prefix));
            self.first = first;
        }
    }

    fn nested<T: Default>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth + self.run.context.depth >= limits::NESTING
            || self.visited.len() >= limits::COMMANDS
        {
            self.run.analyser.exhaust(self.run.id, "the justfile is nested too deeply".into());
        }
        if self.run.analyser.is_exhausted() {
            return T::default();
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    fn run_operands(&mut self, mut operands: &[Text]) {
        while let Some((first, rest)) = operands.split_first()
            && let Some((name, value)) = first.value.split_once('=')
        {
            self.values.insert(name.to_owned(), first.with_value(value));
            operands = rest;
        }
        // Assignments are evaluated whether or not a recipe uses them.
        let mut commands: Vec<_> =
            self.expressions.iter().filter(|(_, e)| e.contains('`')).collect();
        commands.sort();
        for name in commands.into_iter().map(|(name, _)| name.clone()).collect::<Vec<_>>() {
            self.evaluate(&name, &Scope::new());
        }
        if operands.is_empty() {
            self.first.clone().into_iter().for_each(|name| self.run_recipe(&name, &[]));
        }
        let mut module = String::new();
        while let Some((name, rest)) = operands.split_first() {
            let Some(name) = name.known() else {
                let cause = "the recipe is not known until it runs";
                return self.run.unknown(Unknown::Commands(cause.into()));
            };
            let name = std::mem::take(&mut module) + self.aliases.get(name).map_or(name, |n| n);
            let taken = match self.recipes.get(&name).map(|recipe| &recipe.parameters) {
                Some(list) if list.iter().any(|name| name.starts_with(['*', '+'])) => rest.len(),
                Some(list) => list.len().min(rest.len()),
                None => {
                    module = format!("{name}::");
                    0
                }
            };
            let args;
            (args, operands) = rest.split_at(taken);
            self.run_recipe(&name, args);
        }
    }

    fn run_recipe(&mut self, name: &str, args: &[Text]) {
        let Some(recipe) = self.recipes.get(name).cloned() else { return };
        if !self.visited.insert(format!("{name} {}", Text::join(args).value)) {
            return;
        }
        let scope = self.bind(&recipe.parameters, args);
        let module = name.rsplit_once("::").map(|(module, _)| format!("{module}::"));
        for dependency in &recipe.dependencies {
            let call = words(between(dependency, '(', ')').unwrap_or(dependency));
            let Some((name, args)) = call.split_first() else { continue };
            let args: Vec<_> = args.iter().map(|arg| self.evaluate(arg, &scope)).collect();
            let name = module.clone().unwrap_or_default() + name;
            self.nested(|just| just.run_recipe(&name, &args));
        }
        self.run_body(&recipe.body, &scope);
    }

    fn bind(&mut self, parameters: &[String], args: &[Text]) -> Scope {
        let mut scope = Scope::new();
        for (position, parameter) in parameters.iter().enumerate() {
            let (name, default) = parameter.split_once('=').unwrap_or((parameter, "''"));
            let value = match args.get(position..).unwrap_or_default() {
                [] => self.evaluate(default, &scope),
                all if name.starts_with(['*', '+']) => Text::join(all),
                [one, ..] => one.clone(),
            };
            scope.insert(name.trim_start_matches(['*', '+', '$']).to_owned(), value);
        }
        scope
    }

    fn run_body(&mut self, body: &[String], scope: &Scope) {
        let first = body.first().map_or("", String::as_str);
        let indent = first.strip_suffix(first.trim_start()).unwrap_or_default();
        let lines = body.iter().map(|line| line.strip_prefix(indent).unwrap_or(line));
        let scripts = if first.trim_start().starts_with("#!") {
            vec![lines.collect::<Vec<_>>().join("\n")]
        } else {
            lines.map(|line| line.trim_start_matches(['@', '-']).to_owned()).collect()
        };
        for script in scripts {
            let script = self.interpolate(&script, scope);
            if !script.value.starts_with("#!")
                || !code::run_script(self.run, &self.file.path, &script)
            {
                let printed = self.shell(&script);
                self.run.output.absorb(&printed.origins);
            }
        }
    }

    fn shell(&mut self, code: &Text) -> Text {
        let context = self.file.context(self.run);
        run_template(self.run, code, context)
    }

    fn interpolate(&mut self, mut template: &str, scope: &Scope) -> Text {
        let mut text = Text::default();
        while let Some((before, after)) = template.split_once("{{")
            && let Some((expression, rest)) = after.split_once("}}")
            && text.value.len() <= limits::COMMAND_BYTES
        {
            text.value.push_str(before);
            text.push(&self.evaluate(expression, scope));
            template = rest;
        }
        text.value.push_str(template);
        text
    }

    fn evaluate(&mut self, expression: &str, scope: &Scope) -> Text {
        self.nested(|just| {
            let mut text = Text::default();
            for summand in split(expression, '+') {
                for (position, term) in split(summand, '/').enumerate() {
                    text.value.push_str(if position > 0 { "/" } else { "" });
                    text.push(&just.term(term.trim(), scope));
                    if text.value.len() > limits::COMMAND_BYTES {
                        return text.with_value(crate::ANY);
                    }
                }
            }
            text
        })
    }

    fn term(&mut self, term: &str, scope: &Scope) -> Text {
        if let Some(literal) = between(term, '"', '"').or_else(|| between(term, '\'', '\'')) {
            return literal.into();
        }
        if let Some(command) = between(term, '`', '`') {
            let printed = self.shell(&command.trim_matches('`').into());
            return printed.with_value(printed.value.trim_end());
        }
        if let Some(value) = scope.get(term).or_else(|| self.values.get(term)) {
            return value.clone();
        }
        if let Some(expression) = self.expressions.remove(term) {
            let value = self.evaluate(&expression, &Scope::new());
            self.values.insert(term.to_owned(), value.clone());
            return value;
        }
        let call = term.strip_suffix(')').and_then(|call| call.split_once('('));
        let Some((function, args)) = call else { return Text::unknown() };
        let args: Vec<_> = split(args, ',').map(|arg| self.evaluate(arg, scope)).collect();
        match (function, args.as_slice()) {
            ("" | "quote" | "trim" | "clean", [value]) => value.clone(),
            ("env" | "env_var" | "env_var_or_default", [name, default @ ..]) => {
                let value = self.run.variable(&name.value).or(default.first()).cloned();
                value.unwrap_or_else(|| format!("${{{}}}", name.value).into())
            }
            ("shell", [command, ..]) => self.shell(command),
            ("justfile_directory" | "justfile_dir", _) => self.file.folder().path.into(),
            ("just_executable", _) => "just".into(),
            _ => Text::unknown(),
        }
    }
}
