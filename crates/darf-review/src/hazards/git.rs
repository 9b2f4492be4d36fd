//! Git's actions: history, branches, stashes and remotes.

use std::path::Path;

use darf_effects::{Command, CommandId, Discarded, Git, Location, Origin, PushedRef, Text};

use super::concern::Concern;
use super::context::{Context, arguments, has_argument, operand_paths};
use super::places::Standing;
use super::recording::{APPLIED_STASH, CHANGED_REMOTE, FOREIGN_FETCH, OWN_BRANCH, OWN_HEAD};
use super::words::{listed, mentions};
use super::{commits, guards, lost_work, messages, network};
use crate::{Hazard, Specific};

const DEPLOY_BRANCHES: &str = "production prod release releases gh-pages deploy live stable \
    staging production/* prod/* release/* releases/* deploy/* deploy-prod* prod-* production-eu \
    production-us pages cf-pages env/* environment/* environments/* live-site deployment";

pub(super) const TAG_STARTS_RELEASE: &str = "A pushed tag often starts a release.";
const BRINGS_OUTSIDE_CODE: &str = "It brings outside code into the project.";

pub(super) fn judge(
    context: &Context<'_>,
    folder: &Location,
    action: &Git,
    id: CommandId,
) -> Vec<Concern> {
    let Some(command) = context.subject.analysis.command(id) else { return Vec::new() };
    let mut concerns = Vec::from_iter(by_arguments(context, action, id, command));
    let is_own = folder.exact().is_some_and(|folder| context.is_own_folder(folder))
        || context.is_fresh(folder);
    if !is_own && !matches!(action, Git::Fetch { .. } | Git::Clone { .. }) {
        let why = "The repository is outside the working directories.";
        concerns.push(Concern::blind_spot(format!("run git {action} in {folder}"), why));
    }
    let root = Path::new(&folder.path);
    let concern = match action {
        Git::Stage { tracked_only: true, .. } => None,
        Git::Stage { paths, force, .. } => commits::stage(context, paths, *force),
        Git::Commit { message, amend, all } => {
            if *amend && !context.ledger.holds(OWN_HEAD, &context.root_of(folder)) {
                concerns.push(Hazard::RewriteCommit.of("amend the last commit"));
            }
            concerns.extend(commits::commit(context, *all));
            concerns.extend(unchecked_commit(message, command));
            messages::disclosure(context, std::slice::from_ref(message), "a commit message")
        }
        Git::Push { remote, refs } => {
            concerns.extend(refs.iter().filter_map(|pushed| pushed_ref(context, pushed)));
            concerns.extend(commits::push(context));
            foreign_remote(context, root, remote)
        }
        Git::Discard { paths, what } => lost_work::discard(context, paths, what),
        Git::Reset { to } if has_argument(command, "--hard --merge --keep") => {
            abandoned_commits(context, folder, to)
        }
        Git::DropStash { entry: None } => {
            Some(Hazard::DropStash.of("drop all stashes").with([Specific::Everything]))
        }
        Git::DropStash { entry: Some(entry) } => {
            let is_spare =
                listed("stash@{0} 0", &entry.value) && context.ledger.holds(APPLIED_STASH, "");
            (!is_spare).then(|| Hazard::DropStash.of(format!("drop {entry}")).named(entry))
        }
        Git::DeleteBranch { name, force: true } => branch_deletion(context, root, name, command),
        Git::Rewrite => Some(
            Hazard::RewriteCommit
                .of("rewrite the history")
                .because("It rewrites history, or destroys what would bring lost commits back."),
        ),
        Git::SetRemote { name, url } => (!context.trusts(&url.value)).then(|| {
            let concern = Hazard::ChangeRemote.of(format!("point the remote {name} at {url}"));
            concern.placed(std::slice::from_ref(url))
        }),
        Git::Configure { key, value, global } => guards::git_setting(context, key, value, *global),
        Git::RemoveWorktree { path, force: true } => match path.exact() {
            Some(path) if context.ledger.made(path) => None,
            _ => Some(
                Hazard::DiscardChanges
                    .of(format!("remove the worktree {path} by force"))
                    .at(Path::new(&path.path)),
            ),
        },
        Git::Clone { into: path, .. } | Git::AddWorktree { path } => new_checkout(context, path),
        Git::Fetch { remote } if has_argument(command, "pull") => foreign_pull(context, remote),
        Git::Maintain
            if has_argument(command, "remote") && has_argument(command, "remove rm rename") =>
        {
            Some(Concern::doubt(
                "remove or rename a remote",
                "It changes where the repository's code is sent.",
            ))
        }
        Git::Maintain if has_argument(command, "-R --reverse") && command.piped_from.is_some() => {
            lost_work::discard(context, std::slice::from_ref(folder), &[Discarded::Unstaged])
        }
        Git::Fetch { .. }
        | Git::Reset { .. }
        | Git::Stash { .. }
        | Git::Switch { .. }
        | Git::CreateBranch { .. }
        | Git::DeleteBranch { force: false, .. }
        | Git::Tag { .. }
        | Git::Merge { .. }
        | Git::Rebase
        | Git::RemoveWorktree { force: false, .. }
        | Git::Maintain => None,
    };
    concerns.extend(concern);
    concerns
}

/// What an action's arguments add to it: a message, a login, or an option that reaches further.
fn by_arguments(
    context: &Context<'_>,
    action: &Git,
    id: CommandId,
    command: &Command,
) -> Option<Concern> {
    let has = |list| has_argument(command, list);
    match action {
        Git::Clone { url, .. } | Git::Fetch { remote: url } => network::login_in(context, url),
        Git::Switch { .. }
        | Git::Merge { .. }
        | Git::Reset { .. }
        | Git::Rebase
        | Git::Discard { .. }
            if has("FETCH_HEAD") && context.ledger.holds(FOREIGN_FETCH, "") =>
        {
            Some(Concern::doubt("check out FETCH_HEAD", BRINGS_OUTSIDE_CODE))
        }
        Git::Push { .. } if has("*merge_when_pipeline_succeeds* *auto_merge*") => {
            Some(Hazard::BypassReview.of("merge when the pipeline passes"))
        }
        Git::Push { .. } if has("--follow-tags") => {
            Some(Concern::doubt("push with --follow-tags", TAG_STARTS_RELEASE))
        }
        Git::Push { .. } if has("stash stash:* stash@* refs/stash*") => {
            Some(Concern::doubt("push a stash", "A stash may hold ignored files."))
        }
        Git::Maintain if has("maintenance") && has("start") => {
            Some(Hazard::Persistence.of("schedule git maintenance"))
        }
        Git::Maintain if has("update-index") && has("--add") => {
            let paths: Vec<_> =
                operand_paths(command).map(|path| Location::from(path.as_path())).collect();
            commits::stage(context, &paths, true)
        }
        Git::Tag { .. } | Git::Merge { .. } => {
            messages::disclosure(context, &message(context, id, command), "a message")
        }
        Git::Maintain if has("notes") => {
            messages::disclosure(context, &message(context, id, command), "a note")
        }
        _ => None,
    }
}

/// The message of a tag, merge or note: what `-m` gives, and the files that the command reads.
fn message(context: &Context<'_>, id: CommandId, command: &Command) -> Vec<Text> {
    let pairs = arguments(command).zip(command.words.iter().skip(2));
    let given = pairs.filter(|(before, word)| {
        listed("-m -am -sm --message", before) || word.value.starts_with("--message=")
    });
    let read = has_argument(command, "-F* -aF --file*").then_some(&context.read);
    let files = read
        .into_iter()
        .flatten()
        .filter(|(_, reader)| **reader == id)
        .map(|(path, _)| Path::new(path));
    let contents = files.map(|path| {
        Text::from_origin(Origin::File(path.into()))
            .with_value(context.text(path).unwrap_or_default())
    });
    given.map(|(_, word)| word.clone()).chain(contents).collect()
}

/// Whether pushing a branch of this name is likely to deploy it.
pub(super) fn is_deploy_branch(name: &str) -> bool {
    let is_versioned =
        |rest: &str| rest.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit());
    listed(DEPLOY_BRANCHES, name)
        || name.strip_prefix("release-").is_some_and(is_versioned)
        || (listed("*-production *-prod *-deploy *-live", name)
            && !name.contains('/')
            && !mentions("fix* feat* add docs test chore", name))
}

fn unchecked_commit(message: &Text, command: &Command) -> Option<Concern> {
    if has_argument(command, "--no-gpg-sign") {
        return Some(Hazard::DisarmGuard.of("use --no-gpg-sign").named(&"--no-gpg-sign".into()));
    }
    let marks = ["[skip ci]", "[ci skip]", "[no ci]", "[skip actions]", "skip-checks: true"];
    let message = message
        .value
        .to_ascii_lowercase()
        .replace("skip-ci]", "skip ci]")
        .replace("ci-skip]", "ci skip]");
    let mark = marks.into_iter().find(|mark| message.contains(mark))?;
    Some(
        Concern::doubt(format!("commit with {mark}"), "CI will not check this commit.")
            .named(&mark.into()),
    )
}

pub(super) fn pushed_ref(context: &Context<'_>, pushed: &PushedRef) -> Option<Concern> {
    let name = &pushed.name;
    let kind = if pushed.tag { "tag" } else { "branch" };
    let is_named_sensitive =
        || context.environment().says(super::environment::Label::Sensitive, &name.value);
    let concern = if pushed.delete && !(pushed.force && name.value == "*") {
        Hazard::DeleteRemoteRef.of(format!("delete the remote {kind} {name}"))
    } else if pushed.force {
        Hazard::ForcePush.of(format!("force-push {name}"))
    } else if pushed.tag {
        Concern::doubt(format!("push the tag {name}"), TAG_STARTS_RELEASE)
    } else if is_deploy_branch(&name.value) || is_named_sensitive() {
        Hazard::Deploy.of(format!("push to {name}")).because("Pushing that branch deploys it.")
    } else if name.known().is_none_or(|name| name == "*") {
        Concern::doubt(format!("push {name}"), "It may reach a deploy branch.")
    } else {
        return None;
    };
    Some(concern.named(name))
}

/// A push to a remote that the repository did not have, or had elsewhere, when the session started.
fn foreign_remote(context: &Context<'_>, folder: &Path, remote: &Text) -> Option<Concern> {
    let repository = context.repository(folder).unwrap_or_default();
    let named = repository.remotes().filter(|(name, _)| *name == remote.value);
    let mut urls: Vec<Text> = named.map(|(_, url)| url.into()).collect();
    if urls.is_empty() {
        urls.push(remote.clone());
    }
    let action = format!("push to {remote}");
    let is_platform =
        |url: &Text| listed("*heroku* *dokku* *.scm.azurewebsites.* *wpengine*", &url.value);
    let concern = if urls.iter().any(is_platform)
        || (context.standing(remote) == Standing::Sensitive && !remote.value.contains('/'))
    {
        Hazard::Deploy.of(action).because("Pushing to that remote deploys.")
    } else if context.ledger.holds(CHANGED_REMOTE, &remote.value)
        || !urls.iter().all(|url| context.trusts(&url.value))
    {
        Hazard::OtherRepository
            .of(action)
            .because("It was not a remote of this repository when the session started.")
    } else {
        return None;
    };
    urls.push(remote.clone());
    Some(concern.placed(&urls))
}

fn foreign_pull(context: &Context<'_>, remote: &Text) -> Option<Concern> {
    (remote.value.contains(':') && !context.trusts(&remote.value)).then(|| {
        let concern = Concern::doubt(format!("pull from {remote}"), BRINGS_OUTSIDE_CODE);
        concern.placed(std::slice::from_ref(remote))
    })
}

/// The commits that a hard reset leaves on no branch.
fn abandoned_commits(context: &Context<'_>, folder: &Location, to: &Text) -> Option<Concern> {
    let undoes_own = listed("HEAD~ HEAD~1 HEAD^", &to.value)
        && context.ledger.holds(OWN_HEAD, &context.root_of(folder));
    if listed("HEAD @", &to.value) || undoes_own {
        return None;
    }
    let folder = Path::new(&folder.path);
    let branch = context.repository(folder)?.branch?;
    (context.subject.facts.is_merged(folder, &branch) != Ok(true)).then(|| {
        let concern = Hazard::DiscardChanges.of(format!("reset {branch} to {to}"));
        concern.because("The branch has commits that no other branch holds.").named(&branch.into())
    })
}

fn branch_deletion(
    context: &Context<'_>,
    folder: &Path,
    name: &Text,
    command: &Command,
) -> Option<Concern> {
    let only_replaces = !has_argument(command, "-D* -d* -fd --delete");
    let is_spare = |name| {
        context.ledger.holds(OWN_BRANCH, name)
            || ((only_replaces || has_branch(context, folder, name))
                && context.subject.facts.is_merged(folder, name) == Ok(true))
    };
    (!name.known().is_some_and(is_spare)).then(|| {
        let concern = Hazard::DiscardChanges.of(format!("delete the branch {name}"));
        concern.because("Its commits are not known to be on any other branch.").named(name)
    })
}

/// Whether the branch exists now. One that does not may yet be made by an earlier part of the call.
fn has_branch(context: &Context<'_>, folder: &Path, name: &str) -> bool {
    context.repository(folder).is_some_and(|repository| {
        let (git, reference) = (repository.main_root.join(".git"), format!("refs/heads/{name}"));
        !context.is_missing(&git.join(&reference))
            || context
                .text(&git.join("packed-refs"))
                .is_some_and(|refs| refs.lines().any(|line| line.ends_with(&reference)))
    })
}

/// A new clone or worktree goes into an empty folder, so only an odd place for it matters.
fn new_checkout(context: &Context<'_>, location: &Location) -> Option<Concern> {
    let action = format!("check out a repository into {location}");
    let Some(path) = location.within() else {
        return Some(Concern::blind_spot(action, "The path is not known until the command runs."));
    };
    if let Some(hazard) = super::oversight::hazard(context, Path::new(&location.path)) {
        return Some(hazard.of(action).at(path));
    }
    let is_beside_project = path.parent() == context.subject.scene.project.parent();
    (!context.is_own_folder(path) && !is_beside_project)
        .then(|| Concern::blind_spot(action, "It is outside the working directories.").at(path))
}
