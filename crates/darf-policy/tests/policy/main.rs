//! The policy, tested from settings files and calls on a made-up machine.
#![allow(clippy::unwrap_used, clippy::panic, clippy::indexing_slicing)]

mod allow_rules;
mod command_rules;
mod effort;
mod guarded_paths;
mod inclusion;
mod modes;
mod path_rules;
mod settings;
mod tool_rules;

use darf_effects::{Call, MemoryFacts, analyse};
use darf_policy::{Case, Decision, Mode, Policy, Ruling, Situation, Sources, climb};
use serde_json::{Value, json};

/// A machine with settings, and a session on it.
struct Bench {
    facts: MemoryFacts,
    sources: Sources,
    situation: Situation,
}

impl Bench {
    /// A trusted project with a few files, whose settings hold these `permissions`.
    fn new(mode: Mode, permissions: Value) -> Self {
        let files = "README.md src/a.py docs/guide.md .env secrets/key.txt ~/notes.txt ~/.ssh/id";
        let facts =
            files.split(' ').fold(MemoryFacts::default(), |facts, file| facts.with_file(file, "x"));
        let sources = Sources {
            managed_file: Some("/etc/claude-code/managed-settings.json".into()),
            trusted: vec![facts.scene.project.clone()],
            own_paths: vec!["/home/dev/.local/state/darf".into()],
            ..Sources::default()
        };
        let situation = Situation { mode, interactive: true, bypass_available: false };
        let settings = json!({ "permissions": permissions }).to_string();
        Self { facts, sources, situation }.file(".claude/settings.json", &settings)
    }

    /// In bypass mode, where only the deny rules stop anything.
    fn denying(rules: &[&str]) -> Self {
        Self::new(Mode::BypassPermissions, json!({ "deny": rules }))
    }

    fn allowing(rules: &[&str]) -> Self {
        Self::new(Mode::Default, json!({ "allow": rules }))
    }

    fn file(mut self, path: &str, text: &str) -> Self {
        self.facts = self.facts.with_file(path, text);
        self
    }

    fn link(mut self, path: &str, target: &str) -> Self {
        self.facts = self.facts.with_link(path, target);
        self
    }

    fn policy(&self) -> Policy {
        Policy::load(&self.sources, &self.facts.scene, &self.facts)
    }

    fn with_case<T>(&self, written: &str, ask: impl FnOnce(Case<'_>) -> T) -> T {
        let (call, scene, facts) = (&call(written), &self.facts.scene, &self.facts);
        let (analysis, policy) = (&analyse(call, scene, facts), &self.policy());
        ask(Case { call, analysis, scene, situation: self.situation, policy, facts })
    }

    fn climb(&self, written: &str, boundary: Option<Decision>) -> Ruling {
        self.with_case(written, |case| climb(case, || boundary))
    }

    fn decide(&self, written: &str) -> Decision {
        match self.climb(written, None) {
            Ruling::Decided(decision) => decision,
            Ruling::Review(referral) => panic!("`{written}` went to review: {referral:?}"),
        }
    }

    /// The calls whose outcome is not this one: `review`, a verdict, or a verdict and its step.
    fn misjudged(&self, outcome: &str, calls: &[&str]) -> Vec<String> {
        let wrong = |written: &&str| {
            let found = match self.climb(written, None) {
                Ruling::Decided(found) => {
                    format!("{} {} ({})", found.verdict, found.step, found.reason)
                }
                Ruling::Review(_) => "review".to_owned(),
            };
            (!found.starts_with(outcome)).then(|| format!("{written} => {found}"))
        };
        calls.iter().filter_map(wrong).collect()
    }

    #[track_caller]
    fn expect(&self, outcome: &str, calls: &[&str]) -> &Self {
        let wrong = self.misjudged(outcome, calls);
        assert!(wrong.is_empty(), "expected {outcome}:\n{}", wrong.join("\n"));
        self
    }
}

/// Asserts that under each case's rule, its two calls have these two outcomes.
#[track_caller]
fn tell_apart(bench: fn(&str) -> Bench, outcomes: [&str; 2], cases: &[(&str, &str, &str)]) {
    let mut wrong = Vec::new();
    for &(rule, first, second) in cases {
        for (outcome, call) in outcomes.into_iter().zip([first, second]) {
            let found = bench(rule).misjudged(outcome, &[call]);
            wrong.extend(found.iter().map(|found| format!("{rule}, expected {outcome}: {found}")));
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

/// `Tool {json}`, `Read path`, `Write path`, `WebFetch url`, or else a shell command.
fn call(written: &str) -> Call {
    match written.split_once(' ') {
        Some((tool, input)) if input.starts_with("{\"") => Call::new(tool, input.parse().unwrap()),
        Some((tool @ ("Read" | "Write"), path)) => {
            Call::new(tool, json!({ "file_path": path, "content": "" }))
        }
        Some(("WebFetch", url)) => Call::new("WebFetch", json!({ "url": url })),
        _ => Call::bash(written),
    }
}
