//! Step 4: removals that would be a disaster, and changes to darf itself.

use std::path::Path;

use darf_effects::{ANY, Kind, Location, NAME, Noun, Verb};

use super::Ladder;
use super::touch::{Act, Touch};
use crate::{Decision, Step};

impl Ladder<'_> {
    pub(super) fn critical(&self) -> Option<Decision> {
        let mut changes = self.touches.iter().filter(|touch| touch.changes());
        changes
            .find_map(|touch| self.critical_removal(touch).or_else(|| self.change_to_darf(touch)))
            .or_else(|| self.grant())
    }

    fn critical_removal(&self, touch: &Touch<'_>) -> Option<Decision> {
        let Act::Remove { recursive, .. } = touch.act else { return None };
        let (what, advice) = if hangs_from_empty_variable(touch.path) {
            let what = "what is at the root if the variable is empty".to_owned();
            (what, "Write the variable as `\"${NAME:?}\"`, or spell the path out.")
        } else if let Some(folder) = emptied_folder(touch.path) {
            let is_working = |name: &Path| {
                self.case.policy.working_directories().iter().any(|folder| folder == name)
            };
            let mut names = self.places.known_names(folder).into_iter();
            let role = names.find_map(|name| {
                self.role(&name).or(is_working(&name).then_some("a working directory"))
            })?;
            let what = format!("everything in {}, {role}", self.show(folder.display()));
            (what, "Name the files or folders that should go.")
        } else {
            let path = touch.path.exact()?;
            // Only a recursive removal can go through a link to its folder.
            let names = if recursive { self.places.known_names(path) } else { vec![path.into()] };
            let role = names.iter().find_map(|name| self.role(name))?;
            let what = format!("{}, {role}", self.show(touch.path));
            (what, "Name the files or folders in it that should go.")
        };
        let (subject, verb) = (self.quote(touch.command), touch.verb());
        let reason = format!("{subject} {verb} {what}. Only the person can allow that. {advice}");
        Some(self.ask(Step::Critical, touch.command, reason))
    }

    /// What makes a folder critical. Case is ignored, as macOS ignores it.
    fn role(&self, path: &Path) -> Option<&'static str> {
        let lower = |path: &Path| path.to_string_lossy().to_lowercase();
        let (path, scene) = (lower(path), self.case.scene);
        let holds = |folder: &Path| Path::new(&lower(folder)).starts_with(&path);
        let names: Vec<_> = path.split('/').filter(|name| !name.is_empty()).collect();
        Some(match names.as_slice() {
            [] => "the root folder",
            [_] | ["private", "etc" | "tmp" | "var"] => "a top-level folder",
            ["mnt" | "media" | "volumes", _] | ["media", _, _] | ["run", "media", _, _] => {
                "a mounted drive"
            }
            _ if path == lower(&scene.home) => "the home folder",
            _ if holds(&scene.home) => "which holds the home folder",
            _ if path == lower(&scene.project) || path == lower(&scene.cwd) => {
                "the working directory"
            }
            _ if holds(&scene.project) || holds(&scene.cwd) => "which holds the working directory",
            _ => return None,
        })
    }

    fn change_to_darf(&self, touch: &Touch<'_>) -> Option<Decision> {
        let names = self.places.known_names(touch.path.within()?);
        let takes_contents = matches!(touch.act, Act::Remove { recursive: true, .. })
            && touch.path.exact().is_some();
        let reaches = |own: &Path| {
            names
                .iter()
                .any(|name| name.starts_with(own) || (takes_contents && own.starts_with(name)))
        };
        // darf's paths are followed only for a change outside the working directories or through a
        // link, which spares an ordinary edit the look-ups.
        let is_ordinary = matches!(names.as_slice(), [only] if self.places.is_inside(only));
        let own = self.case.policy.own_paths.iter().find(|own| {
            reaches(own)
                || (!is_ordinary && self.places.known_names(own).iter().any(|own| reaches(own)))
        })?;
        let reason = format!(
            "{} changes {}, which belongs to darf itself. Only the person can allow that.",
            self.quote(touch.command),
            self.show(own.display()),
        );
        Some(self.ask(Step::Critical, touch.command, reason))
    }

    fn grant(&self) -> Option<Decision> {
        let effect = self.case.analysis.effects.iter().find(|effect| {
            matches!(&effect.kind, Kind::Operate(act) if act.noun == Noun::Darf && act.verb != Verb::Inspect)
        })?;
        let reason = format!(
            "{} changes what darf allows. Only the person can do that; ask them to run it.",
            self.quote(effect.command)
        );
        Some(self.ask(Step::Critical, effect.command, reason))
    }
}

/// `"$DIR"/*` and `$DIR/`, which start at the root if the variable is empty.
fn hangs_from_empty_variable(location: &Location) -> bool {
    let path = location.glob.as_deref().unwrap_or(&location.path);
    let rest = path.trim_start_matches(ANY).strip_prefix('/').filter(|_| path.starts_with(ANY));
    let first = rest.map(|rest| rest.split('/').find(|name| !name.is_empty()));
    location.may_start_empty
        && first.is_some_and(|first| first.is_none_or(|name| name.contains(['*', '?', '[', NAME])))
}

/// The folder of a glob that takes all that is in it, as `*`, `.*` and `*/*` do.
fn emptied_folder(location: &Location) -> Option<&Path> {
    let takes_all = |path: &&Path| {
        let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        let stars =
            name.trim_start_matches('.').trim_start_matches("[!.]").trim_start_matches("[^.]");
        stars.contains('*') && stars.chars().all(|c| "*?".contains(c))
    };
    let glob = location.glob.as_deref().filter(|glob| !glob.contains([ANY, NAME]))?;
    Path::new(glob).ancestors().take_while(takes_all).last()?.parent()
}
