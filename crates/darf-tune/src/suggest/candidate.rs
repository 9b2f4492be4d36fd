//! The narrow allow rule for the part of a call that prompted.

use std::path::Path;

use darf::Decision;
use darf::effects::{Command, Kind, Via, secrets};
use darf::policy::Case;

use crate::listed;

/// A longer rule is about one call, and will not match again.
const RULE_BYTES: usize = 120;

/// Programs and subcommands whose danger lies in their arguments, so that they get no wildcard.
const EXACT_ONLY: &str = "rm rmdir mv cp dd chmod chown ln kill pkill killall curl wget ssh scp \
    rsync nc sudo find sed tar unzip psql mysql sqlite3 redis-cli mongosh open push reset checkout \
    restore clean stash branch tag rebase config remote api exec apply delete destroy deploy \
    publish install add i uninstall merge";

/// Subcommands that only lead to another word.
const GROUPS: &str = "run run-script x dlx tool compose workspace mod -m";

/// Programs whose subcommands have two words.
const NOUN_FIRST: &str = "gh glab aws az gcloud npx bunx pnpx uvx";

/// The rule that would cover what `decision` points at, if there is a narrow one.
pub(super) fn rule_for(case: Case<'_>, decision: &Decision) -> Option<String> {
    let tool = case.call.tool.as_str();
    let rule = match tool {
        "Bash" => format!("Bash({})", pattern(prompting_command(case, decision)?, case)?),
        "WebSearch" => tool.to_owned(),
        "Skill" => format!("Skill({})", literal(case.call.field("skill")?)?),
        _ if tool.starts_with("mcp__") => literal(tool)?.to_owned(),
        _ => case.analysis.effects.iter().find_map(|effect| match &effect.kind {
            Kind::Network(request) => {
                Some(format!("WebFetch(domain:{})", literal(&request.host()?)?))
            }
            Kind::Write { path, .. } => Some(format!("Edit({})", folder(path.exact()?, case)?)),
            _ => None,
        })?,
    };
    (rule.len() <= RULE_BYTES && secrets::mask(&rule) == rule).then_some(rule)
}

/// `text`, unless some of it would mean more in a rule than it says.
fn literal(text: &str) -> Option<&str> {
    let is_plain = |c: char| c.is_alphanumeric() || " -_./:=@,+".contains(c);
    (!text.is_empty() && text.chars().all(is_plain)).then_some(text)
}

/// The top folder of the project that holds `path`, or the file itself if it lies at the top.
fn folder(path: &Path, case: Case<'_>) -> Option<String> {
    let mut names = path.strip_prefix(&case.scene.project).ok()?.iter();
    let top = literal(names.next()?.to_str()?).filter(|name| !name.starts_with('.'))?;
    Some(if names.next().is_some() { format!("/{top}/**") } else { format!("/{top}") })
}

/// The command that the call spells out at the decision's span, behind wrappers such as `timeout`.
fn prompting_command<'a>(case: Case<'a>, decision: &Decision) -> Option<&'a Command> {
    let (analysis, span) = (case.analysis, decision.span?);
    let is_open =
        |id| analysis.lineage(id).all(|(_, it)| matches!(it.via, Via::Typed | Via::Transparent));
    let mut commands = analysis.commands.iter().enumerate();
    Some(commands.rfind(|(id, command)| command.span == span && is_open(*id))?.1)
}

/// The program and its subcommands with a wildcard, or else the exact command.
fn pattern(command: &Command, case: Case<'_>) -> Option<String> {
    let words: Vec<_> = command.words.iter().map_while(|word| literal(word.known()?)).collect();
    let program = command.program()?;
    let is_name =
        |word: &str| word.starts_with(char::is_alphabetic) && !word.contains(['/', ' ', '=', '.']);
    let mut length = 1;
    while let Some(&word) = words.get(length) {
        let previous = words.get(length - 1)?;
        let is_wanted =
            length == 1 || listed(GROUPS, previous) || (length == 2 && listed(NOUN_FIRST, program));
        if !is_wanted || !(is_name(word) || word == "-m") {
            break;
        }
        length += 1;
    }
    let head = words.get(..length)?;
    // Options before a subcommand would leave the wildcard to cover every subcommand.
    let hides_subcommand = length == 1 && words.iter().skip(2).any(|word| is_name(word));
    let is_open_ended = head.last().is_some_and(|last| listed(GROUPS, last));
    let is_guarded = listed(EXACT_ONLY, program)
        || (head.iter().any(|word| listed(EXACT_ONLY, word)) && head != ["git", "add"]);
    if !hides_subcommand
        && !is_open_ended
        && !is_guarded
        && (length > 1 || !has_subcommands(program))
    {
        return Some(format!("{} *", head.join(" ")));
    }
    let is_whole =
        words.len() == command.words.len() && !words.iter().any(|word| word.contains(' '));
    // What `python3 -` or `psql app` does is in its input, which no rule spells out.
    let is_fed = command.piped_from.is_some() || case.call.field("command")?.contains('<');
    (is_whole && !is_fed).then(|| words.join(" "))
}

/// Programs of which a wildcard after the name would cover all that they can do.
fn has_subcommands(program: &str) -> bool {
    let names = "git make just task cargo go docker podman kubectl helm terraform gradle gradlew mvn \
        dotnet pip pip3 brew apt apt-get systemctl python python3 node ruby perl php bash sh zsh deno \
        bun tsx npm pnpm yarn uv";
    listed(names, program) || listed(NOUN_FIRST, program)
}
