//! `git apply` and `git am`, and the files that a patch changes.

use super::Client;
use crate::native::arguments::Arguments;
use crate::{Content, Discarded, Git, Text, Writing};

/// What a patch does to one file.
#[derive(Default)]
struct FileChange<'p> {
    /// Its names before and after, each with its leading `a/` or `b/`.
    names: Vec<&'p str>,
    added: String,
    removed: String,
}

impl Client<'_, '_, '_> {
    pub(super) fn apply(&mut self, args: &[Text]) {
        let valued = "-p -C --directory --exclude --include --whitespace";
        let flags = "--check --stat --numstat --summary --apply --cached --abort --continue \
            --skip --reverse --unsafe-paths";
        let args = self.parse(valued, flags, args);
        let mut patches: Vec<_> =
            args.operands.iter().map(|file| self.run.contents(file)).collect();
        if patches.is_empty() {
            patches.push(self.run.context.stdin.clone());
        }
        if args.has("--check --stat --numstat --summary") && !args.has("--apply") {
            return self.look();
        }
        let changes_files =
            !args.has("--cached --abort --continue --skip --quit --show-current-patch");
        let commits = changes_files && self.subcommand == "am";
        self.act(if commits { Git::Merge { from: None } } else { Git::Maintain });
        if args.has("--unsafe-paths") {
            self.not_followed("the patch may write outside the repository");
        }
        self.run.context.cwd = self.root();
        args.value("--directory").into_iter().for_each(|folder| self.run.change_folder(folder));
        for patch in patches.iter().filter(|_| changes_files) {
            self.apply_patch(patch, &args);
        }
    }

    fn apply_patch(&mut self, patch: &Text, args: &Arguments) {
        let reversed = args.has("-R --reverse");
        let strip = args.value("-p").map_or(Some(1), |count| count.value.parse::<u8>().ok());
        let (Some(changes), Some(strip)) = (patch.known().and_then(file_changes), strip) else {
            if reversed {
                // As in `git diff | git apply -R`.
                self.discard(vec![self.root()], &[Discarded::Unstaged]);
            }
            return self.run.write(&".".into(), Writing::Fill, patch.with_value(crate::ANY));
        };
        for FileChange { names, added, removed } in changes {
            let (added, removed) = if reversed { (removed, added) } else { (added, removed) };
            let content = Content { added: patch.with_value(added), removed: Some(removed) };
            let mut files: Vec<_> = names
                .iter()
                .filter_map(|name| name.splitn(usize::from(strip) + 1, '/').last())
                .collect();
            files.dedup();
            for file in files {
                self.run.write(&file.into(), Writing::Edit, content.clone());
            }
        }
    }
}

/// The changes in a unified diff, unless it names a file in a way that is not read here.
fn file_changes(patch: &str) -> Option<Vec<FileChange<'_>>> {
    let mut changes: Vec<FileChange<'_>> = Vec::new();
    let mut lines = patch.lines().peekable();
    while let Some(line) = lines.next() {
        if let Some(names) = line.strip_prefix("diff --git ") {
            let names: Vec<_> = names.split(' ').collect();
            (names.len() == 2).then_some(())?;
            changes.push(FileChange { names, ..FileChange::default() });
        } else if let Some(old) = line.strip_prefix("--- ")
            && let Some(new) = lines.next_if(|next| next.starts_with("+++ "))
        {
            let names = [old, new.trim_start_matches("+++ ")].into_iter();
            let names = names.filter_map(|name| name.split('\t').next());
            let names: Vec<_> = names.filter(|name| *name != "/dev/null").collect();
            changes.pop_if(|header| {
                header.added.is_empty() && header.names.iter().all(|name| names.contains(name))
            });
            changes.push(FileChange { names, ..FileChange::default() });
        } else if line.starts_with("rename ") || line.starts_with("copy ") {
            return None;
        } else if let Some(change) = changes.last_mut() {
            match line.split_at_checked(1) {
                Some(("+", text)) => change.added.extend([text, "\n"]),
                Some(("-", text)) => change.removed.extend([text, "\n"]),
                _ => {}
            }
        }
    }
    let mut names = changes.iter().flat_map(|change| &change.names);
    (!names.any(|name| name.contains(['"', ' ']))).then_some(changes)
}
