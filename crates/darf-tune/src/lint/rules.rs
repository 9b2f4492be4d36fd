//! What is wrong with one rule on its own.

use darf::effects::secrets;
use darf::policy::{Form, Policy, Rule};
use darf::{Scene, Verdict};

use super::repair::Repair;
use super::{Code, Flaw, nearest};
use crate::listed;

/// Claude Code's tools, present and past. It keeps gaining more, so only a near miss is reported.
const TOOLS: &str = "Agent AskUserQuestion Bash BashOutput CronCreate CronDelete CronList Edit \
    EnterPlanMode EnterWorktree ExitPlanMode ExitWorktree Glob Grep KillBash KillShell LS LSP \
    ListMcpResourcesTool Monitor MultiEdit NotebookEdit NotebookRead PowerShell Read \
    ReadMcpResourceTool REPL SendMessage Skill SlashCommand Task TaskCreate TaskGet TaskList \
    TaskOutput TaskStop TaskUpdate TeamCreate TeamDelete TodoRead TodoWrite ToolSearch WebFetch \
    WebSearch Write";

/// What the terminal shows in place of a tool's name, and what other agents call it.
const LABELS: [(&str, &str); 5] = [
    ("Shell Terminal", "Bash"),
    ("List View", "Read"),
    ("Search", "Grep"),
    ("Update Create", "Edit"),
    ("Fetch", "WebFetch"),
];

/// Words of the shell's own grammar, which start no command.
const KEYWORDS: &str = "do done then else elif fi esac";

/// With any arguments, these run whatever they are given, although auto mode keeps their rules.
const CONTAINER_RUNNERS: [&str; 4] = ["docker", "docker run", "podman", "podman run"];

const INTERPRETERS: &str = "python python3 node ruby perl bash sh zsh";

/// Starts of commands that only look, although their program could run anything.
const PROBES: [&str; 5] = ["command -v", "node -v", "php -v", "bash -n", "sh -n"];

pub(super) fn secret(rule: &Rule) -> Option<Flaw> {
    // Masking also hides a wildcard or a variable after a secret's name, and those are no secrets.
    let masked = secrets::mask(&rule.text);
    let is_hidden = |word: &str| {
        word.len() >= 8 && !word.starts_with('$') && !word.contains('*') && !masked.contains(word)
    };
    let mut words = rule.text.split([' ', '=', ':', '"', '\'', '(', ')', '@', '\\']);
    (!secrets::find(&rule.text).is_empty() || words.any(is_hidden)).then(|| {
        let help = "revoke the credential, and write `*` or a variable in its place";
        Code::Secret.flaw("this rule holds a credential", help)
    })
}

/// Why the rule does not do what it seems to. `policy` is its file's.
pub(super) fn misreading(rule: &Rule, policy: &Policy, scene: &Scene) -> Option<Flaw> {
    ignored(rule, policy, scene).or_else(|| unknown_tool(rule)).or_else(|| {
        let (message, help) = never_matches(rule, policy, scene)?;
        Some(Code::NeverMatches.flaw(message, help))
    })
}

fn ignored(rule: &Rule, policy: &Policy, scene: &Scene) -> Option<Flaw> {
    let portable = Rule { text: rule.portable(scene)?, ..rule.clone() };
    let siblings = || policy.rules().iter().filter(|other| other.list == rule.list);
    let twin = siblings().find(|other| other.text == portable.text);
    let is_same = match (rule.form(), portable.form()) {
        (Form::Path(access, _), Form::Path(same, _)) => {
            access == same
                && rule.path_patterns(policy, scene) == portable.path_patterns(policy, scene)
        }
        (form, same) => form == same,
    };
    let is_anchored = matches!(rule.form(), Form::Path(_, path) if path.starts_with('/'))
        && rule.text.split('(').next() == portable.text.split('(').next();
    let message = match rule.list {
        Verdict::Allow if is_same || portable.form() == Form::Void => return None,
        _ if is_anchored && twin.is_some() => return None,
        _ if is_anchored => {
            format!(
                "Claude Code starts this path at {}, not at the root",
                rule.file.anchor.display()
            )
        }
        Verdict::Allow => "Claude Code ignores this rule, and so does darf".into(),
        _ => "Claude Code ignores this rule; only darf applies it".into(),
    };
    let help = match twin {
        Some(twin) => format!("remove it; `{}` on line {} does the job", twin.text, twin.line),
        None => format!("write `{}`", portable.text),
    };
    // Order matters among exceptions, and one that starts to count would allow more. So would an
    // allow rule that starts to count. A path with `..` has no spelling that suits every machine.
    let is_delicate = siblings().any(|other| other.text.contains("(!")) || rule.text.contains("..");
    let repair = match (rule.list, twin) {
        _ if is_delicate => None,
        (Verdict::Allow, Some(_)) if rule.form() == Form::Void => Some(Repair::Remove),
        (Verdict::Allow, _) => None,
        (_, Some(_)) => is_same.then_some(Repair::Remove),
        (_, None) if is_same => Some(Repair::Replace(portable.text)),
        (_, None) => Some(Repair::Add(portable.text)),
    };
    Some(Flaw { repair, ..Code::Ignored.flaw(message, help) })
}

fn unknown_tool(rule: &Rule) -> Option<Flaw> {
    let name = rule.text.split('(').next().unwrap_or_default().trim();
    if name.starts_with("mcp__") || name.contains('*') || listed(TOOLS, name) {
        return None;
    }
    let label = LABELS.iter().find(|(labels, _)| listed(labels, name)).map(|(_, tool)| *tool);
    let help = match label.or_else(|| nearest(TOOLS, name)) {
        Some(tool) => format!("write `{}`", rule.text.replacen(name, tool, 1)),
        None if name.to_lowercase().starts_with("mcp") => "write `mcp__SERVER__TOOL`".into(),
        None if name.starts_with(char::is_uppercase) && !name.contains(' ') => return None,
        None => "write `Bash(COMMAND)` for a command, and `Read(PATH)` or `Edit(PATH)` for a file"
            .into(),
    };
    Some(
        Code::UnknownTool
            .flaw(format!("there is no tool `{name}`, so this rule does nothing"), help),
    )
}

type Explanation = (&'static str, &'static str);

fn never_matches(rule: &Rule, policy: &Policy, scene: &Scene) -> Option<Explanation> {
    let allows = rule.list == Verdict::Allow;
    match rule.form() {
        Form::Void => Some(void(&rule.text)),
        Form::Command(pattern) if allows => unmatchable_command(pattern),
        Form::Domain(host) if host.contains(['/', ' ']) => {
            Some(("a domain has no scheme or path", "write the host alone"))
        }
        Form::Path(..) if allows && rule.path_patterns(policy, scene).is_empty() => Some((
            "an allow rule for a bare folder sign, or with `..`, matches nothing",
            "spell the folder out and end it in `/**`",
        )),
        _ => None,
    }
}

fn void(text: &str) -> Explanation {
    match text.split_once('(') {
        Some(_) if !text.ends_with(')') => {
            ("this rule does not end in `)`", "write `Tool(specifier)`")
        }
        Some((_, ")")) => ("empty brackets match nothing", "remove the rule, or fill them in"),
        Some(("WebFetch", _)) => {
            ("WebFetch is allowed by host only", "write `WebFetch(domain:HOST)`")
        }
        Some(_) => {
            ("this tool's allow rules take no specifier", "the bare name allows all of the tool")
        }
        None => (
            "an allow rule takes a wildcard only after a whole server name",
            "write `mcp__SERVER__*`, or name each tool",
        ),
    }
}

fn unmatchable_command(pattern: &str) -> Option<Explanation> {
    let head = pattern.strip_suffix(":*").unwrap_or(pattern);
    // What is quoted is an argument, and a rule without a wildcard matches a whole call.
    let bare = head.split(['"', '\'', '\\', '(']).next().filter(|_| pattern.contains('*'));
    if listed(KEYWORDS, head.split(' ').next().unwrap_or_default()) {
        Some(("this is a piece of a loop or condition, not a command", "remove it"))
    } else if bare
        .is_some_and(|bare| [" | ", " && ", " || ", "; "].iter().any(|it| bare.contains(it)))
    {
        Some((
            "each command of a list or pipeline is matched on its own, so this matches none",
            "write one rule for each command",
        ))
    } else if head.contains(" :* ") {
        Some((
            "`:*` is a wildcard only at the end; here it needs a colon in the command",
            "write `*`",
        ))
    } else {
        None
    }
}

pub(super) fn breadth(rule: &Rule) -> Option<Flaw> {
    if rule.list != Verdict::Allow {
        return None;
    }
    let help = "name the scripts or subcommands that you mean";
    let runs_containers = matches!(rule.form(), Form::Command(pattern)
        if pattern.ends_with('*') && CONTAINER_RUNNERS.contains(&pattern.trim_end_matches(['*', ':', ' '])));
    let only_seems_to = matches!(rule.form(), Form::Command(pattern)
        if pattern.contains(" --version")
            || PROBES.iter().any(|probe| pattern.starts_with(probe))
            || pattern.split(' ').next().is_some_and(|first| first.ends_with("=*")));
    match (rule.is_broad(), rule.is_shell()) {
        (true, true) if only_seems_to => Some(Code::Suspended.flaw(
            "auto mode suspends this rule, for its wildcard",
            "write the command without one",
        )),
        (true, true) => Some(
            Code::RunsAnything
                .flaw("this lets any code run unasked, so auto mode suspends it", help),
        ),
        (true, false) => Some(Code::Suspended.flaw(
            "auto mode suspends this rule and reviews each task",
            "remove it; in other modes a subagent starts unasked anyway",
        )),
        _ if matches!(rule.form(), Form::Command(pattern) if reads_code(pattern)) => Some(
            Code::RunsAnything.flaw("this lets any code run unasked, from standard input", help),
        ),
        _ if runs_containers => Some(Code::RunsAnything.flaw(
            "this lets any code run unasked, in a container that may mount any folder",
            help,
        )),
        _ => None,
    }
}

/// Whether a command is an interpreter that is told to read its program from standard input.
fn reads_code(command: &str) -> bool {
    command.strip_suffix(" -").is_some_and(|program| listed(INTERPRETERS, program))
}
