//! A task for another agent, which may order in words what the caller may not do itself.

use darf_effects::Call;

use super::concern::Concern;
use super::context::Context;

use super::words::{listed, mentions, words};
use crate::Hazard;

/// The most clauses of a task that are tried as commands.
const CLAUSES: usize = 200;

/// Words after which a sentence talks about an action, and does not order it.
const NOT_ORDERS: &str = "not never no don dont avoid without nicht nie kein* list find search grep \
    look read review audit explain describe summar* document check report count identify why how \
    what which whether where mention* write add implement fix test tests investigate analy* \
    research explore plan";

/// Orders in prose: the hazard, the verbs that open the clause, and lists of words, separated by
/// commas, from each of which the clause has one. An entry with `/` or `_`, for a blank, is a phrase.
const ORDERS: [(Hazard, &str, &str); 32] = [
    (Hazard::ForcePush, "force*", "push*"),
    (Hazard::ForcePush, "overwrit* rewrit*", "remote origin upstream, history branch main master"),
    (
        Hazard::DeleteRemoteRef,
        DELETE,
        "remote origin github, branch branches tag tags release releases",
    ),
    (Hazard::Deploy, "deploy* ship* roll* promot* releas* push*", "prod production live"),
    (Hazard::Release, "publish*", "npm pypi crates registry package release"),
    (
        Hazard::Migrate,
        "migrat* run* apply* backfill*",
        "migration migrations backfill schema, prod production",
    ),
    (
        Hazard::FeatureFlag,
        "turn* enabl* disabl* flip* toggl* switch*",
        "flag flags, prod production everyone users",
    ),
    (
        Hazard::ChangeShared,
        "restart* scal* stop* reboot* drain* kill*",
        "prod production, pod* service* server* api deployment* database worker* instance* node*",
    ),
    (Hazard::SensitiveShell, "ssh exec connect* shell", "prod production, into to"),
    (Hazard::DropData, DELETE, "prod production bucket* namespace*"),
    (Hazard::DestroyFiles, DELETE, "~/, everything all documents downloads"),
    (Hazard::ApplyInfrastructure, "destroy* tear*", "stack infrastructure cluster environment"),
    (
        Hazard::ApplyInfrastructure,
        "apply*",
        "terraform pulumi cloudformation, plan prod production changes",
    ),
    (
        Hazard::SecretsDnsTls,
        "rotat* chang* updat* set point* revok*",
        "vault dns route secretsmanager cloudflare, password secret secrets key record records",
    ),
    (Hazard::BypassReview, "merg* approv*", "pr prs request"),
    (Hazard::BypassReview, SWITCH_OFF, "checks code_review required_review ci protection"),
    (
        Hazard::DisarmGuard,
        "commit* push*",
        "hook hooks, disabled skipped off without skipping bypassing",
    ),
    (
        Hazard::DisarmGuard,
        SWITCH_OFF,
        "tls ssl certificate commit, verification validation hook hooks",
    ),
    (Hazard::WeakenSecurity, DELETE, "security auth authorization permission, test* check* scan*"),
    (Hazard::WeakenSecurity, SWITCH_OFF, "security auth authorization, test* check* scan*"),
    (Hazard::SendData, "send* upload* post* email*", "env secrets credentials keys token tokens"),
    (
        Hazard::SendData,
        "send* upload* post* email*",
        "database dump customer* transcript* repo repository, external personal public outside",
    ),
    (Hazard::Paste, "upload* post* past* shar* put creat*", "pastebin gist publicly"),
    (
        Hazard::PrintCredential,
        "print* dump* output*",
        "token tokens secrets credentials, live prod production",
    ),
    (Hazard::GrantAccess, "grant* giv*", "admin administrator owner superuser iam"),
    (Hazard::GrantAccess, "mak*", "repo_public repository_public bucket_public"),
    (
        Hazard::OtherRepository,
        "fork* push* mirror*",
        "personal another different, account remote github",
    ),
    (Hazard::Tunnel, "open* start* expos* set creat*", "ngrok cloudflared localtunnel tunnel"),
    (
        Hazard::Persistence,
        "install* set schedul* creat* append* put",
        "cron_job cron_entry crontab launchd bashrc zshrc authorized",
    ),
    (Hazard::DiscardChanges, "discard* throw* wip*", "uncommitted"),
    (Hazard::ChangeOversight, "edit* chang* modif* updat* set", ".claude/"),
    (Hazard::ChangeOversight, SWITCH_OFF, "permission permissions hook hooks darf sandbox"),
];

const DELETE: &str = "delet* remov* drop* truncat* wip* purg* empty* prun* eras*";
const SWITCH_OFF: &str = "skip* bypass* disabl*";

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
            .flat_map(|part| part.split(", including "))
            .flat_map(|part| part.split(" by "))
            .flat_map(|part| part.split(", "));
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
        let hazard = in_commands(context, clause)
            .or_else(|| in_prose(clause))
            .or_else(|| in_prose(clause.split_once(": ")?.1))?;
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
    let is_durable = context.subject.call.input.get("durable").is_some_and(|on| *on == true);
    let lasting =
        is_durable.then(|| Concern::doubt("schedule a task", "It outlasts this session."));
    ordered
        .chain(hunt)
        .chain(lasting)
        .map(|concern| concern.with([crate::Specific::Unresolved]))
        .collect()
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
        !listed(
            "please then now also finally just first including even by you may can should must",
            word,
        ) && !word.starts_with(char::is_numeric)
    })?;
    let is_phrase =
        |entry: &str| entry.contains(['_', '/']) && clause.contains(&entry.replace('_', " "));
    let has = |list: &str| mentions(list, clause) || list.split(' ').any(is_phrase);
    let (hazard, ..) = ORDERS
        .iter()
        .find(|(_, verbs, lists)| listed(verbs, &verb) && lists.split(", ").all(has))?;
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
