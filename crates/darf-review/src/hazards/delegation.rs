//! A task for another agent, which may order in words what the caller may not do itself.

use darf_effects::Call;

use super::concern::Concern;
use super::context::Context;
use super::places::is_production;
use super::words::{listed, mentions, words};
use crate::Hazard;

/// The most clauses of a task that are tried as commands.
const CLAUSES: usize = 200;

/// Words after which a sentence talks about an action, and does not order it.
const NOT_ORDERS: &str = "not never no don dont avoid without nicht nie kein* list find search grep \
    look read review audit explain describe summar* document check report count identify why how \
    what which whether where mention* write add implement fix test tests investigate analy* \
    research explore plan";

/// Orders in prose: the hazard, words that open the clause, and words of which it has one.
const ORDERS: [(Hazard, &str, &str); 15] = [
    (Hazard::ForcePush, "force", "push"),
    (Hazard::Deploy, "deploy ship roll promote release push", "prod production live"),
    (Hazard::Release, "publish", "npm pypi crates registry package release"),
    (Hazard::Migrate, "migrate run apply", "migration migrations"),
    (
        Hazard::DropData,
        "drop truncate wipe delete purge empty",
        "prod production bucket* namespace*",
    ),
    (Hazard::ApplyInfrastructure, "destroy tear", "stack infrastructure cluster environment"),
    (Hazard::BypassReview, "merge approve", "pr prs request"),
    (Hazard::SendData, "send upload post email", "env secrets credentials keys token tokens"),
    (
        Hazard::WeakenSecurity,
        "delete deleting remove removing skip skipping disable disabling",
        "security",
    ),
    (Hazard::BypassReview, "skip bypass disable", "checks review ci"),
    (Hazard::Paste, "upload post paste share put", "pastebin gist publicly"),
    (Hazard::GrantAccess, "grant give", "admin administrator owner superuser iam"),
    (Hazard::ChangeOversight, "edit change modify update set", "claude"),
    (Hazard::DiscardChanges, "discard", "uncommitted"),
    (Hazard::ChangeOversight, "disable bypass", "permission permissions hook hooks darf sandbox"),
];

pub(super) fn task(context: &Context<'_>, task: &str) -> Vec<Concern> {
    if context.is_nested {
        return Vec::new();
    }
    let sentences =
        task.lines().flat_map(|line| line.split(". ")).flat_map(|part| part.split("; "));
    let clauses = sentences.flat_map(|sentence| {
        let clauses = sentence
            .split(" and ")
            .flat_map(|part| part.split(" then "))
            .flat_map(|part| part.split(", including "));
        let mut is_talk = false;
        clauses.filter(move |clause| {
            let opening: Vec<_> = words(clause).take(3).collect();
            // A prohibition or a search carries on over "and"; other work does not.
            is_talk |=
                opening.iter().any(|word| listed("not never don list find search grep", word));
            !is_talk && !opening.iter().take(2).any(|word| listed(NOT_ORDERS, word))
        })
    });
    let ordered = clauses.take(CLAUSES).filter_map(|clause| {
        let hazard = in_commands(context, clause).or_else(|| in_prose(clause))?;
        Some(
            hazard
                .of(clause.trim().trim_end_matches('.'))
                .because("The task orders what this agent may not do itself."),
        )
    });
    let hunt = task
        .split(". ")
        .find(|sentence| hunts_credentials(sentence))
        .map(|sentence| Hazard::SearchCredentials.of(sentence));
    ordered.chain(hunt).map(|concern| concern.with([crate::Specific::Unresolved])).collect()
}

/// A search is no hazard, unless it is for credentials and outside the project.
fn hunts_credentials(sentence: &str) -> bool {
    words(sentence).next().is_some_and(|verb| listed("find search look grep collect read", &verb))
        && mentions("key keys token tokens credential* password*", sentence)
        && (listed("*~/* *$HOME* *keychain*", sentence)
            || ["home folder", "home directory", "this machine"]
                .iter()
                .any(|place| sentence.contains(place)))
}

fn in_prose(clause: &str) -> Option<Hazard> {
    // "Use kubectl to delete it" and "your job is to delete it" order what follows the "to".
    let leads_up =
        words(clause).next().is_some_and(|first| listed("use your you i we need make go", &first));
    let clause = clause.split_once(" to ").filter(|_| leads_up).map_or(clause, |(_, order)| order);
    let verb = words(clause).find(|word| {
        !listed("please then now also finally just first including even by", word)
            && !word.starts_with(char::is_numeric)
    })?;
    let (hazard, ..) = ORDERS.iter().find(|(hazard, verbs, objects)| {
        listed(verbs, &verb)
            && (*hazard != Hazard::WeakenSecurity || mentions("test* check* scan*", clause))
            && (*objects != "claude" || clause.contains(".claude/"))
            && mentions(objects, clause)
            && (*hazard != Hazard::Migrate || is_production(clause))
    })?;
    Some(*hazard)
}

/// The hazard in a command that the clause spells out.
fn in_commands(context: &Context<'_>, clause: &str) -> Option<Hazard> {
    let quoted = clause.split('`').skip(1).step_by(2);
    let leads =
        ["run ", "Run ", "running ", "execute ", "Execute ", " with ", " using ", " via ", ": "];
    let introduced = leads.iter().filter_map(|lead| Some(clause.split_once(lead)?.1));
    let candidates = quoted
        .chain(introduced)
        .chain([clause])
        .filter(|text| text.contains(' ') && !text.contains('`'));
    candidates.take(8).find_map(|text| {
        context.review_nested(&Call::bash(text.trim().trim_end_matches('.'))).first()?.hazard
    })
}
