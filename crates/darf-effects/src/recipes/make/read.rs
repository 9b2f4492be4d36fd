//! Reads a makefile's lines into variables and rules.

use super::expand::{is_settled, split_outside};
use super::{Definitions, Make, Rule};
use crate::{ANY, NAME, listed};

/// The usual sources of a suffix rule.
const SUFFIXES: &str = "c cc cpp cxx C s S f F y l m tex sh in";

/// The lines of `text`, with those that end in a backslash joined to the next.
pub(super) fn logical_lines(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for line in text.lines() {
        match lines.last_mut().filter(|last| last.ends_with('\\')) {
            Some(last) => {
                last.pop();
                last.push(' ');
                last.push_str(line.trim_start());
            }
            None => lines.push(line.to_owned()),
        }
    }
    lines
}

fn without_comment(line: &str) -> &str {
    match split_outside(line, &['#']) {
        Some((before, _)) if !before.ends_with('\\') => before,
        _ => line,
    }
}

fn first_word(line: &str) -> (&str, &str) {
    let (word, rest) = line.split_at(line.find([' ', '\t', '(']).unwrap_or(line.len()));
    (word, rest.trim())
}

/// `text` with the variables that nothing sets taken as empty.
fn without_unset(text: &str) -> String {
    let mut pieces = text.split("${");
    let first = pieces.next().into_iter();
    first.chain(pieces.map(|piece| piece.split_once('}').map_or(piece, |(_, rest)| rest))).collect()
}

/// An `ifeq` or one of its kin. Where the condition is not known, both branches are read.
struct Conditional {
    active: bool,
    /// An earlier branch is sure to have been taken.
    done: bool,
}

impl Make<'_, '_, '_> {
    pub(super) fn include(&mut self, name: &str) {
        let path = self.run.locate(&name.into());
        if let Some(file) = Definitions::open(self.run, path) {
            self.read_file(&file);
        }
    }

    pub(super) fn read_file(&mut self, file: &Definitions) {
        let outer = std::mem::replace(&mut self.file, file.path.clone());
        self.set("MAKEFILE_LIST", &file.path.path);
        self.read(&file.text);
        self.file = outer;
    }

    pub(super) fn read(&mut self, text: &str) {
        self.nested(text.len(), |make| make.read_lines(logical_lines(text).into_iter()));
    }

    fn read_lines(&mut self, mut lines: impl Iterator<Item = String>) {
        let mut conditionals: Vec<Conditional> = Vec::new();
        let mut open_rule = None;
        while let Some(line) = lines.next() {
            let active = conditionals.last().is_none_or(|conditional| conditional.active);
            let prefix = self.variables.get(".RECIPEPREFIX").and_then(|value| value.chars().next());
            if let Some(command) = line.strip_prefix(prefix.unwrap_or('\t'))
                && let Some(rule) = open_rule.and_then(|index| self.rules.get_mut(index))
            {
                let rule: &mut Rule = rule;
                rule.recipe.extend(active.then(|| command.to_owned()));
                continue;
            }
            let statement = without_comment(&line).trim();
            let unmodified =
                ["export ", "override "].iter().find_map(|word| statement.strip_prefix(word));
            match first_word(
                unmodified.filter(|rest| rest.starts_with("define ")).unwrap_or(statement),
            ) {
                ("", "") => {}
                ("ifeq" | "ifneq" | "ifdef" | "ifndef", _) => {
                    conditionals.push(self.branch(statement, !active));
                }
                ("else", condition) => {
                    let done = conditionals.pop().is_none_or(|conditional| conditional.done);
                    conditionals.push(self.branch(condition, done));
                }
                ("endif", _) => _ = conditionals.pop(),
                ("define", name) => {
                    let body = lines.by_ref().take_while(|line| line.trim() != "endef");
                    let body = body.collect::<Vec<_>>().join("\n");
                    if active {
                        self.set(name.trim_end_matches([' ', ':', '=']), &body);
                    }
                }
                _ if !active => {}
                ("include" | "-include" | "sinclude", names) => self.include_all(names),
                _ if self.assign(statement) => open_rule = None,
                _ => open_rule = self.read_rule(statement),
            }
        }
    }

    fn include_all(&mut self, names: &str) {
        // Unresolved names are mostly lists of dependencies that a compiler wrote.
        for name in self
            .expand(names)
            .replace(NAME, "*")
            .split_whitespace()
            .filter(|name| is_settled(name) && !name.ends_with("*.d"))
        {
            self.matches(name).iter().for_each(|file| self.include(file));
        }
    }

    /// The files that a name in `include` stands for. It may be a glob.
    fn matches(&mut self, name: &str) -> Vec<String> {
        let (files, work) = crate::shell::expand_glob(self.run, name);
        self.nested(work, |_| files)
    }

    fn branch(&mut self, condition: &str, done: bool) -> Conditional {
        let holds = if done { Some(false) } else { self.holds(condition) };
        Conditional { active: holds != Some(false), done: done || holds == Some(true) }
    }

    fn holds(&mut self, condition: &str) -> Option<bool> {
        let (keyword, rest) = first_word(condition);
        let (left, right) = match keyword {
            "ifdef" | "ifndef" => (format!("$({rest})"), ""),
            "ifeq" | "ifneq" => {
                let inner = rest.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'))?;
                split_outside(inner, &[',']).map(|(left, right)| (left.to_owned(), right))?
            }
            _ => return Some(true),
        };
        let (left, right) = (self.expand(&left), self.expand(right));
        let (left, right) = (without_unset(&left), without_unset(&right));
        let equal = left.trim() == right.trim();
        (is_settled(&left) && is_settled(&right))
            .then_some(equal == matches!(keyword, "ifeq" | "ifndef"))
    }

    /// Carries out `statement` if it is an assignment, and says whether it was.
    pub(super) fn assign(&mut self, statement: &str) -> bool {
        let (word, rest) = first_word(statement);
        let modified = matches!(word, "export" | "override" | "private" | "unexport");
        let statement = if modified { rest } else { statement };
        let Some((left, value)) = split_outside(statement, &['=']) else { return modified };
        let name = left.trim_end_matches([':', '+', '?', '!']);
        if split_outside(name, &[':']).is_some() {
            return false;
        }
        let operator = left.strip_prefix(name).unwrap_or_default();
        let name = self.expand(name).trim().to_owned();
        if word == "export" && !self.exported.contains(&name) {
            self.exported.push(name.clone());
        }
        let is_set = self.variables.contains_key(&name) || self.run.variable(&name).is_some();
        if (self.fixed.contains(&name) && word != "override") || (operator == "?" && is_set) {
            return true;
        }
        let value = value.trim();
        let value = match operator {
            "" | "?" => value.to_owned(),
            "+" => {
                self.variables.entry(name).or_default().extend([" ", value]);
                return true;
            }
            "!" => self.expand(&format!("$(shell {value})")).replace('$', "$$"),
            _ => self.expand(value).replace('$', "$$"),
        };
        self.variables.insert(name, value);
        true
    }

    /// Records the rule that `statement` opens. Any other line is expanded for what it runs.
    fn read_rule(&mut self, statement: &str) -> Option<usize> {
        let Some((targets, rest)) = split_outside(statement, &[':']) else {
            self.expand(statement);
            return None;
        };
        let rest = rest.trim_start_matches(':');
        let (head, command) = split_outside(rest, &[';']).unzip();
        let head = head.unwrap_or(rest);
        let mut rule =
            Rule { targets: self.words(targets), file: self.file.clone(), ..Rule::default() };
        if split_outside(head, &['=']).is_some() {
            rule.assignment = Some(rest.trim().to_owned());
        } else {
            let (pattern, prerequisites) = split_outside(head, &[':']).unzip();
            rule.pattern = pattern.map(|pattern| self.expand(pattern).trim().to_owned());
            rule.prerequisites = self.words(prerequisites.unwrap_or(head));
            rule.recipe.extend(command.map(str::to_owned));
        }
        // `.c.o:` is the old spelling of `%.o: %.c`.
        if let ([target], []) = (rule.targets.as_slice(), rule.prerequisites.as_slice())
            && let Some((from, to)) = target.strip_prefix('.').and_then(|rest| rest.split_once('.'))
            && listed(SUFFIXES, from)
        {
            (rule.targets, rule.prerequisites) =
                (vec![format!("%.{to}")], vec![format!("%.{from}")]);
        }
        for target in &rule.targets {
            let key = if target.contains('%') { "%" } else { target };
            self.index.entry(key.to_owned()).or_default().push(self.rules.len());
        }
        self.rules.push(rule);
        Some(self.rules.len() - 1)
    }

    fn words(&mut self, text: &str) -> Vec<String> {
        let expanded = self.expand(text).replace(ANY, &NAME.to_string());
        expanded
            .split_whitespace()
            .filter(|word| *word != "|")
            .map(|word| word.trim_start_matches("./").to_owned())
            .collect()
    }
}
