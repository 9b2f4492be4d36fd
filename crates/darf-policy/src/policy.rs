//! The settings of every scope, merged.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use darf_effects::{Facts, Scene, normalise};
use serde::{Deserialize, Serialize};

use crate::settings::{self, Settings};
use crate::{Mode, Problem, Rule, Scope, SettingsFile, Situation, Sources, Verdict};

/// The most rules, over all scopes. Past it every call asks.
pub const RULE_LIMIT: usize = 10_000;

/// The `autoMode` lists of the scopes that may set them, as written.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct AutoMode {
    /// What is trusted and what is sensitive.
    pub environment: Vec<String>,
    /// Exceptions to hazards and to `soft_deny`.
    pub allow: Vec<String>,
    /// Blocked unless approved.
    pub soft_deny: Vec<String>,
    /// Always blocked.
    pub hard_deny: Vec<String>,
}

/// The settings of every scope, merged.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    files: Vec<Arc<SettingsFile>>,
    waiting: Vec<Arc<SettingsFile>>,
    accepted_root: Option<PathBuf>,
    problems: Vec<Problem>,
    rules: Vec<Rule>,
    idle_rules: Vec<Rule>,
    auto_mode: AutoMode,
    sandbox: Vec<(Arc<SettingsFile>, serde_json::Value)>,
    working_directories: Vec<PathBuf>,
    default_mode: Option<Mode>,
    disabled_modes: Vec<(Mode, Scope)>,
    no_auto_during_plan: bool,
    pub(crate) classify_all_shell: bool,
    pub(crate) block_reads: bool,
    pub(crate) block_writes: bool,
    pub(crate) user_folder: PathBuf,
    pub(crate) own_paths: Vec<PathBuf>,
}

impl Policy {
    /// Reads the settings that apply in `scene`. Slips are kept as [`problems`](Self::problems).
    pub fn load(sources: &Sources, scene: &Scene, facts: &dyn Facts) -> Self {
        let (all, accepted_root) = settings::read_all(sources, scene, facts);
        let mut policy = Self {
            accepted_root,
            working_directories: vec![scene.project.clone()],
            user_folder: sources.user_folder(scene),
            own_paths: sources.own_paths.clone(),
            ..Self::default()
        };
        let managed = all.iter().rev().filter(|settings| settings.file.scope == Scope::Managed);
        let managed_only = managed.filter_map(|settings| settings.managed_rules_only).next();
        for settings in all {
            policy.merge_modes(&settings);
            policy.merge_switches(&settings);
            policy.merge_lists(settings, scene, managed_only == Some(true));
        }
        policy.enforce_rule_limit();
        policy
    }

    /// What one file says, as if it were the only one and its repository were trusted.
    pub fn of_file(file: SettingsFile, text: &str, scene: &Scene) -> Self {
        let settings = Settings::parse(Arc::new(file), text);
        let mut policy =
            Self { working_directories: vec![scene.project.clone()], ..Self::default() };
        policy.merge_modes(&settings);
        policy.merge_switches(&settings);
        policy.merge_lists(settings, scene, false);
        policy.enforce_rule_limit();
        policy
    }

    fn merge_modes(&mut self, settings: &Settings) {
        let scope = settings.file.scope;
        let chosen = match settings.default_mode {
            Some(Mode::Auto) if scope.is_repository() => None,
            Some(Mode::BypassPermissions) if scope.is_repository() => Some(Mode::Default),
            Some(Mode::AcceptEdits) if settings.waits => None,
            chosen => chosen,
        };
        self.default_mode = chosen.or(self.default_mode);
        self.disabled_modes.extend(settings.disabled_modes.iter().map(|&mode| (mode, scope)));
    }

    /// Each of these switches is the stricter for being on.
    fn merge_switches(&mut self, settings: &Settings) {
        for (switch, value) in [
            (&mut self.block_reads, settings.block_reads),
            (&mut self.block_writes, settings.block_writes),
            (&mut self.classify_all_shell, settings.classify_all_shell),
            (&mut self.no_auto_during_plan, settings.auto_during_plan.map(|on| !on)),
        ] {
            *switch = value.filter(|&on| on || !settings.waits).unwrap_or(*switch);
        }
    }

    fn merge_lists(&mut self, mut settings: Settings, scene: &Scene, managed_only: bool) {
        if settings.waits || (managed_only && settings.file.scope != Scope::Managed) {
            self.idle_rules
                .extend(settings.rules.extract_if(.., |rule| rule.list == Verdict::Allow));
        }
        if settings.waits {
            self.waiting.push(Arc::clone(&settings.file));
        } else {
            let folders = settings.directories.iter().filter_map(|folder| absolute(folder, scene));
            self.working_directories.extend(folders);
        }
        self.rules.append(&mut settings.rules);
        self.problems.append(&mut settings.problems);
        self.auto_mode.environment.append(&mut settings.auto_mode.environment);
        self.auto_mode.allow.append(&mut settings.auto_mode.allow);
        self.auto_mode.soft_deny.append(&mut settings.auto_mode.soft_deny);
        self.auto_mode.hard_deny.append(&mut settings.auto_mode.hard_deny);
        self.sandbox.extend(settings.sandbox.map(|value| (Arc::clone(&settings.file), value)));
        self.files.push(settings.file);
    }

    /// Past the limit, only deny rules still matter, and those of the strongest scopes are kept.
    fn enforce_rule_limit(&mut self) {
        let Some(first_over) = self.rules.get(RULE_LIMIT) else { return };
        self.problems.push(Problem {
            file: first_over.file.path.clone(),
            line: first_over.line,
            column: 1,
            message: format!("there are more than {RULE_LIMIT} rules"),
            fatal: true,
        });
        self.rules.retain(|rule| rule.list == Verdict::Deny);
        self.rules.drain(..self.rules.len().saturating_sub(RULE_LIMIT));
    }

    /// The sources that were found, weakest first.
    pub fn files(&self) -> impl Iterator<Item = &SettingsFile> {
        self.files.iter().map(Arc::as_ref)
    }

    /// Whether what `file` loosens waits until its repository is trusted.
    pub fn waits_on_trust(&self, file: &SettingsFile) -> bool {
        self.waiting.iter().any(|waiting| **waiting == *file)
    }

    /// The root that `~/.claude.json` trusts, if that file had to be read. It can be megabytes long,
    /// so a caller may keep the root and give it as one of [`Sources::trusted`].
    pub fn accepted_root(&self) -> Option<&Path> {
        self.accepted_root.as_deref()
    }

    /// The slips in the settings files.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// The rules in force, weakest scope first.
    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    /// The allow rules that wait on trust, or that `allowManagedPermissionRulesOnly` sets aside.
    pub fn idle_rules(&self) -> &[Rule] {
        &self.idle_rules
    }

    /// The `autoMode` lists.
    pub fn auto_mode(&self) -> &AutoMode {
        &self.auto_mode
    }

    /// Each file's `sandbox` value as written, weakest first. One that
    /// [waits on trust](Self::waits_on_trust) may only tighten.
    pub fn sandbox(&self) -> impl Iterator<Item = (&SettingsFile, &serde_json::Value)> {
        self.sandbox.iter().map(|(file, value)| (file.as_ref(), value))
    }

    /// The project, then the extra working directories.
    pub fn working_directories(&self) -> &[PathBuf] {
        &self.working_directories
    }

    /// Whether `blockReadsOutsideWorkingDirectories` is on.
    pub fn blocks_reads_outside(&self) -> bool {
        self.block_reads
    }

    /// Whether `blockWritesOutsideWorkingDirectories` is on.
    pub fn blocks_writes_outside(&self) -> bool {
        self.block_writes
    }

    /// Whether `rule` is an allow rule that auto mode sets aside.
    pub fn suspends_in_auto(&self, rule: &Rule) -> bool {
        rule.list == Verdict::Allow
            && (rule.is_broad() || self.classify_all_shell && rule.is_shell())
    }

    /// Whether commands go to review during planning.
    pub fn reviews_during_plan(&self) -> bool {
        !self.no_auto_during_plan && !self.disables(Mode::Auto)
    }

    /// Whether a setting takes `mode` away.
    pub fn disables(&self, mode: Mode) -> bool {
        self.disabled_modes.iter().any(|&(disabled, _)| disabled == mode)
    }

    /// `mode`, or `default` if a setting takes it away.
    pub fn effective_mode(&self, mode: Mode) -> Mode {
        if self.disables(mode) { Mode::Default } else { mode }
    }

    /// The mode that a session starts in.
    pub fn starting_mode(&self, flag: Option<Mode>, interactive: bool) -> Mode {
        let built_in = if interactive { Mode::Auto } else { Mode::Default };
        self.effective_mode(flag.or(self.default_mode).unwrap_or(built_in))
    }

    /// Why a session in `situation` cannot be in `mode`, if it cannot.
    pub fn refusal(&self, mode: Mode, situation: &Situation) -> Option<String> {
        if let Some((_, scope)) =
            self.disabled_modes.iter().rfind(|(disabled, _)| *disabled == mode)
        {
            return Some(format!("The {scope} settings disable {mode} mode."));
        }
        (mode == Mode::BypassPermissions && !situation.bypass_available)
            .then(|| format!("Only a session that was started with {mode} available can enter it."))
    }
}

/// An extra working directory. Unlike a rule's path it has no `//` form, so that names nothing.
fn absolute(folder: &str, scene: &Scene) -> Option<PathBuf> {
    let path = match Path::new(folder).strip_prefix("~") {
        Ok(rest) => scene.home.join(rest),
        Err(_) => scene.project.join(folder),
    };
    (!folder.is_empty() && !folder.starts_with("//")).then(|| normalise(&path))
}
