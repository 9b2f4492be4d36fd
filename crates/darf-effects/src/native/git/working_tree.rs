//! The subcommands that change the index and the files in the working tree.

use super::Client;
use super::client::is_dry_run;
use crate::Discarded::{Ignored, Staged, Unstaged, Untracked};
use crate::native::arguments::Arguments;
use crate::{Git, Kind, NAME, Text, listed};

impl Client<'_, '_, '_> {
    pub(super) fn add(&mut self, args: &[Text]) {
        let flags = "--dry-run --force --update --all";
        let args = self.parse("--chmod --pathspec-from-file", flags, args);
        if is_dry_run(&args, "-n --dry-run") {
            return self.look();
        }
        let paths = match args.operands.as_slice() {
            [] => vec![self.root()],
            specs => self.selected(&args, specs),
        };
        let (force, tracked_only) = (args.has("-f --force"), args.has("-u --update"));
        self.act(Git::Stage { paths, force, tracked_only });
    }

    pub(super) fn checkout(&mut self, args: &[Text]) {
        let valued = "-b -B --orphan --conflict --pathspec-from-file";
        let args = self.parse(valued, "--force --track --detach --patch --ours --theirs", args);
        let (revisions, specs) = self.revisions_and_paths(&args);
        if args.has("-b -B --orphan") {
            return self.move_head(&args, "-b --orphan", "-B");
        }
        let names_files = args.has("-p --patch --pathspec-from-file --ours --theirs");
        if specs.is_empty() && revisions.len() < 2 && !names_files {
            return self.move_head(&args, "", "");
        }
        let specs = if specs.is_empty() { args.operands_from(1) } else { specs };
        if args.separator.is_none() || !revisions.is_empty() {
            self.amounts_to("checkout --", specs);
        }
        let what: &[_] = if revisions.is_empty() { &[Unstaged] } else { &[Unstaged, Staged] };
        self.discard(self.selected(&args, specs), what);
    }

    pub(super) fn switch(&mut self, args: &[Text]) {
        let valued = "-c -C --create --force-create --orphan --conflict";
        let args = self.parse(valued, "--force --discard-changes --track --detach", args);
        self.move_head(&args, "-c --create --orphan", "-C --force-create");
    }

    /// Switches branches. These options name a new branch, and one that may replace another.
    fn move_head(&mut self, args: &Arguments, creating: &str, replacing: &str) {
        let creates = args.value(creating).or(args.value(replacing));
        if args.has("-f --force --discard-changes") || (args.may_hide_option && creates.is_none()) {
            self.discard_all();
        }
        if let Some(name) = creates {
            self.create_branch(name, args.has(replacing));
        }
        let to = match (creates, args.operands.first()) {
            (Some(name), _) => name.clone(),
            (None, None) => return self.act(Git::Maintain),
            (None, Some(to)) if to.value == "-" || to.value.starts_with("@{") => Text::unknown(),
            (None, Some(to)) if listed("HEAD @", &to.value) => self.current_branch(),
            (None, Some(to)) => match to.value.split_once('/') {
                Some((_, branch)) if args.has("-t --track") => to.with_value(branch),
                _ => to.clone(),
            },
        };
        self.act(Git::Switch { to });
    }

    pub(super) fn restore(&mut self, args: &[Text]) {
        let valued = "-s --source --conflict --pathspec-from-file";
        let args = self.parse(valued, "--staged --worktree --no-staged", args);
        let staged = args.has("-S --staged");
        if staged && !args.has("-W --worktree --no-staged") {
            return self.act(Git::Maintain);
        }
        let what: &[_] = if staged { &[Unstaged, Staged] } else { &[Unstaged] };
        self.discard(self.selected(&args, &args.operands), what);
    }

    pub(super) fn reset(&mut self, args: &[Text]) {
        let modes = "--soft --mixed --hard --merge --keep";
        let args = self.parse("--pathspec-from-file", modes, args);
        let (revisions, specs) = self.revisions_and_paths(&args);
        let discards = args.has("--hard") || (args.may_hide_option && !args.has(modes));
        if discards {
            self.discard_all();
        } else if args.has("--merge") {
            self.discard(vec![self.root()], &[Staged]);
        }
        match revisions {
            [to] if specs.is_empty() && !listed("HEAD @", &to.value) => {
                self.act(Git::Reset { to: to.clone() });
            }
            _ if discards => {}
            _ => self.act(Git::Maintain),
        }
    }

    pub(super) fn clean(&mut self, args: &[Text]) {
        let args = self.parse("-e --exclude", "--dry-run --force", args);
        if is_dry_run(&args, "-n --dry-run") {
            return self.look();
        }
        let what: &[_] = if args.has("-x") || args.may_hide_option {
            &[Untracked, Ignored]
        } else if args.has("-X") {
            &[Ignored]
        } else {
            &[Untracked]
        };
        self.discard(self.paths(&args.operands), what);
    }

    pub(super) fn remove(&mut self, args: &[Text]) {
        let args = self.parse("--pathspec-from-file", "--dry-run --cached --no-cached", args);
        if is_dry_run(&args, "-n --dry-run") {
            return self.look();
        }
        self.act(Git::Maintain);
        if args.has("--cached") && !args.has("--no-cached") {
            return;
        }
        for path in self.selected(&args, &args.operands) {
            // The repository's own folder stays, and so does what is not tracked in it.
            let path =
                if path == self.run.context.cwd { path.join(&NAME.to_string()) } else { path };
            self.run.emit(Kind::Delete { path, recursive: args.has("-r"), moved_to: None });
        }
    }

    pub(super) fn rename(&mut self, args: &[Text]) {
        let args = self.parse("", "--dry-run", args);
        if is_dry_run(&args, "-n --dry-run") {
            return self.look();
        }
        self.act(Git::Maintain);
        self.run.describe("mv", &[&["--".into()], args.operands.as_slice()].concat());
    }

    pub(super) fn stash(&mut self, args: &[Text]) {
        let (action, rest) = match args.split_first() {
            Some((action, rest)) if !action.value.starts_with('-') => (action.value.as_str(), rest),
            _ => ("push", args),
        };
        match action {
            "list" | "show" => {
                "log".clone_into(&mut self.subcommand);
                self.show(rest);
            }
            "drop" => {
                let entry = rest.iter().find(|word| !word.value.starts_with('-')).cloned();
                self.act(Git::DropStash { entry: entry.or(Some("stash@{0}".into())) });
            }
            "clear" => self.act(Git::DropStash { entry: None }),
            "push" | "save" => self.put_aside(action, rest),
            _ if listed("pop apply branch create store", action) => {
                self.act(Git::Stash { paths: Vec::new(), what: Vec::new() });
            }
            _ => self.unknown_action(action),
        }
    }

    fn put_aside(&mut self, action: &str, args: &[Text]) {
        let flags = "--include-untracked --all --staged";
        let args = self.parse("-m --message --pathspec-from-file", flags, args);
        // The operands of `save` are its message.
        let paths = match args.operands.as_slice() {
            specs @ [_, ..] if action == "push" => self.selected(&args, specs),
            _ => vec![self.root()],
        };
        let mut what = vec![Staged];
        what.extend((!args.has("-S --staged")).then_some(Unstaged));
        what.extend(args.has("-u --include-untracked -a --all").then_some(Untracked));
        what.extend(args.has("-a --all").then_some(Ignored));
        self.act(Git::Stash { paths, what });
    }

    /// `read-tree` and `checkout-index`, the plumbing under `reset` and `checkout`.
    pub(super) fn unpack_index(&mut self, args: &[Text]) {
        let args = self.parse("--prefix --index-output --stage", "--force --reset", args);
        if args.has("--prefix --index-output") {
            self.not_followed(&format!("`git {}` writes to another place", self.subcommand));
        } else if args.has("-f --force") || (args.has("--reset") && args.has("-u")) {
            self.discard_all();
        } else {
            self.act(Git::Maintain);
        }
    }
}
