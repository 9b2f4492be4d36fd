//! The `apply_patch` format of OpenAI's models, as one call for each thing that a patch does.

use darf::{Call, Error};

use crate::action::{self, Action};
use crate::wiring::quote;

/// What a patch does to one file.
#[derive(Default)]
struct Change<'p> {
    verb: &'p str,
    path: &'p str,
    moved_to: Option<&'p str>,
    old: String,
    new: String,
}

impl Change<'_> {
    fn take_line(&mut self, line: &str) {
        let (text, sides) = match line.split_at_checked(1) {
            Some(("+", text)) => (text, [false, true]),
            Some(("-", text)) => (text, [true, false]),
            Some((" ", text)) => (text, [true, true]),
            _ if line.starts_with("@@") => return,
            _ => (line, [true, true]),
        };
        for (side, has_it) in [&mut self.old, &mut self.new].into_iter().zip(sides) {
            if has_it {
                side.extend([text, "\n"]);
            }
        }
    }

    fn calls(self) -> Vec<Call> {
        let edit = |path| action::edit(path, &self.old, &self.new);
        match (self.verb, self.moved_to) {
            ("Add File", _) => vec![action::write(self.path, &self.new)],
            ("Delete File", _) => vec![action::delete(self.path)],
            (_, None) => vec![edit(self.path)],
            (_, Some(target)) => {
                let moving = format!("mv -- {} {}", quote(self.path), quote(target));
                vec![edit(self.path), Call::bash(&moving), edit(target)]
            }
        }
    }
}

/// The calls of a patch. What the hosts might read in different ways is refused.
pub(crate) fn translate(patch: &str) -> Result<Action, Error> {
    let mut changes: Vec<Change<'_>> = Vec::new();
    for line in patch.trim().lines() {
        let odd =
            || Error::Event(format!("the patch has a line that darf cannot place: {line:.80}"));
        let marker = line.trim().strip_prefix("***").map(str::trim_start);
        let header = marker.and_then(|marker| marker.split_once(':'));
        let header = header.map(|(verb, path)| (verb, path.trim()));
        let is_indented = !line.starts_with('*');
        match (header, changes.last_mut()) {
            // Indented, it is a header to some hosts and a line of the file to others.
            (Some(("Add File" | "Update File" | "Delete File" | "Move to", _)), _)
                if is_indented =>
            {
                return Err(odd());
            }
            (Some((verb @ ("Add File" | "Update File" | "Delete File"), path)), _) => {
                changes.push(Change { verb, path, ..Change::default() });
            }
            (
                Some(("Move to", path)),
                Some(change @ Change { verb: "Update File", moved_to: None, .. }),
            ) => {
                change.moved_to = Some(path);
            }
            _ if matches!(marker, Some("Begin Patch" | "End Patch" | "End of File")) => {}
            (_, Some(change)) if marker.is_none() || is_indented => change.take_line(line),
            _ => return Err(odd()),
        }
    }
    if changes.is_empty() {
        return Err(Error::Event("the patch names no file".into()));
    }
    Ok(changes.into_iter().flat_map(Change::calls).collect())
}

/// The patch in a shell command that does nothing but apply it.
pub(crate) fn in_command(command: &str) -> Option<&str> {
    let (opening, rest) = command.trim().strip_prefix("apply_patch")?.split_once('\n')?;
    let word = opening.trim().strip_prefix("<<")?.trim_start();
    let end = ['\'', '"'].iter().find_map(|mark| word.strip_prefix(*mark)?.strip_suffix(*mark))?;
    let patch = rest.strip_suffix(end)?.strip_suffix('\n')?;
    let is_plain = !end.is_empty() && end.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    (is_plain && patch.lines().all(|line| line != end)).then_some(patch)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_file_of_a_patch_becomes_its_calls() {
        let patch = "*** Begin Patch\n*** Add File: a\n+x\n*** Delete File: it's\n*** Update File: b\n\
                     *** Move to: c\n@@ fn\n same\n-old\n+new\n*** End of File\n*** End Patch\n";
        let edit = |path| action::edit(path, "same\nold\n", "same\nnew\n");
        let (removal, moving) = (Call::bash(r"rm -- 'it'\''s'"), Call::bash("mv -- 'b' 'c'"));
        let calls = [action::write("a", "x\n"), removal, edit("b"), moving, edit("c")];
        assert_eq!(translate(patch).unwrap().calls, calls);
    }

    #[test]
    fn a_patch_that_hosts_might_read_differently_is_refused() {
        let endings =
            ["  *** Delete File: b", "*** Copy File: b", "*** Move to: b", "*** delete file: b"];
        for ending in endings {
            assert!(translate(&format!("*** Add File: a\n+x\n{ending}")).is_err(), "{ending}");
        }
        assert!(translate("--- a\n+++ b\n").is_err() && translate("").is_err());
    }

    #[test]
    fn only_a_command_that_does_nothing_else_is_a_patch() {
        assert_eq!(in_command("apply_patch <<'EOF'\nbody\nEOF\n"), Some("body"));
        for command in [
            "apply_patch <<EOF\n$(id)\nEOF",
            "apply_patch <<'EOF'\nbody\nEOF\nid\nEOF",
            "apply_patch <<'EOF'; id 'x'\nbody\nEOF'; id 'x",
            "apply_patch <<'EOF' && id\nbody\nEOF",
        ] {
            assert_eq!(in_command(command), None, "{command}");
        }
    }
}
