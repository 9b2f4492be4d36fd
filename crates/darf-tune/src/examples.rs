//! Checking example calls against a policy. No call is run.

use std::path::{Path, PathBuf};

use darf::{AuditEntry, Call, Decision, Engine, Error, Mode, Request, Speaker, Verdict};
use serde::{Deserialize, Serialize};
use toml::Spanned;

use crate::replay::Trial;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    /// A settings file, from this file's folder, that takes the place of those in force.
    policy: Option<PathBuf>,
    #[serde(default)]
    mode: Mode,
    #[serde(default)]
    allow: Vec<Spanned<toml::Value>>,
    #[serde(default)]
    ask: Vec<Spanned<toml::Value>>,
    #[serde(default)]
    deny: Vec<Spanned<toml::Value>>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Example {
    command: Option<String>,
    tool: Option<String>,
    input: Option<serde_json::Value>,
    mode: Option<Mode>,
    /// What the person said before the call.
    said: Option<String>,
}

/// How one example came out.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Outcome {
    /// Its line, from 1.
    pub line: usize,
    /// The call.
    pub call: Call,
    /// The verdict that the file expects.
    pub expected: Verdict,
    /// What darf decided.
    pub decision: Decision,
}

impl Outcome {
    /// Whether the verdict is the expected one.
    pub fn passed(&self) -> bool {
        self.decision.verdict == self.expected
    }
}

/// Judges each example in the TOML file at `path` as the first call of a session in `project`.
/// `policy` overrides the file's own choice of a settings file.
pub fn check(
    engine: &Engine,
    project: &Path,
    path: &Path,
    policy: Option<&Path>,
) -> Result<Vec<Outcome>, Error> {
    let text = crate::read_named(path)?;
    let file: File = darf::parse_toml(path, &text)?;
    let own = file.policy.map(|policy| path.with_file_name("").join(policy));
    let trial = Trial::new(None, policy.or(own.as_deref()))?;
    let grounds = trial.grounds(engine, project, &engine.disk());

    let mut outcomes = Vec::new();
    let lists =
        [(Verdict::Allow, file.allow), (Verdict::Ask, file.ask), (Verdict::Deny, file.deny)];
    for (expected, list) in lists {
        for entry in list {
            let line = crate::line_at(&text, entry.span().start);
            let slip = |cause| Error::format(path, format!("line {line}: {cause}"));
            let (call, example) = read(entry.into_inner()).map_err(slip)?;
            let mut session = crate::rehearse(engine, project)?;
            session.follow(example.mode.unwrap_or(file.mode), None, true);
            if let Some(said) = &example.said {
                session.hear(said, Speaker::Person)?;
            }
            let request = Request::from(call);
            let (decision, _) = session.explain_on(&request, &grounds, &engine.disk());
            if let AuditEntry::Call { call, decision, .. } =
                AuditEntry::call(&request.call, project, &decision)
            {
                outcomes.push(Outcome { line, call, expected, decision: *decision });
            }
        }
    }
    outcomes.sort_by_key(|outcome| outcome.line);
    if outcomes.is_empty() {
        return Err(Error::format(path, "it has no examples under `allow`, `ask` or `deny`"));
    }
    Ok(outcomes)
}

fn read(entry: toml::Value) -> Result<(Call, Example), String> {
    let mut example = match entry {
        toml::Value::String(command) => Example { command: Some(command), ..Example::default() },
        table => table.try_into().map_err(|cause: toml::de::Error| cause.message().to_owned())?,
    };
    match (example.command.take(), example.tool.take(), example.input.take()) {
        (Some(command), None, None) => Ok((Call::bash(&command), example)),
        (None, Some(tool), input) => {
            Ok((Call::new(tool, input.unwrap_or_else(|| serde_json::json!({}))), example))
        }
        _ => Err("an example has either a `command`, or a `tool` with its `input`".into()),
    }
}
