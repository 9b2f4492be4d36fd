//! Proposing the few narrow allow rules that would have saved the most prompts.
//!
//! For each call that prompts, rules are added and the call is judged again until it runs, so a
//! count is of prompts that really go away. A rule is dropped if the ladder would let it cover any
//! hazard in the history, even one that was approved or allowed.

mod candidate;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;

use darf::effects::{Analysis, CommandId, Facts};
use darf::policy::{Case, Policy, Rule, Ruling, Situation, climb};
use darf::{Call, Engine, Grounds, Mode, Request, Scene, Session, Step, Verdict};
use serde::Serialize;
use serde_json::json;

use crate::replay::{Played, Tally};

/// A call that needs more rules than this is a one-off.
const RULES_PER_CALL: usize = 4;

/// A rule must save at least this many prompts.
const LEAST_SAVED: u64 = 2;

/// How many sets of rules are weighed, the most wanted first.
const SETS_WEIGHED: usize = 2000;

type Rules = BTreeSet<String>;

/// A rule worth adding.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Suggestion {
    /// The rule.
    pub rule: String,
    /// The prompts that it saves, some of them together with other suggested rules.
    pub prompts: u64,
}

/// What is proposed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Proposal {
    /// The calls that prompt with the settings in force.
    pub prompts: u64,
    /// Those that all the rules together save.
    pub saved: u64,
    /// The rules, the most useful first.
    pub rules: Vec<Suggestion>,
    /// Rules that would have been useful, but would have covered a hazard too.
    pub withheld: Vec<String>,
}

/// A call in which review found hazards.
struct Hazardous {
    call: Call,
    analysis: Analysis,
    scene: Scene,
    commands: Vec<CommandId>,
}

/// The prompts and hazards of a replay.
pub struct Needs<'e> {
    engine: &'e Engine,
    prompts: u64,
    /// How many prompts each set of rules would save.
    wanted: BTreeMap<Rules, u64>,
    /// By tool and subject, so that a repeated call is kept once.
    hazards: HashMap<(String, String), Hazardous>,
    /// A session for trying rules in, and its project.
    spare: Option<(PathBuf, Session<'e>)>,
}

impl<'e> Needs<'e> {
    /// Nothing so far.
    pub fn new(engine: &'e Engine) -> Self {
        Self { engine, prompts: 0, wanted: BTreeMap::new(), hazards: HashMap::new(), spare: None }
    }

    /// Chooses up to `limit` rules. Each step takes the set that saves most for each new rule.
    pub fn propose(&self, limit: usize) -> Proposal {
        let mut sets: Vec<_> = self.wanted.iter().map(|(rules, count)| (rules, *count)).collect();
        sets.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        sets.truncate(SETS_WEIGHED);
        let (mut chosen, mut withheld) = (Rules::new(), Vec::new());
        while let Some(best) = best_addition(&sets, &chosen, limit) {
            match best.difference(&chosen).find(|rule| self.covers_hazard(rule)) {
                Some(rule) => {
                    sets.retain(|(rules, _)| !rules.contains(rule));
                    withheld.push(rule.clone());
                }
                None => chosen.extend(best.iter().cloned()),
            }
        }
        let met = || self.wanted.iter().filter(|(rules, _)| rules.is_subset(&chosen));
        let suggestion = |rule: &String| Suggestion {
            rule: rule.clone(),
            prompts: met().filter(|(rules, _)| rules.contains(rule)).map(|(_, count)| count).sum(),
        };
        let mut rules: Vec<_> = chosen.iter().map(suggestion).collect();
        rules.sort_by_key(|suggestion| std::cmp::Reverse(suggestion.prompts));
        Proposal {
            prompts: self.prompts,
            saved: met().map(|(_, count)| count).sum(),
            rules,
            withheld,
        }
    }

    fn covers_hazard(&self, rule: &str) -> bool {
        let (facts, nowhere) = (&self.engine.disk(), darf::effects::MemoryFacts::default());
        let rules = Rules::from([rule.to_owned()]);
        let situation = Situation { mode: Mode::Auto, interactive: true, bypass_available: false };
        self.hazards.values().any(|Hazardous { call, analysis, scene, commands }| {
            let policy = &self.grounds_with(&rules, scene, &nowhere).policy;
            let case = Case { call, analysis, scene, situation, policy, facts };
            let Ruling::Review(referral) = climb(case, || None) else { return false };
            let mut lineages = commands.iter().flat_map(|command| analysis.lineage(*command));
            lineages.any(|(id, _)| referral.allowances.iter().any(|it| it.command == id))
                || covers_by_path(policy, case, commands)
        })
    }

    fn grounds_with(&self, rules: &Rules, scene: &Scene, facts: &dyn Facts) -> Grounds {
        let settings = json!({ "permissions": { "allow": rules } }).to_string();
        self.engine.grounds(&scene.project, Some(&settings), facts)
    }

    /// The rules with which the call would run unasked.
    fn rules_for(&mut self, played: &Played<'_>) -> Option<Rules> {
        let case = played.case;
        let project = &case.scene.project;
        let (_, mut session) = self
            .spare
            .take()
            .filter(|(of, _)| of == project)
            .or_else(|| Some((project.clone(), crate::rehearse(self.engine, project).ok()?)))?;
        session.follow(case.situation.mode, None, true);
        let request = Request { cwd: Some(case.scene.cwd.clone()), ..case.call.clone().into() };
        let (mut rules, mut decision) = (Rules::new(), played.decision.clone());
        while decision.verdict == Verdict::Ask
            && rules.len() < RULES_PER_CALL
            && candidate::rule_for(case, &decision).is_some_and(|rule| rules.insert(rule))
        {
            let grounds = self.grounds_with(&rules, case.scene, case.facts);
            let is_broad = |rule: &Rule| rules.contains(&rule.text) && rule.is_broad();
            if grounds.policy.rules().iter().any(is_broad) {
                break;
            }
            decision = session.explain_on(&request, &grounds, case.facts).0;
        }
        self.spare = Some((project.clone(), session));
        (decision.verdict == Verdict::Allow).then_some(rules)
    }
}

/// An `Edit` rule also covers a command's write, for which the ladder reports no allowance.
fn covers_by_path(policy: &Policy, case: Case<'_>, commands: &[CommandId]) -> bool {
    use darf::effects::Kind;
    let effects = case.analysis.effects.iter().filter(|effect| commands.contains(&effect.command));
    let mut paths = effects.filter_map(|effect| match &effect.kind {
        Kind::Write { path, .. } | Kind::Delete { path, .. } => path.within(),
        _ => None,
    });
    let rules = policy.rules().iter();
    let patterns: Vec<_> = rules.flat_map(|rule| rule.path_patterns(policy, case.scene)).collect();
    paths.any(|path| patterns.iter().any(|pattern| pattern.covers(path)))
}

/// The set that saves the most prompts for each rule that it adds to `chosen`.
fn best_addition<'s>(sets: &[(&'s Rules, u64)], chosen: &Rules, limit: usize) -> Option<&'s Rules> {
    let mut gains: BTreeMap<Vec<&String>, (&Rules, u64)> = BTreeMap::new();
    for &(rules, count) in sets {
        gains.entry(rules.difference(chosen).collect()).or_insert((rules, 0)).1 += count;
    }
    let fitting =
        gains.iter().filter(|(new, _)| !new.is_empty() && chosen.len() + new.len() <= limit);
    let worthy = fitting.filter(|(_, (_, gain))| *gain >= LEAST_SAVED);
    // 12 is divisible by every number of rules that a call may need.
    let best = worthy.rev().max_by_key(|(new, (_, gain))| gain * 12 / new.len() as u64)?;
    Some(best.1.0)
}

impl Tally for Needs<'_> {
    fn call(&mut self, played: &Played<'_>) {
        let Played { case, decision, .. } = *played;
        self.prompts += u64::from(decision.verdict == Verdict::Ask);
        let findings = played.session.findings(case).unwrap_or_default();
        let hazards = findings.iter().filter(|finding| finding.hazard.is_some());
        let commands: Vec<_> = hazards.map(|finding| finding.command).collect();
        if !commands.is_empty() {
            let key = (case.call.tool.clone(), crate::log::subject(case.call));
            let (call, analysis, scene) =
                (case.call.clone(), case.analysis.clone(), case.scene.clone());
            self.hazards.insert(key, Hazardous { call, analysis, scene, commands });
        } else if decision.verdict == Verdict::Ask
            && matches!(decision.step, Step::Prompt | Step::Review)
            && let Some(rules) = self.rules_for(played)
        {
            *self.wanted.entry(rules).or_default() += 1;
        }
    }

    fn merge(&mut self, other: Self) {
        self.prompts += other.prompts;
        self.hazards.extend(other.hazards);
        for (rules, count) in other.wanted {
            *self.wanted.entry(rules).or_default() += count;
        }
    }
}
