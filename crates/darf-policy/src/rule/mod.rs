//! The rule language.
//!
//! A rule is kept as written and taken apart only when a call needs it. A deny or ask rule is read
//! as its author plainly meant it; an allow rule only as the reference would read it.

mod breadth;
pub(crate) mod command;
pub(crate) mod domain;
mod inclusion;
mod options;
mod path;
mod portable;
pub(crate) mod shell_pattern;
mod spelling;
pub(crate) mod wildcard;

use std::sync::Arc;

use darf_effects::Call;
use serde_json::Value;

pub use domain::matches as matches_domain;
pub use inclusion::Extent;
pub(crate) use path::folded;
pub use path::{PathPattern, matches_name};

use crate::{RuleRef, SettingsFile, Verdict, listed};

/// The tools whose rules have a language of their own, or that are often written in the wrong case.
const TOOLS: &str = "Bash Read Edit Write WebFetch WebSearch Agent Task Glob Grep LS MultiEdit \
    NotebookEdit NotebookRead PowerShell Monitor Skill";

/// One entry of an `allow`, `ask` or `deny` list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rule {
    /// The list that it is in.
    pub list: Verdict,
    /// The rule as written.
    pub text: String,
    /// Its line, from 1.
    pub line: usize,
    /// Its file.
    pub file: Arc<SettingsFile>,
}

/// What a path rule is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Reading.
    Read,
    /// Writing and removing.
    Edit,
}

/// What a rule means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form<'r> {
    /// Every call of the tools with this name or glob.
    Tool(&'r str),
    /// Shell commands that match this pattern.
    Command(&'r str),
    /// Files that match this gitignore pattern.
    Path(Access, &'r str),
    /// Hosts that match this pattern.
    Domain(&'r str),
    /// Calls of this tool whose subject, such as a subagent's name, or parameter matches.
    Subject(&'r str, &'r str),
    /// Nothing: an allow rule that the reference would ignore.
    Void,
}

/// How surely something matches. Combining with "and" is a minimum, with "or" a maximum.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fit {
    #[default]
    No,
    /// It depends on a part that is not known until the call runs.
    Maybe,
    Yes,
}

impl Fit {
    fn possible(is_possible: bool) -> Self {
        Self::from(is_possible).min(Self::Maybe)
    }

    fn best(fits: impl Iterator<Item = Self>) -> Self {
        fits.max().unwrap_or_default()
    }
}

impl From<bool> for Fit {
    fn from(matches: bool) -> Self {
        if matches { Self::Yes } else { Self::No }
    }
}

impl Rule {
    /// The rule and where it is written.
    pub fn reference(&self) -> RuleRef {
        let (scope, file) = (self.file.scope, self.file.path.clone());
        RuleRef { text: self.text.clone(), scope, file, line: self.line }
    }

    /// What it means.
    pub fn form(&self) -> Form<'_> {
        if self.list == Verdict::Allow { self.strict_form() } else { self.intended_form() }
    }

    /// Whether this allow rule is about a shell command that plainly starts as none of `commands`
    /// does. That spares most rules from being taken apart.
    pub(crate) fn is_about_other_than(&self, commands: &[&str]) -> bool {
        let Some(pattern) = self.text.as_bytes().strip_prefix(b"Bash(") else { return false };
        let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'/');
        let differs = |command: &&str| {
            let shared = pattern.iter().zip(command.bytes()).take_while(|(a, b)| **a == *b).count();
            let (start, rest) = pattern.split_at(shared);
            // A wildcard or an escape stands for something other than itself.
            rest.first().is_some_and(is_plain)
                && !start.iter().any(|byte| matches!(byte, b'*' | b'\\'))
        };
        pattern.first().is_some_and(is_plain) && commands.iter().all(differs)
    }

    /// The tool's name and the specifier, whatever the spacing, case and brackets.
    fn parts(&self) -> (&str, Option<&str>) {
        let text = self.text.trim();
        let (name, specifier) = match text.split_once('(') {
            Some((name, rest)) => {
                let closed = rest.strip_suffix(')').or_else(|| rest.strip_suffix(")*"));
                (name.trim_end(), Some(closed.unwrap_or(rest).trim()))
            }
            None => (text, None),
        };
        let known = TOOLS.split_ascii_whitespace().find(|tool| tool.eq_ignore_ascii_case(name));
        (known.unwrap_or(name), specifier)
    }

    fn intended_form(&self) -> Form<'_> {
        let (tool, specifier) = self.parts();
        let Some(specifier) = specifier.filter(|text| !matches!(*text, "" | "*")) else {
            return Form::Tool(tool);
        };
        let parameter = parameter(tool, specifier);
        let value_of = |names| parameter.filter(|(name, _)| listed(names, name)).map(|pair| pair.1);
        let path = value_of("file_path notebook_path path").unwrap_or(specifier);
        match (tool, parameter) {
            ("Bash", Some((name, _))) if name != "command" => Form::Subject(tool, specifier),
            ("Bash", _) => Form::Command(value_of("command").unwrap_or(specifier)),
            ("Read" | "Glob" | "Grep" | "LS" | "NotebookRead", _) => Form::Path(Access::Read, path),
            ("Edit" | "Write" | "MultiEdit" | "NotebookEdit", _) => Form::Path(Access::Edit, path),
            ("WebFetch", _) => match value_of("domain").or_else(|| domain::whole_site(specifier)) {
                Some(host) => Form::Domain(domain::whole_site(host).unwrap_or(host)),
                None => Form::Subject(tool, specifier),
            },
            _ => Form::Subject(tool, specifier),
        }
    }

    fn strict_form(&self) -> Form<'_> {
        let (tool, specifier) = match self.text.split_once('(') {
            None => (self.text.as_str(), "*"),
            Some((tool, rest)) => (tool, rest.strip_suffix(')').unwrap_or_default()),
        };
        let server = tool.strip_prefix("mcp__").map(|rest| rest.split("__").next().unwrap_or(rest));
        match (tool, specifier) {
            _ if specifier.is_empty() || specifier.trim() != specifier => Form::Void,
            _ if server.unwrap_or(tool).contains(['*', ' ']) => Form::Void,
            (_, "*") | ("Bash", "**") => Form::Tool(tool),
            ("Bash", _) => Form::Command(specifier),
            ("Read", _) => Form::Path(Access::Read, specifier),
            ("Edit", _) => Form::Path(Access::Edit, specifier),
            ("WebFetch", _) => specifier.strip_prefix("domain:").map_or(Form::Void, Form::Domain),
            ("Agent" | "Task" | "Skill" | "PowerShell", _) => Form::Subject(tool, specifier),
            _ => Form::Void,
        }
    }

    /// Whether the rule, whose form is `form`, names this call by its tool and input alone.
    pub(crate) fn names(&self, form: Form<'_>, call: &Call) -> bool {
        let restricts = self.list != Verdict::Allow;
        match form {
            Form::Tool(tool) => names_tool(tool, &call.tool, restricts),
            Form::Subject(tool, specifier) => {
                names_tool(tool, &call.tool, restricts)
                    && (names_subject(specifier, call, restricts)
                        || restricts && self.names_parameter(call))
            }
            Form::Path(..) => {
                restricts
                    && self.text.contains(':')
                    && self.parts().0 == call.tool
                    && self.names_parameter(call)
            }
            Form::Command(_) | Form::Domain(_) | Form::Void => false,
        }
    }

    fn parameter(&self) -> Option<(&str, &str)> {
        let (tool, specifier) = self.parts();
        parameter(tool, specifier?)
    }

    fn names_parameter(&self, call: &Call) -> bool {
        self.parameter().is_some_and(|(name, pattern)| match call.input.get(name) {
            Some(Value::String(text)) => wildcard::matches(pattern, text),
            Some(value @ (Value::Bool(_) | Value::Number(_))) => {
                wildcard::matches(pattern, &value.to_string())
            }
            Some(Value::Null | Value::Array(_) | Value::Object(_)) | None => false,
        })
    }
}

/// The name and value pattern of `Tool(name:value)`.
fn parameter<'r>(tool: &str, specifier: &'r str) -> Option<(&'r str, &'r str)> {
    let (name, value) = specifier.split_once(':')?;
    let (name, value) = (name.trim(), value.trim());
    let is_parameter = match (tool, name) {
        // `Bash(timeout:*)` is the older spelling of `Bash(timeout *)`.
        ("Bash", "command" | "timeout") => value != "*",
        ("Bash", _) => listed("description run_in_background dangerouslyDisableSandbox", name),
        _ => name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c)),
    };
    is_parameter.then_some((name, value))
}

/// A program's name without the version that it may end in.
fn without_version(program: &str) -> &str {
    program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
}

fn names_tool(pattern: &str, tool: &str, restricts: bool) -> bool {
    let current = |name| if name == "Task" { "Agent" } else { name };
    let (pattern, tool) = (current(pattern), current(tool));
    // Codex writes each `-` in an MCP tool's name as `_`.
    if restricts && pattern.starts_with("mcp__") && pattern.contains('-') && !tool.contains('-') {
        return names_tool(&pattern.replace('-', "_"), tool, restricts);
    }
    let is_server = pattern.strip_prefix("mcp__").is_some_and(|server| !server.contains("__"));
    wildcard::matches(pattern, tool)
        || (restricts && pattern.eq_ignore_ascii_case(tool))
        || (is_server && tool.strip_prefix(pattern).is_some_and(|rest| rest.starts_with("__")))
}

fn names_subject(pattern: &str, call: &Call, restricts: bool) -> bool {
    let subject = match call.tool.as_str() {
        "Agent" | "Task" => call.field("subagent_type").or(Some("general-purpose")),
        "Skill" => call.field("skill").map(|name| name.trim_start_matches('/')),
        "WebFetch" => call.field("url"),
        "WebSearch" => call.field("query"),
        "PowerShell" | "Monitor" => call.field("command").map(str::trim),
        _ => None,
    };
    let Some(subject) = subject else { return false };
    // Only the text of a PowerShell command is known, so an allow rule covers no compound one.
    let separators = [';', '|', '&', '\n', '\r', '(', ')', '{', '}', '>', '`'];
    if !restricts {
        return !subject.contains(separators) && wildcard::matches_command(pattern, subject);
    }
    let (pattern, subject) = (pattern.to_lowercase(), subject.to_lowercase());
    let mut parts = subject.split(separators).map(str::trim).chain([subject.as_str()]);
    parts.any(|part| wildcard::matches_command(&pattern, part))
}
