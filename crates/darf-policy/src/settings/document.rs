//! Reads one settings file. A wrong value costs only its own key, and no slip drops a deny rule.

use std::sync::Arc;

use jsonc_parser::ast::{ObjectProp, Value};
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, parse_to_ast};

use super::{Problem, SettingsFile};
use crate::{AutoMode, Mode, Rule, Verdict};

/// The most slips that are reported for one file.
const PROBLEM_LIMIT: usize = 100;

/// What one file says.
#[derive(Debug)]
pub(crate) struct Settings {
    pub file: Arc<SettingsFile>,
    /// What it loosens does not apply, because its repository is not trusted.
    pub waits: bool,
    pub rules: Vec<Rule>,
    pub directories: Vec<String>,
    pub default_mode: Option<Mode>,
    pub disabled_modes: Vec<Mode>,
    pub block_reads: Option<bool>,
    pub block_writes: Option<bool>,
    pub managed_rules_only: Option<bool>,
    pub auto_during_plan: Option<bool>,
    pub classify_all_shell: Option<bool>,
    pub auto_mode: AutoMode,
    pub sandbox: Option<serde_json::Value>,
    pub problems: Vec<Problem>,
}

impl Settings {
    fn empty(file: Arc<SettingsFile>) -> Self {
        Self {
            file,
            waits: false,
            rules: Vec::new(),
            directories: Vec::new(),
            default_mode: None,
            disabled_modes: Vec::new(),
            block_reads: None,
            block_writes: None,
            managed_rules_only: None,
            auto_during_plan: None,
            classify_all_shell: None,
            auto_mode: AutoMode::default(),
            sandbox: None,
            problems: Vec::new(),
        }
    }

    pub fn unreadable(file: Arc<SettingsFile>, cause: String) -> Self {
        let mut reader = Reader::new(file, "");
        reader.report(0, cause, true);
        reader.settings
    }

    pub fn parse(file: Arc<SettingsFile>, text: &str) -> Self {
        let text = text.trim_start_matches('\u{FEFF}');
        let mut reader = Reader::new(file, text);
        match parse_to_ast(text, &Default::default(), &Default::default())
            .map(|parsed| parsed.value)
        {
            Ok(None) => {}
            Ok(Some(Value::Object(root))) => {
                root.properties.into_iter().for_each(|entry| reader.top_level(entry));
            }
            Ok(Some(other)) => reader.salvage(other.start(), "expected an object".into()),
            Err(error) => reader.salvage(error.range().start, error.kind().to_string()),
        }
        reader.settings
    }

    /// Whether anything here would let more run unasked.
    pub fn loosens(&self) -> bool {
        self.rules.iter().any(|rule| rule.list == Verdict::Allow)
            || !self.directories.is_empty()
            || self.default_mode == Some(Mode::AcceptEdits)
            || [self.block_reads, self.block_writes].contains(&Some(false))
            || self.auto_during_plan == Some(true)
            || self.sandbox.is_some()
    }
}

struct Reader<'t> {
    text: &'t str,
    /// An offset and its line, from which the next line number is counted.
    cursor: (usize, usize),
    settings: Settings,
}

impl<'t> Reader<'t> {
    fn new(file: Arc<SettingsFile>, text: &'t str) -> Self {
        Self { text, cursor: (0, 1), settings: Settings::empty(file) }
    }

    fn top_level(&mut self, entry: ObjectProp<'_>) {
        match entry.name.as_str() {
            "permissions" => self.members(&entry).iter().for_each(|entry| self.permission(entry)),
            "autoMode" if self.settings.file.scope.is_repository() => {
                self.report(
                    entry.start(),
                    "`autoMode` is never read from a repository".into(),
                    false,
                );
            }
            "autoMode" => self.members(&entry).iter().for_each(|entry| self.auto_mode(entry)),
            "allowManagedPermissionRulesOnly" => {
                self.settings.managed_rules_only = self.switch(&entry);
            }
            "useAutoModeDuringPlan" => self.settings.auto_during_plan = self.switch(&entry),
            "disableAutoMode" => self.disable(&entry, Mode::Auto),
            "deny" | "ask" => {
                let message = format!("`{}` belongs under `permissions`", entry.name.as_str());
                self.report(entry.start(), message, false);
                self.permission(&entry);
            }
            "sandbox" => self.settings.sandbox = Some(entry.value.into()),
            _ => {}
        }
    }

    fn permission(&mut self, entry: &ObjectProp<'_>) {
        match entry.name.as_str() {
            "allow" => {
                // Of duplicate keys the last one counts in JSON; only restrictions are all kept.
                self.settings.rules.retain(|rule| rule.list != Verdict::Allow);
                self.rules(entry, Verdict::Allow);
            }
            "ask" => self.rules(entry, Verdict::Ask),
            "deny" => self.rules(entry, Verdict::Deny),
            "additionalDirectories" => self.settings.directories = self.strings(entry),
            "defaultMode" => self.settings.default_mode = self.mode(entry),
            "disableAutoMode" => self.disable(entry, Mode::Auto),
            "disableBypassPermissionsMode" => self.disable(entry, Mode::BypassPermissions),
            "blockReadsOutsideWorkingDirectories" => self.settings.block_reads = self.switch(entry),
            "blockWritesOutsideWorkingDirectories" => {
                self.settings.block_writes = self.switch(entry);
            }
            _ => {}
        }
    }

    fn auto_mode(&mut self, entry: &ObjectProp<'_>) {
        let list: fn(&mut AutoMode) -> &mut Vec<String> = match entry.name.as_str() {
            "environment" => |lists| &mut lists.environment,
            "allow" => |lists| &mut lists.allow,
            "soft_deny" => |lists| &mut lists.soft_deny,
            "hard_deny" => |lists| &mut lists.hard_deny,
            "classifyAllShell" => return self.settings.classify_all_shell = self.switch(entry),
            _ => return,
        };
        let entries = self.strings(entry);
        list(&mut self.settings.auto_mode).extend(entries);
    }

    fn rules(&mut self, entry: &ObjectProp<'_>, list: Verdict) {
        if let (Value::StringLit(lone), Verdict::Ask | Verdict::Deny) = (&entry.value, list) {
            self.rule(list, &lone.value, lone.start());
        }
        self.each_string(entry, |reader, text, offset| reader.rule(list, text, offset));
    }

    fn rule(&mut self, list: Verdict, text: &str, offset: usize) {
        let (line, file) = (self.line(offset), Arc::clone(&self.settings.file));
        self.settings.rules.push(Rule { list, text: text.to_owned(), line, file });
    }

    fn strings(&mut self, entry: &ObjectProp<'_>) -> Vec<String> {
        let mut strings = Vec::new();
        self.each_string(entry, |_, text, _| strings.push(text.to_owned()));
        strings
    }

    fn each_string(
        &mut self,
        entry: &ObjectProp<'_>,
        mut take: impl FnMut(&mut Self, &str, usize),
    ) {
        let Value::Array(array) = &entry.value else {
            return self.wrong(entry, &entry.value, "a list of strings");
        };
        for element in &array.elements {
            match element {
                Value::StringLit(string) => take(self, &string.value, string.start()),
                other => self.wrong(entry, other, "a list of strings"),
            }
        }
    }

    fn members<'e, 'v>(&mut self, entry: &'e ObjectProp<'v>) -> &'e [ObjectProp<'v>] {
        let Value::Object(object) = &entry.value else {
            self.wrong(entry, &entry.value, "an object");
            return &[];
        };
        &object.properties
    }

    fn switch(&mut self, entry: &ObjectProp<'_>) -> Option<bool> {
        let value = entry.value.as_boolean_lit().map(|literal| literal.value);
        self.required(entry, value, "true or false")
    }

    fn mode(&mut self, entry: &ObjectProp<'_>) -> Option<Mode> {
        let mode = entry.value.as_string_lit().and_then(|name| name.value.parse().ok());
        self.required(entry, mode, "the name of a mode")
    }

    fn disable(&mut self, entry: &ObjectProp<'_>, mode: Mode) {
        let word = entry.value.as_string_lit().filter(|word| word.value == "disable");
        let disabled = self.required(entry, word.map(|_| mode), "\"disable\"");
        self.settings.disabled_modes.extend(disabled);
    }

    fn required<T>(&mut self, entry: &ObjectProp<'_>, value: Option<T>, shape: &str) -> Option<T> {
        if value.is_none() {
            self.wrong(entry, &entry.value, shape);
        }
        value
    }

    fn wrong(&mut self, entry: &ObjectProp<'_>, value: &Value<'_>, shape: &str) {
        self.report(value.start(), format!("`{}` must be {shape}", entry.name.as_str()), false);
    }

    /// Reports that the file does not parse, and keeps the deny rules that can still be made out.
    fn salvage(&mut self, offset: usize, message: String) {
        self.report(offset, message, true);
        let mut position = 0;
        while let Some(found) = self.text.get(position..).and_then(|rest| rest.find("\"deny\"")) {
            let start = position + found + "\"deny\"".len();
            let mut scanner =
                Scanner::new(self.text.get(start..).unwrap_or_default(), &Default::default());
            let mut inside = false;
            loop {
                match scanner.scan() {
                    Ok(Some(Token::Colon)) if !inside => {}
                    Ok(Some(Token::OpenBracket)) if !inside => inside = true,
                    Ok(Some(Token::String(text))) if inside => {
                        self.rule(Verdict::Deny, &text, start + scanner.token_start());
                    }
                    Ok(Some(Token::Comma | Token::CommentLine(_) | Token::CommentBlock(_))) => {}
                    _ => break,
                }
            }
            position = start + scanner.token_start();
        }
    }

    fn report(&mut self, offset: usize, message: String, fatal: bool) {
        if self.settings.problems.len() >= PROBLEM_LIMIT {
            return;
        }
        let before = self.text.get(..offset).unwrap_or_default();
        let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
        let (file, line) = (self.settings.file.path.clone(), self.line(offset));
        self.settings.problems.push(Problem { file, line, column, message, fatal });
    }

    fn line(&mut self, offset: usize) -> usize {
        let (from, line) = if self.cursor.0 <= offset { self.cursor } else { (0, 1) };
        let passed = self.text.as_bytes().get(from..offset).unwrap_or_default();
        self.cursor = (offset, line + darf_effects::positions(b'\n', passed).count());
        self.cursor.1
    }
}
