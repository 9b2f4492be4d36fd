//! What plan mode holds back until the plan is approved, whatever the allow rules say.

use std::path::Path;

use darf_effects::{Activity, Effect, Git, Kind, Location};

use super::Ladder;
use super::touch::Touch;
use crate::{Decision, Mode, Step};

const SCRATCH_FOLDERS: &str = "/tmp /var/tmp /var/folders /private/tmp /private/var/folders";

impl Ladder<'_> {
    pub(super) fn plan_hold(&self) -> Option<Decision> {
        if self.mode != Mode::Plan {
            return None;
        }
        let analysis = self.case.analysis;
        let edit = self.touches.iter().find(|touch| self.is_held(touch)).map(|touch| touch.command);
        let command = edit.or_else(|| {
            let mut local = analysis.effects.iter().filter(|effect| analysis.is_local(effect));
            local.find(|effect| changes_project(effect)).map(|effect| effect.command)
        })?;
        let reason = format!(
            "{} changes files, and plan mode holds that back. Present the plan; edits run once it \
             is approved.",
            self.quote(command)
        );
        Some(self.ask(Step::Mode, command, reason))
    }

    /// Whether `location` is a plan, which is the one thing that is written during planning.
    pub(super) fn is_plan_file(&self, location: &Location) -> bool {
        let plans = self.case.policy.user_folder.join("plans");
        location.name().ends_with(".md")
            && self.places.always(location, |path| path.parent() == Some(&plans))
    }

    /// A command may still write scratch files, as far as rules or review let it.
    fn is_held(&self, touch: &Touch<'_>) -> bool {
        let is_scratch = |path: &Path| {
            !self.places.is_inside(path)
                && SCRATCH_FOLDERS.split(' ').any(|folder| path.starts_with(folder))
        };
        touch.changes()
            && !self.is_plan_file(touch.path)
            && !(self.is_shell() && self.places.always(touch.path, is_scratch))
    }
}

fn changes_project(effect: &Effect) -> bool {
    match &effect.kind {
        Kind::Git { action, .. } => !matches!(action, Git::Fetch { .. } | Git::Clone { .. }),
        Kind::Develop(activity) => matches!(activity, Activity::Format | Activity::Install { .. }),
        _ => false,
    }
}
