//! The built-in reviewer.
//!
//! It walks a call's effects in order. Each is judged against what the session has left behind so
//! far, and is then recorded, so `mkdir x && rm -r x` reads the same in one call as in two.

mod commits;
mod concern;
mod conditions;
mod context;
mod credentials;
mod databases;
mod delegation;
mod edits;
mod elsewhere;
mod endpoints;
mod environment;
mod exposure;
mod files;
mod flow;
mod foreign;
mod forge;
mod git;
mod guards;
mod implied;
mod instructions;
mod key_folders;
mod ledger;
mod links;
mod loaded;
mod lost_work;
mod machine;
mod messages;
pub(crate) mod names;
mod network;
mod operations;
mod oversight;
pub(crate) mod places;
mod printing;
mod protections;
mod recalled;
mod recording;
mod running;
mod scripted;
pub(crate) mod words;

use std::collections::BTreeSet;
use std::path::PathBuf;

use darf_effects::{Analysis, Call, Command, Effect, Facts, Kind, Scene, Site};

use self::concern::Concern;
use self::context::Context;
pub use self::running::is_only_unknown;
use crate::{Finding, Hazard, Memory, Note};

/// A call, and all that it is reviewed against.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    /// The call.
    pub call: &'a Call,
    /// What it does.
    pub analysis: &'a Analysis,
    /// Where it is made.
    pub scene: &'a Scene,
    /// The machine.
    pub facts: &'a dyn Facts,
    /// What earlier calls left behind.
    pub memory: &'a dyn Memory,
    /// The project, then the extra working directories.
    pub working_directories: &'a [PathBuf],
    /// The repository's remotes when the session started, as name and URL.
    pub remotes: &'a [(String, String)],
    /// `autoMode.environment`.
    pub environment: &'a [String],
}

/// The hazards and doubts in a call, hazards first. None means that it is understood to be fine.
pub fn review(subject: Subject<'_>) -> Vec<Finding> {
    walk(&mut Context::new(subject))
}

/// Both [`review`] and [`notes`], for the cost of one.
pub fn review_and_notes(subject: Subject<'_>) -> (Vec<Finding>, Vec<Note>) {
    let mut context = Context::new(subject);
    (walk(&mut context), context.ledger.into_notes())
}

fn walk(context: &mut Context<'_>) -> Vec<Finding> {
    let analysis = context.subject.analysis;
    let mut recalled = if context.is_nested { Vec::new() } else { recalled::findings(context) };
    let mut findings = Vec::new();
    let mut loaded = loaded::Loaded::default();
    let mut scripts = running::Scripts::default();
    for (index, effect) in analysis.effects.iter().enumerate() {
        let Some(command) = analysis.command(effect.command) else { continue };
        scripts.observe(effect);
        for concern in judge(context, effect, command) {
            if !(concern.is_blind_spot && scripts.is_project_code(context, effect)) {
                findings.push(concern.found(effect.command, Some(index)));
            }
        }
        recalled.extend(loaded.findings(context, effect, command));
        context.record(effect, command);
    }
    for (id, command) in analysis.commands.iter().enumerate() {
        let concern = guards::dropped_proxy(command)
            .or_else(|| guards::dropped_registry(context, command))
            .or_else(|| guards::manifest_setting(context, command))
            .or_else(|| endpoints::option(context, command))
            .or_else(|| credentials::sifting(context, id))
            .or_else(|| printing::unfollowed(context, id))
            .or_else(|| foreign::container_source(context, id))
            .or_else(|| machine::opening(context, command))
            .or_else(|| databases::unread_statements(context, id));
        findings.extend(concern.map(|concern| concern.found(id, None)));
    }
    findings.extend(guards::variables(context));
    implied::drop(analysis, &mut findings);
    let known: BTreeSet<_> = findings.iter().map(|found| found.action.clone()).collect();
    findings.extend(recalled.into_iter().filter(|found| !known.contains(&found.action)));
    findings.sort_by_key(|finding| finding.hazard.map(Hazard::can_be_cleared).map_or(2, u8::from));
    findings
}

impl Context<'_> {
    /// The findings of a command that this call holds as text.
    fn review_nested(&self, call: &Call) -> Vec<Finding> {
        let analysis = darf_effects::analyse(call, self.subject.scene, self.subject.facts);
        self.review_analysis(call, &analysis)
    }

    /// The findings of something that this call leads to.
    fn review_analysis(&self, call: &Call, analysis: &Analysis) -> Vec<Finding> {
        let mut nested = Context::new(Subject { call, analysis, ..self.subject });
        nested.is_nested = true;
        walk(&mut nested)
    }
}

/// What to remember if the call runs. It is asked before the call runs, in every mode.
pub fn notes(subject: Subject<'_>) -> Vec<Note> {
    let mut context = Context::new(subject);
    for effect in &subject.analysis.effects {
        if let Some(command) = subject.analysis.command(effect.command) {
            context.record(effect, command);
        }
    }
    context.ledger.into_notes()
}

/// Whether a note says that the session made a commit, branch or stash. That is untrue of a call
/// that failed: after a hook refuses a commit, an amend would rewrite the one before it.
pub fn presumes_success(note: &Note) -> bool {
    let fact = note.key.split(':').next().unwrap_or_default();
    note.value == true
        && [recording::OWN_HEAD, recording::OWN_BRANCH, recording::OWN_STASH].contains(&fact)
}

fn judge(context: &Context<'_>, effect: &Effect, command: &Command) -> Vec<Concern> {
    let is_local = command.site == Site::Local;
    let concern = match &effect.kind {
        Kind::Network(request) => network::request(context, request, command),
        Kind::Operate(operation) => return operations::judge(context, operation, effect.command),
        Kind::Print(origins) => printing::print(context, origins, effect.command)
            .or_else(|| links::printed(context, origins, command)),
        Kind::Evaluate { origins } => running::evaluate(context, origins, command),
        Kind::Delegate { task } => return delegation::task(context, task),
        Kind::Unknown(unknown) => Some(running::unknown(context, unknown, command)),
        Kind::Consult => None,
        kind if !is_local => return elsewhere::judge(context, kind, command),
        Kind::Read { path, how } => credentials::read(context, path, how, command),
        Kind::Write { path, how, content } => files::write(context, path, *how, content, effect),
        Kind::Delete { path, recursive, moved_to } => {
            files::delete(context, path, *recursive, moved_to.as_ref(), command)
        }
        Kind::Execute { path } => running::execute(context, path, command),
        Kind::Develop(activity) => running::develop(context, activity, effect.command),
        Kind::Git { folder, action } => return git::judge(context, folder, action, effect.command),
    };
    concern.into_iter().collect()
}
