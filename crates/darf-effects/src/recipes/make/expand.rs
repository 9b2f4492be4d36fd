//! Expands make's variables and functions.
//!
//! A variable that nothing sets may come from the environment, so it is left for the shell as
//! `${NAME}`.

use super::{Make, stem};
use crate::{ANY, Entry, NAME, Text, Writing};

/// Splits `text` at the first of `separators` that is outside all brackets.
pub(super) fn split_outside<'t>(text: &'t str, separators: &[char]) -> Option<(&'t str, &'t str)> {
    let mut depth = 0_usize;
    text.split_once(|character| {
        let found = depth == 0 && separators.contains(&character);
        match character {
            '(' | '{' => depth += 1,
            ')' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        found
    })
}

/// Whether expanded text depends on nothing that is unknown.
pub(super) fn is_settled(text: &str) -> bool {
    !text.contains([ANY, NAME]) && !text.contains("${")
}

/// `command` without the unset variables before its program, such as `$(Q)` or `$(SUDO)`.
pub(super) fn without_leading_variables(mut command: &str) -> &str {
    while let Some((name, rest)) = command.strip_prefix("${").and_then(|rest| rest.split_once('}'))
        && name.chars().all(|c| c.is_ascii_uppercase() || c == '_')
        && !rest.starts_with('/')
        && !rest.trim().is_empty()
    {
        command = rest.trim_start_matches(['@', ' ']);
    }
    command
}

fn built_in(name: &str) -> Option<&'static str> {
    let is_options = ["FLAGS", "LIBS", "OPTS", "ARGS"].iter().any(|end| name.ends_with(end));
    Some(match name {
        "MAKE" => "make",
        "CC" => "cc",
        "CXX" => "g++",
        "CPP" => "cc -E",
        "AR" => "ar",
        "AS" => "as",
        "LD" => "ld",
        "RM" => "rm -f",
        "SHELL" => "/bin/sh",
        _ if is_options || !name.starts_with(char::is_alphabetic) => "",
        _ if name.contains(|c: char| !c.is_ascii_alphanumeric() && c != '_') => "",
        _ => return None,
    })
}

fn each_word(text: &str, change: impl FnMut(&str) -> Option<String>) -> String {
    text.split_whitespace().filter_map(change).collect::<Vec<_>>().join(" ")
}

fn substitute(pattern: &str, replacement: &str, text: &str) -> String {
    each_word(text, |word| {
        Some(match stem(pattern, word) {
            Some(stem) => replacement.replacen('%', stem, 1),
            None => word.to_owned(),
        })
    })
}

/// The value of a function that only works on text.
fn text_function(name: &str, args: &[String]) -> Option<String> {
    let folder_of = |word: &str| word.rsplit_once('/').map_or(".", |(folder, _)| folder).to_owned();
    Some(match (name, args) {
        ("subst", [from, to, text]) if !from.is_empty() => text.replace(from, to),
        ("patsubst", [pattern, to, text]) => substitute(pattern.trim(), to.trim(), text),
        ("addprefix", [prefix, text]) => each_word(text, |word| Some(format!("{prefix}{word}"))),
        ("addsuffix", [suffix, text]) => each_word(text, |word| Some(format!("{word}{suffix}"))),
        ("filter" | "filter-out", [patterns, text]) => each_word(text, |word| {
            let matches = patterns.split_whitespace().any(|pattern| stem(pattern, word).is_some());
            (!is_settled(word) || matches == (name == "filter")).then(|| word.to_owned())
        }),
        ("findstring", [part, text]) if is_settled(text) => {
            text.matches(part.as_str()).take(1).collect()
        }
        ("strip" | "sort", [text]) => each_word(text, |word| Some(word.to_owned())),
        ("dir", [text]) => each_word(text, |word| Some(folder_of(word) + "/")),
        ("notdir", [text]) => each_word(text, |word| word.rsplit('/').next().map(str::to_owned)),
        ("basename", [text]) => each_word(text, |word| {
            let split = word.rsplit_once('.').filter(|(_, suffix)| !suffix.contains('/'));
            Some(split.map_or(word, |(base, _)| base).to_owned())
        }),
        ("firstword", [text]) => text.split_whitespace().take(1).collect(),
        ("lastword", [text]) => text.split_whitespace().rev().take(1).collect(),
        ("word", [position, text]) => {
            let skipped = position.trim().parse::<usize>().ok()?.checked_sub(1)?;
            text.split_whitespace().skip(skipped).take(1).collect()
        }
        ("words", _) => NAME.into(),
        ("or", _) => args.iter().find(|arg| !arg.trim().is_empty()).cloned().unwrap_or_default(),
        ("info" | "warning" | "error", _) => String::new(),
        _ => return None,
    })
}

impl Make<'_, '_, '_> {
    pub(super) fn set(&mut self, name: &str, value: &str) {
        self.variables.insert(name.to_owned(), value.to_owned());
    }

    pub(super) fn expand(&mut self, text: &str) -> String {
        self.nested(text.len(), |make| {
            let mut expanded = String::new();
            let mut rest = text;
            while let Some((before, after)) = rest.split_once('$') {
                expanded.push_str(before);
                let mut characters = after.chars();
                let first = characters.next().unwrap_or('$');
                rest = characters.as_str();
                let value = match first {
                    '$' => "$".to_owned(),
                    '(' | '{' => {
                        let inner;
                        (inner, rest) = split_outside(rest, &[')', '}']).unwrap_or((rest, ""));
                        make.reference(inner)
                    }
                    letter => make.lookup(&letter.to_string()),
                };
                make.fuel = make.fuel.saturating_sub(value.len()).max(make.fuel.min(1));
                expanded.push_str(&value);
            }
            expanded + rest
        })
    }

    fn reference(&mut self, inner: &str) -> String {
        if let Some((function, args)) = split_outside(inner, &[' ', '\t'])
            && function.chars().all(|c| c.is_ascii_lowercase() || c == '-')
        {
            return self.call(function, args.trim_start());
        }
        let name = self.expand(inner);
        let Some((name, (from, to))) =
            name.split_once(':').and_then(|(name, rest)| Some((name, rest.split_once('=')?)))
        else {
            return self.lookup(&name);
        };
        let any = if from.contains('%') { "" } else { "%" };
        substitute(&format!("{any}{from}"), &format!("{any}{to}"), &self.lookup(name))
    }

    pub(super) fn lookup(&mut self, name: &str) -> String {
        if let Some(value) = self.variables.get(name).cloned() {
            return self.expand(&value);
        }
        match (name, self.run.variable(name)) {
            (_, Some(value)) => {
                self.origins.extend(value.origins.iter().cloned());
                value.value.clone()
            }
            ("CURDIR" | "PWD", _) => self.run.context.cwd.path.clone(),
            ("@D", _) => self.expand("$(dir $@)"),
            ("@F", _) => self.expand("$(notdir $@)"),
            _ => built_in(name).map_or_else(|| format!("${{{name}}}"), str::to_owned),
        }
    }

    fn call(&mut self, function: &str, text: &str) -> String {
        let mut written = Vec::new();
        let mut rest = text;
        while let Some((arg, after)) = split_outside(rest, &[',']) {
            written.push(arg);
            rest = after;
        }
        written.push(rest);
        match (function, written.as_slice()) {
            ("shell", _) => self.capture(text),
            ("eval", _) => {
                let statements = self.expand(text);
                self.read(&statements);
                String::new()
            }
            ("foreach", [name, list, body]) => each_word(&self.expand(list), |word| {
                self.set(name.trim(), word);
                Some(self.expand(body))
            }),
            ("if", [condition, then, otherwise @ ..]) => {
                let condition = self.expand(condition);
                let unset = condition.trim().is_empty() || condition.trim().starts_with("${");
                self.expand(if unset { otherwise.first().unwrap_or(&"") } else { then })
            }
            _ => {
                let args: Vec<_> = written.iter().map(|arg| self.expand(arg)).collect();
                self.apply(function, &args)
            }
        }
    }

    fn apply(&mut self, function: &str, args: &[String]) -> String {
        // These functions may multiply their arguments.
        let size = args.iter().fold(1_usize, |size, arg| size.saturating_mul(arg.len() / 64 + 1));
        self.nested(size, |make| match (function, args) {
            ("call", [name, values @ ..]) => {
                for (position, value) in (1..).zip(values) {
                    make.set(&format!("{position}"), &value.replace('$', "$$"));
                }
                make.lookup(name.trim())
            }
            ("wildcard", [patterns]) => each_word(patterns, |pattern| make.wildcard(pattern)),
            ("abspath" | "realpath", [paths]) => {
                each_word(paths, |path| Some(make.run.locate(&path.into()).path))
            }
            ("file", [target, ..]) if target.starts_with('>') => {
                let path = target.trim_start_matches('>').trim();
                make.run.write(&path.into(), Writing::Replace, Text::unknown());
                String::new()
            }
            _ => text_function(function, args).unwrap_or_else(|| ANY.into()),
        })
    }

    fn wildcard(&self, pattern: &str) -> Option<String> {
        let path = self.run.locate(&pattern.into());
        let entry = path.exact().map(|path| self.run.analyser.facts.entry(path));
        let missing = !pattern.contains('*') && entry == Some(Ok(Entry::Missing));
        (!missing).then(|| pattern.replace('*', &NAME.to_string()))
    }

    /// The value of `$(shell …)`.
    fn capture(&mut self, text: &str) -> String {
        let command = self.expand(text);
        let printed = self.shell(&command, self.context());
        let located =
            command.strip_prefix("which ").or_else(|| command.strip_prefix("command -v "));
        if let Some(program) = located.and_then(|rest| rest.split_whitespace().next()) {
            return program.to_owned();
        }
        if command.trim() == "go env GOPATH" {
            return self.run.analyser.scene.home.join("go").to_string_lossy().into_owned();
        }
        let mut known = Text { origins: std::mem::take(&mut self.origins), ..Text::default() };
        known.absorb(&printed.origins);
        self.origins = known.origins;
        printed.value.trim_end().replace('\n', " ")
    }
}
