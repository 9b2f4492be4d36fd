//! Steps 7 and 8: whether allow rules and the mode, between them, cover all of a call.
//!
//! Each command that the call spells out must be covered on its own. A rule that covers a command
//! covers what it runs inside, but not its redirects. Without a rule, each effect must be one that
//! the mode lets pass, which is how "read-only" is worked out.

use std::cell::Cell;

use darf_effects::{
    Command, CommandId, Effect, Kind, Location, Noun, Origin, Reading, Request, Site, Verb, Via,
    normalise, secrets,
};

use super::allowing_rules::AllowRules;
use super::touch::{self, Act, Touch};
use super::{Allowance, Ladder, variables};
use crate::rule::wildcard;
use crate::{Access, Decision, Mode, Rule, Step, Verdict, listed};

/// The commands that count as edits.
const EDITORS: &str = "mkdir touch rm rmdir mv cp sed";

/// What these run may depend on the text that they read.
const TEXT_LANGUAGES: &str = "awk gawk mawk nawk sed gsed";

/// A wildcard rule for one of these does not reach outside the working directories.
const FILE_UTILITIES: &str = "cd ls find mkdir touch rm rmdir mv cp tee cat head tail sort uniq wc \
    cut paste column file stat diff awk strings hexdump od base64 nl grep egrep fgrep rg sed jq \
    md5sum sha1sum sha256sum";

/// A wildcard rule for one of these would cover any command at all.
const NEVER_BY_PREFIX: &str = "watch setsid ionice flock eval";

/// The makers' own manuals of common languages and tools, which `WebFetch` may read unasked.
const MANUALS: &str = "doc.rust-lang.org docs.python.org developer.mozilla.org go.dev pkg.go.dev \
    nodejs.org www.typescriptlang.org react.dev docs.oracle.com en.cppreference.com \
    learn.microsoft.com kotlinlang.org docs.swift.org ruby-doc.org www.php.net git-scm.com \
    www.postgresql.org www.sqlite.org kubernetes.io docs.docker.com docs.djangoproject.com";

/// What steps 7 and 8 make of a call.
pub(super) struct Coverage {
    /// The allow, or else what is in its way.
    pub outcome: Result<Decision, Obstacle>,
    pub allowances: Vec<Allowance>,
}

/// A command that nothing covers, and what it does.
pub(super) type Obstacle = (CommandId, String);

/// What can still let a command run.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Standing {
    /// It needs nothing: a rule covers what runs it.
    Covered,
    /// A rule or the mode.
    Open,
    /// The mode alone, as under `sudo` or in a script, which allow rules do not look through.
    Hidden,
}

/// A command with what it does and what it runs.
#[derive(Clone, Default)]
struct Node<'a> {
    effects: Vec<&'a Effect>,
    is_function: bool,
    has_children: bool,
}

struct Judge<'l, 'a> {
    ladder: &'l Ladder<'a>,
    rules: AllowRules<'l, 'a>,
    /// The first rule that was needed, and the command that needed it.
    used: Cell<Option<(CommandId, &'a Rule)>>,
}

impl Ladder<'_> {
    pub(super) fn allow_rules_and_mode(&self) -> Coverage {
        let judge = Judge { ladder: self, rules: AllowRules::new(self), used: Cell::new(None) };
        let mut allowances = Vec::new();
        let mut obstacle = judge.first_obstacle(&mut allowances);
        if obstacle.is_some()
            && let Some(rule) = judge.rules.for_call()
        {
            obstacle = None;
            judge.used.set(Some((0, rule)));
        }
        let outcome = match (obstacle, judge.used.get()) {
            (Some(obstacle), _) => Err(obstacle),
            (None, Some((command, rule))) => {
                let rule = rule.reference();
                if !self.is_shell() {
                    allowances.push(Allowance { command, rule: rule.clone(), spelled: None });
                }
                let reason =
                    format!("{} is covered by the allow rule {rule}.", self.quote(command));
                let allow = Decision::new(Verdict::Allow, Step::AllowRule, reason);
                Ok(Decision { rule: Some(rule), ..allow.at(self.case.analysis.span(command)) })
            }
            (None, None) => {
                let edits = self.touches.iter().any(Touch::changes);
                let what = if edits { "This edit runs" } else { "This changes nothing, and runs" };
                let reason = format!("{what} unasked in {} mode.", self.mode);
                Ok(Decision::new(Verdict::Allow, Step::Mode, reason))
            }
        };
        Coverage { outcome, allowances }
    }

    /// The mode's ordinary prompt.
    pub(super) fn prompt(&self, (command, why): Obstacle) -> Decision {
        let reason = format!(
            "{} {why}. Neither {} mode nor an allow rule covers that, so the person decides.",
            self.quote(command),
            self.mode
        );
        self.ask(Step::Prompt, command, reason)
    }
}

impl<'a> Judge<'_, 'a> {
    /// Review wants to know of the rules that cover the other commands too.
    fn first_obstacle(&self, allowances: &mut Vec<Allowance>) -> Option<Obstacle> {
        let commands = &self.ladder.case.analysis.commands;
        let mut standings: Vec<Standing> = Vec::with_capacity(commands.len());
        let mut obstacle = None;
        let in_time = commands.iter().take_while(|_| self.ladder.has_time());
        for (id, (command, node)) in in_time.zip(self.nodes()).enumerate() {
            let mut standing = inherit(command, &standings);
            let mut why = None;
            if standing != Standing::Covered {
                let (redirects, own): (Vec<_>, Vec<_>) =
                    node.effects.iter().copied().partition(|effect| effect.redirect);
                why = self.objection(id, command, &node, &own);
                // What the mode lets pass still needs its rule for what it runs, and for review.
                if standing == Standing::Open
                    && (why.is_some() || node.has_children || self.ladder.mode == Mode::Auto)
                    && let Some((rule, pattern)) = self.covering_rule(command, &node, &own)
                {
                    self.used.set(self.used.get().or(Some((id, rule))));
                    let spelled = wildcard::before_wildcard(pattern).unwrap_or(pattern);
                    let spelled = Some(spelled.trim_end_matches([' ', ':']).to_owned());
                    allowances.push(Allowance { command: id, rule: rule.reference(), spelled });
                    (standing, why) = (Standing::Covered, None);
                }
                why = why.or_else(|| {
                    redirects.iter().find_map(|effect| self.effect_objection(command, effect))
                });
            }
            standings.push(standing);
            obstacle = obstacle.or(why.map(|why| (id, why)));
        }
        obstacle
    }

    fn nodes(&self) -> Vec<Node<'a>> {
        let analysis = self.ladder.case.analysis;
        let mut nodes = vec![Node::default(); analysis.commands.len()];
        for effect in &analysis.effects {
            if let Some(node) = nodes.get_mut(effect.command) {
                node.effects.push(effect);
            }
        }
        for command in &analysis.commands {
            if let Some(parent) = command.parent.and_then(|parent| nodes.get_mut(parent)) {
                parent.is_function |= command.via == Via::Function;
                parent.has_children |= !matches!(command.via, Via::Respelled | Via::Typed);
            }
        }
        nodes
    }

    fn covering_rule(
        &self,
        command: &Command,
        node: &Node<'_>,
        own: &[&Effect],
    ) -> Option<(&'a Rule, &'a str)> {
        // A function is not the program that it is named after.
        if command.words.is_empty()
            || node.is_function
            || self.ladder.case.call.tool == "PowerShell"
        {
            return None;
        }
        let rules = self.rules.for_command(command);
        let exact = rules.iter().find(|(_, pattern)| wildcard::before_wildcard(pattern).is_none());
        exact.or_else(|| rules.first().filter(|_| self.suits_wildcard(command, node, own))).copied()
    }

    /// Whether a rule with a wildcard can have been meant for what this command does.
    fn suits_wildcard(&self, command: &Command, node: &Node<'_>, own: &[&Effect]) -> bool {
        let program = command.program().unwrap_or_default();
        let touches = || own.iter().flat_map(|effect| touch::of(effect));
        let stays_inside = || touches().all(|touch| self.is_reachable(&touch, true));
        let runs_more =
            node.has_children || own.iter().any(|effect| matches!(effect.kind, Kind::Unknown(_)));
        match program {
            "find" if runs_more || touches().any(|touch| touch.changes()) => false,
            "awk" | "gawk" if runs_more => false,
            "git" if command.words.iter().any(|word| word.value == "--no-index") => stays_inside(),
            _ if listed(FILE_UTILITIES, program) => stays_inside(),
            _ => !listed(NEVER_BY_PREFIX, program),
        }
    }

    /// Why the mode does not let `command` run with these effects.
    fn objection(
        &self,
        id: CommandId,
        command: &Command,
        node: &Node<'_>,
        effects: &[&Effect],
    ) -> Option<String> {
        if command.site != Site::Local {
            return Some("runs somewhere else".to_owned());
        }
        if node.has_children && command.program().is_some_and(|name| listed(TEXT_LANGUAGES, name)) {
            return Some("runs commands".to_owned());
        }
        let effect = effects.iter().find_map(|effect| self.effect_objection(command, effect));
        let only_prints = matches!(command.program(), Some("echo" | "printf"));
        effect.or_else(|| only_prints.then(|| self.glob_objection(id, command)).flatten()).or_else(
            || {
                let name = variables::first_harmful(command)?;
                Some(format!("runs with {name} set, which can change what it does"))
            },
        )
    }

    fn effect_objection(&self, command: &Command, effect: &Effect) -> Option<String> {
        let why = match &effect.kind {
            Kind::Read { .. } | Kind::Write { .. } | Kind::Delete { .. } => {
                let is_edit = match &effect.kind {
                    // Which file a redirect to a glob writes depends on what matches when it runs.
                    Kind::Write { path, .. } if effect.redirect => path.glob.is_none(),
                    _ => self.is_editor(command),
                };
                return touch::of(effect)
                    .iter()
                    .find_map(|touch| self.touch_objection(touch, is_edit));
            }
            Kind::Network(request) if self.may_fetch(effect.command, request) => return None,
            Kind::Operate(operation)
                if operation.verb == Verb::Inspect
                    && operation.places.is_empty()
                    && matches!(
                        operation.noun,
                        Noun::Process | Noun::System | Noun::Container | Noun::Tool | Noun::Darf
                    ) =>
            {
                return None;
            }
            Kind::Print(origins) if !origins.iter().any(is_secret) => return None,
            Kind::Delegate { .. } if self.ladder.mode != Mode::Auto => return None,
            Kind::Network(_) => "reaches the network",
            Kind::Operate(_) => "acts on something other than the project's files",
            Kind::Print(_) => "may print a secret",
            Kind::Delegate { .. } => "starts another agent",
            Kind::Execute { .. } | Kind::Evaluate { .. } | Kind::Develop(_) => "runs code",
            Kind::Git { .. } => "changes the repository or talks to a remote",
            Kind::Consult => "needs the person's answer",
            Kind::Unknown(unknown) => return Some(format!("may do anything: {}", unknown.cause())),
        };
        Some(why.to_owned())
    }

    /// Whether the command is a tool, or one of the [`EDITORS`] on files that the call names.
    fn is_editor(&self, command: &Command) -> bool {
        let parent = command.parent.and_then(|parent| self.ladder.case.analysis.command(parent));
        command.program().is_none_or(|name| listed(EDITORS, name))
            && matches!(command.via, Via::Typed | Via::Transparent | Via::Function)
            && parent.and_then(Command::program) != Some("xargs")
    }

    /// The shell lists a folder to expand a glob, even for a command that reads nothing.
    fn glob_objection(&self, id: CommandId, command: &Command) -> Option<String> {
        let cwd = command.cwd.as_ref()?;
        command.words.iter().filter_map(|word| word.glob.as_deref()).find_map(|glob| {
            let path = &Location::from(normalise(&cwd.join(glob)).as_path());
            self.touch_objection(
                &Touch { command: id, path, act: Act::Read(&Reading::Names) },
                false,
            )
        })
    }

    fn touch_objection(&self, touch: &Touch<'_>, is_edit: bool) -> Option<String> {
        let ladder = self.ladder;
        // In auto mode a tool's reads and edits pass by default; a command's are left to review.
        let is_auto_tool = ladder.mode == Mode::Auto && !ladder.is_shell();
        let passes = if touch.changes() {
            let accepts_edits = ladder.mode == Mode::AcceptEdits || is_auto_tool;
            is_edit
                && touch.path.exact().is_some()
                && (self.is_reachable(touch, accepts_edits)
                    || (ladder.mode == Mode::Plan && ladder.is_plan_file(touch.path)))
        } else {
            is_auto_tool
                || self.is_reachable(touch, true)
                || ladder.places.always(touch.path, |path| ladder.is_note(path))
        };
        (!passes).then(|| {
            let is_inside = ladder.places.always(touch.path, |path| ladder.places.is_inside(path));
            let place = match touch.path.within() {
                None => ", which is not known until it runs",
                Some(_) if is_inside => "",
                Some(_) => ", which leads outside the working directories",
            };
            format!("{} {}{place}", touch.verb(), ladder.show(touch.path))
        })
    }

    /// Whether both a link and its target are under a path rule or, if that is enough, in a
    /// working directory.
    fn is_reachable(&self, touch: &Touch<'_>, inside_is_enough: bool) -> bool {
        let places = &self.ladder.places;
        let access = if touch.changes() { Access::Edit } else { Access::Read };
        places.always(touch.path, |path| {
            (inside_is_enough && places.is_inside(path))
                || self.note_rule(touch.command, self.rules.for_path(access, path))
        })
    }

    fn may_fetch(&self, command: CommandId, request: &Request) -> bool {
        let host = request.host().filter(|_| self.ladder.case.call.tool == "WebFetch");
        host.is_some_and(|host| {
            listed(MANUALS, &host) || self.note_rule(command, self.rules.for_host(&host))
        })
    }

    /// Whether there is a rule, which is then remembered for the reason.
    fn note_rule(&self, command: CommandId, rule: Option<&'a Rule>) -> bool {
        self.used.set(self.used.get().or(rule.map(|rule| (command, rule))));
        rule.is_some()
    }
}

fn inherit(command: &Command, standings: &[Standing]) -> Standing {
    let parent = command.parent.and_then(|parent| standings.get(parent).copied());
    match (&command.via, parent) {
        (Via::Respelled, _) => Standing::Covered,
        (Via::Typed, _) | (_, None) => Standing::Open,
        (Via::Transparent | Via::Function, Some(parent))
        | (_, Some(parent @ Standing::Covered)) => parent,
        (Via::Wrapped | Via::Script(_) | Via::Code, Some(_)) => Standing::Hidden,
    }
}

fn is_secret(origin: &Origin) -> bool {
    match origin {
        Origin::Variable(name) => secrets::is_secret_name(name),
        Origin::Environment | Origin::Credential(_) => true,
        Origin::File(_) | Origin::Download(_) | Origin::Records(_) | Origin::Decoded => false,
    }
}
