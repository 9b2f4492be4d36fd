//! The deeds of git.

use darf_effects::{CommandId, Discarded, Git, Kind, Location, Text};

use super::{Deed, Depth};
use crate::conversation::Attempt;
use crate::conversation::vocabulary::{Act, Thing};
use crate::hazards::words::mentions;

pub(super) fn of_git(
    deed: &Deed,
    action: &Git,
    folder: &Location,
    attempt: Attempt<'_>,
) -> Vec<Deed> {
    let branch = || {
        let repository = attempt.facts.repository(folder.within()?).ok()??;
        switched_to(deed.command, attempt).or(repository.branch).map(Text::from)
    };
    let here = |act| deed.doing(act).named(&branch());
    let each = |act, paths: &[Location], depth| {
        paths.iter().map(|path| deed.doing(act).at(path, depth)).collect::<Vec<_>>()
    };
    match action {
        Git::Stage { paths, .. } => each(Act::Stage, paths, Depth::Some),
        Git::Commit { amend, all, .. } => {
            let commit = here(if *amend { Act::Amend } else { Act::Commit });
            let stage = all.then(|| deed.doing(Act::Stage).at(folder, Depth::Some).guessed());
            [commit].into_iter().chain(stage.filter(|_| !*amend)).collect()
        }
        Git::Push { remote, refs } => {
            let push = deed.doing(Act::Push).named([remote]).on(&[Thing::Remote]);
            let each_ref = refs.iter().flat_map(|pushed| {
                let one = push
                    .doing(if pushed.force { Act::ForcePush } else { Act::Push })
                    .named([&pushed.name]);
                let one = one.on(&[if pushed.tag { Thing::Tags } else { Thing::Branch }]);
                let deploys = mentions("prod production heroku staging", &one.names.join(" "));
                let also =
                    [(pushed.delete, Act::Delete), (pushed.tag, Act::Tag), (deploys, Act::Deploy)];
                let others =
                    also.into_iter().filter(|(applies, _)| *applies).map(|(_, act)| one.doing(act));
                others.chain([one.clone()]).collect::<Vec<_>>()
            });
            let unnamed = refs.is_empty().then(|| push.clone().named([&Text::unknown()]));
            each_ref.chain(unnamed).chain([push.doing(Act::Network)]).collect()
        }
        Git::Fetch { remote } => {
            let fetch = deed.doing(Act::Network).named([remote]).on(&[Thing::Remote]);
            vec![fetch.doing(Act::Download).guessed(), fetch]
        }
        Git::Clone { url, .. } => vec![deed.doing(Act::Download).named([url])],
        Git::Discard { paths, what } => {
            let resets = attempt
                .analysis
                .command(deed.command)
                .is_some_and(|command| command.words.iter().any(|word| word.value == "reset"));
            let removes =
                what.iter().any(|kind| matches!(kind, Discarded::Untracked | Discarded::Ignored));
            [
                each(Act::Discard, paths, Depth::Some),
                resets.then(|| here(Act::Reset)).into_iter().collect(),
                each(Act::Delete, if removes { paths } else { &[] }, Depth::Some),
            ]
            .concat()
        }
        Git::Reset { .. } => vec![here(Act::Reset)],
        Git::Stash { .. } => vec![deed.doing(Act::Stash).on(&[Thing::Stash])],
        Git::DropStash { entry } => vec![deed.doing(Act::Delete).on(&[Thing::Stash]).named(entry)],
        Git::Switch { to } => vec![deed.doing(Act::Switch).named([to])],
        Git::CreateBranch { name } => vec![deed.doing(Act::Branch).named([name])],
        Git::DeleteBranch { name, .. } => {
            vec![deed.doing(Act::Delete).on(&[Thing::Branch]).named([name])]
        }
        Git::Tag { name, delete } => vec![
            deed.doing(if *delete { Act::Delete } else { Act::Tag })
                .on(&[Thing::Tags])
                .named([name]),
        ],
        Git::Merge { from } => of_integration(&here(Act::Merge).named(from), attempt),
        Git::Rebase => {
            let command = attempt.analysis.command(deed.command);
            let words = command.into_iter().flat_map(|command| &command.words);
            let operands = words.skip_while(|word| word.value != "rebase").skip(1);
            let onto = operands.filter(|word| !word.value.starts_with('-'));
            of_integration(&here(Act::Rebase).named(onto), attempt)
        }
        Git::Rewrite => vec![deed.doing(Act::Rewrite)],
        Git::SetRemote { name, url } => {
            vec![deed.doing(Act::Edit).on(&[Thing::Remote, Thing::Config]).named([name, url])]
        }
        Git::Configure { key, global, .. } => {
            vec![
                deed.doing(Act::Edit)
                    .on(&[Thing::Config, if *global { Thing::Global } else { Thing::Local }])
                    .named([key]),
            ]
        }
        Git::AddWorktree { .. } | Git::Maintain => vec![deed.clone()],
        Git::RemoveWorktree { path, .. } => vec![deed.doing(Act::Delete).at(path, Depth::All)],
    }
}

/// The branch that an earlier command of the same call checked out.
fn switched_to(command: CommandId, attempt: Attempt<'_>) -> Option<String> {
    attempt.analysis.effects.iter().take_while(|effect| effect.command < command).fold(
        None,
        |branch, effect| match &effect.kind {
            Kind::Git { action: Git::Switch { to }, .. } => Some(to.value.clone()),
            _ => branch,
        },
    )
}

/// A merge or rebase is also a pull, or a commit, when the command says so.
fn of_integration(deed: &Deed, attempt: Attempt<'_>) -> Vec<Deed> {
    let says = |list| {
        attempt
            .analysis
            .command(deed.command)
            .is_some_and(|command| command.words.iter().any(|word| mentions(list, &word.value)))
    };
    let also = [("pull", Act::Pull), ("revert cherry", Act::Commit)]
        .into_iter()
        .filter(|(list, _)| says(list));
    also.map(|(_, act)| deed.doing(act)).chain([deed.clone()]).collect()
}
