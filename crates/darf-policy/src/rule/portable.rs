//! The spelling of a rule that the reference understands too.

use std::path::Path;

use darf_effects::{Scene, normalise};

use super::{Access, Form, Rule, path};

impl Rule {
    /// How to write the rule so that Claude Code applies it too, if it would not as it stands.
    pub fn portable(&self, scene: &Scene) -> Option<String> {
        let spelling = match self.intended_form() {
            Form::Tool(tool) if self.text == format!("{tool}(*)") => return None,
            Form::Tool(tool) => tool.to_owned(),
            Form::Command(pattern) => format!("Bash({pattern})"),
            Form::Path(..) if self.parameter().is_some() && !self.text.contains("path") => {
                return None;
            }
            Form::Path(Access::Read, pattern) => format!("Read({})", portable_path(pattern, scene)),
            Form::Path(Access::Edit, pattern) => format!("Edit({})", portable_path(pattern, scene)),
            Form::Domain(host) => format!("WebFetch(domain:{host})"),
            Form::Subject(tool, specifier) => format!("{tool}({specifier})"),
            Form::Void => return None,
        };
        (spelling != self.text).then_some(spelling)
    }
}

/// Folders that a path from the root starts with, and that a project seldom has at its top.
const SYSTEM_FOLDERS: &str = "home Users root etc usr var opt tmp proc sys dev boot sbin private \
    Library Volumes mnt";

fn portable_path(pattern: &str, scene: &Scene) -> String {
    if let Some(rest) = path::after_home_variable(pattern) {
        return format!("~{rest}");
    }
    if let Some(rest) = path::after_project_variable(pattern) {
        return rest.to_owned();
    }
    let top = pattern.strip_prefix('/').and_then(|rest| rest.split('/').next());
    let is_absolute = top.is_some_and(|top| crate::listed(SYSTEM_FOLDERS, top))
        || (!pattern.starts_with("//") && Path::new(pattern).starts_with(&scene.home));
    if !is_absolute && !pattern.starts_with("../") {
        return pattern.to_owned();
    }
    let absolute = normalise(&scene.project.join(pattern));
    match absolute.strip_prefix(&scene.home) {
        Ok(rest) => format!("~/{}", rest.display()),
        Err(_) => format!("/{}", absolute.display()),
    }
}
