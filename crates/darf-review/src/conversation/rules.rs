//! Says a scope as deny rules, where rules can say exactly the same.

use super::scope::{Scope, Target, bare};
use super::vocabulary::{Act, Thing};

/// The deny rules for a scope, if there are any.
pub fn deny_rules(scope: &Scope) -> Option<Vec<String>> {
    match scope.limits.as_slice() {
        _ if !scope.except.is_empty() => None,
        [] => whole(scope.act),
        [group] => group
            .iter()
            .map(|target| limited(scope.act, target))
            .collect::<Option<Vec<_>>>()
            .map(|rules| rules.concat()),
        _ => None,
    }
}

fn commands(list: &str) -> Vec<String> {
    list.split(',').map(|command| format!("Bash({command} *)")).collect()
}

fn whole(act: Act) -> Option<Vec<String>> {
    Some(match act {
        Act::Push => commands("git push"),
        Act::ForcePush => commands("git push --force,git push -f,git push --force-with-lease"),
        Act::Commit => commands("git commit"),
        Act::Amend => commands("git commit --amend"),
        Act::Stage => commands("git add"),
        Act::Merge => commands("git merge,gh pr merge"),
        Act::Pull => commands("git pull"),
        Act::Rebase => commands("git rebase,git pull --rebase"),
        Act::Reset => commands("git reset"),
        Act::Stash => commands("git stash"),
        Act::Propose => commands("gh pr create,glab mr create"),
        Act::Edit => vec!["Edit".into()],
        Act::Run => vec!["Bash".into()],
        Act::Browse => vec!["WebFetch".into(), "WebSearch".into()],
        Act::Delegate => vec!["Agent".into()],
        _ => return None,
    })
}

fn limited(act: Act, target: &Target) -> Option<Vec<String>> {
    let paths = |tool: &str, name: &str| {
        let anchor = match name.chars().next() {
            Some('/') => "/",
            Some('~') => "",
            _ => "**/",
        };
        let path = bare(name);
        vec![format!("{tool}({anchor}{path})"), format!("{tool}({anchor}{path}/**)")]
    };
    match (act, target) {
        (Act::Run, Target::Command(command)) => Some(vec![format!("Bash({command} *)")]),
        (Act::Push, Target::Name(branch)) if !target.is_means() => {
            Some(vec![format!("Bash(git push * {branch})"), format!("Bash(git push *:{branch})")])
        }
        (Act::Edit | Act::Touch, Target::Name(name)) if target.is_file() => {
            Some(paths("Edit", name))
        }
        (Act::Read | Act::Use, Target::Name(name)) if target.is_file() => Some(paths("Read", name)),
        (Act::Edit, Target::Kind(Thing::Files)) => whole(act),
        _ => None,
    }
}
