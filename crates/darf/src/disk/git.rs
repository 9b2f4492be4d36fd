//! The questions that only git can answer, asked so that a repository's configuration runs no code.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::ffi::OsStr;
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{ChildStdout, Command, Stdio};
use std::time::Instant;

use darf_effects::{Change, ChangeKind, Fact, Head, Unavailable};
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use crate::limits;

/// Configuration through which looking at a repository could start a program.
const HARMLESS: [(&str, &str); 3] =
    [("core.fsmonitor", "false"), ("core.hooksPath", "/dev/null"), ("protocol.allow", "never")];

/// After this many questions about single paths, one status of the whole tree answers the rest.
const SINGLE_STATUSES: usize = 3;

#[derive(Debug, Default)]
pub(super) struct Git {
    /// All questions about one call share one deadline.
    deadline: OnceCell<Instant>,
    /// The names of each repository's filter settings.
    filters: RefCell<HashMap<PathBuf, Vec<String>>>,
    /// The statuses taken so far: the root, the path, and its changes in order of path.
    statuses: RefCell<Vec<(PathBuf, PathBuf, Vec<Change>)>>,
}

impl Git {
    pub fn changes(&self, root: &Path, path: &Path) -> Fact<Vec<Change>> {
        let mut statuses = self.statuses.borrow_mut();
        let covers = |(of, under, _): &(PathBuf, PathBuf, _)| of == root && path.starts_with(under);
        if !statuses.iter().any(covers) {
            let under = if statuses.len() < SINGLE_STATUSES { path } else { root };
            statuses.push((root.to_owned(), under.to_owned(), self.status(root, under)?));
        }
        let all = statuses.iter().find(|status| covers(status)).map_or(&[][..], |s| &s.2);
        // git names only the top of an ignored folder or of another repository.
        let above = path.ancestors().skip(1).flat_map(|folder| {
            onward(all, folder).iter().take_while(move |change| change.path == folder)
        });
        let above = above.filter(|_| path.symlink_metadata().is_ok());
        let above = above.map(|change| Change { path: path.to_owned(), kind: change.kind });
        let within = onward(all, path).iter().take_while(|change| change.path.starts_with(path));
        Ok(above.chain(within.cloned()).collect())
    }

    fn status(&self, root: &Path, path: &Path) -> Fact<Vec<Change>> {
        let mut command = self.command(root, &self.filter_settings(root)?)?;
        command.args(["status", "--porcelain", "-z", "--no-renames", "--ignored=matching"]);
        // Looking into a submodule would run that submodule's own filters.
        command.args(["--untracked-files=all", "--ignore-submodules=dirty", "--"]);
        let output = self.output(command.arg(relative(root, path)), 0)?;
        let mut changes = Vec::new();
        for line in output.split(|byte| *byte == 0) {
            let [index, tree, b' ', name @ ..] = line else { continue };
            let kinds = match (index, tree) {
                (b'?', _) => [Some(ChangeKind::Untracked), None],
                (b'!', _) => [Some(ChangeKind::Ignored), None],
                // A deleted file has no contents to lose.
                _ => [(index, ChangeKind::Staged), (tree, ChangeKind::Unstaged)]
                    .map(|(state, kind)| (!matches!(state, b' ' | b'D')).then_some(kind)),
            };
            let path = root.join(OsStr::from_bytes(name.strip_suffix(b"/").unwrap_or(name)));
            changes.extend(
                kinds.into_iter().flatten().map(|kind| Change { path: path.clone(), kind }),
            );
        }
        changes.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(changes)
    }

    /// git is asked for these itself, so that no way of including a file can hide one.
    fn filter_settings(&self, root: &Path) -> Fact<Vec<String>> {
        if let Some(known) = self.filters.borrow().get(root) {
            return Ok(known.clone());
        }
        let mut command = self.command(root, &[])?;
        command.args(["config", "-z", "--name-only", "--get-regexp", r"^filter\."]);
        let output = String::from_utf8(self.output(&mut command, 1)?)
            .map_err(|_| Unavailable("a git filter's name is not UTF-8".into()))?;
        let names: Vec<_> = output.split_terminator('\0').map(str::to_owned).collect();
        self.filters.borrow_mut().insert(root.to_owned(), names.clone());
        Ok(names)
    }

    pub fn is_tracked(&self, root: &Path, path: &Path) -> Fact<bool> {
        let mut command = self.command(root, &[])?;
        command.args(["ls-files", "-z", "--"]).arg(relative(root, path));
        Ok(!self.output(&mut command, 0)?.is_empty())
    }

    pub fn head(&self, root: &Path) -> Fact<Head> {
        let id = self.line(root, &["rev-parse", "--verify", "HEAD"])?;
        let unpushed = self.line(root, &["rev-list", "-n1", "HEAD", "--not", "--remotes", "--"])?;
        Ok(Head { id, pushed: unpushed.is_empty() })
    }

    pub fn is_merged(&self, root: &Path, branch: &str) -> Fact<bool> {
        let (tip, others) = (format!("refs/heads/{branch}"), format!("--exclude={branch}"));
        let only_there = [
            "rev-list",
            "-n1",
            "--ignore-missing",
            &tip,
            "--not",
            &others,
            "--branches",
            "--tags",
            "--remotes",
            "--",
        ];
        Ok(self.line(root, &only_there)?.is_empty())
    }

    fn line(&self, root: &Path, args: &[&str]) -> Fact<String> {
        let output = self.output(self.command(root, &[])?.args(args), 0)?;
        Ok(String::from_utf8_lossy(&output).trim().to_owned())
    }

    /// git in `root`, with the `emptied` settings switched off.
    fn command(&self, root: &Path, emptied: &[String]) -> Fact<Command> {
        let mut command = Command::new(program()?);
        for (name, _) in
            std::env::vars_os().filter(|(name, _)| name.as_bytes().starts_with(b"GIT_"))
        {
            command.env_remove(name);
        }
        let settings = HARMLESS.into_iter().chain(emptied.iter().map(|name| (name.as_str(), "")));
        for (index, (name, value)) in settings.enumerate() {
            command.env(format!("GIT_CONFIG_KEY_{index}"), name);
            command.env(format!("GIT_CONFIG_VALUE_{index}"), value);
        }
        command.env("GIT_CONFIG_COUNT", (HARMLESS.len() + emptied.len()).to_string());
        command.env("GIT_NO_LAZY_FETCH", "1");
        command.args(["--no-optional-locks", "--literal-pathspecs", "--no-pager", "-C"]).arg(root);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
        Ok(command)
    }

    /// What git prints, if it ends in time with status 0 or `also_fine`.
    fn output(&self, command: &mut Command, also_fine: i32) -> Fact<Vec<u8>> {
        let deadline = *self.deadline.get_or_init(|| Instant::now() + limits::GIT);
        let failed = |error: io::Error| Unavailable(format!("git gave no answer: {error}"));
        let mut child = command.spawn().map_err(failed)?;
        let output = child.stdout.take().map(|stdout| read_until(stdout, deadline)).transpose();
        if output.is_err() {
            let _ = child.kill();
        }
        let status = child.wait().map_err(failed)?;
        let output = output.map_err(failed)?.unwrap_or_default();
        if status.success() || status.code() == Some(also_fine) {
            return Ok(output);
        }
        Err(Unavailable(format!("git gave no answer ({status})")))
    }
}

/// The sorted changes from `path` on. Those at it and under it come first.
fn onward<'c>(changes: &'c [Change], path: &Path) -> &'c [Change] {
    let start = changes.partition_point(|change| change.path.as_path() < path);
    changes.get(start..).unwrap_or_default()
}

fn relative(root: &Path, path: &Path) -> PathBuf {
    Path::new(".").join(path.strip_prefix(root).unwrap_or(path))
}

/// The installed git. A relative entry of `PATH` could lead into the repository.
fn program() -> Fact<PathBuf> {
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let mut candidates = std::env::split_paths(&folders).map(|folder| folder.join("git"));
    let installed = candidates.find(|path| path.is_absolute() && path.is_file());
    installed.ok_or_else(|| Unavailable("git is not installed".into()))
}

fn read_until(mut stdout: ChildStdout, deadline: Instant) -> io::Result<Vec<u8>> {
    let mut output = Vec::new();
    let mut chunk = [0; 8 << 10];
    loop {
        let left = deadline.saturating_duration_since(Instant::now());
        let timeout = Timespec::try_from(left).map_err(io::Error::other)?;
        if left.is_zero() || poll(&mut [PollFd::new(&stdout, PollFlags::IN)], Some(&timeout))? == 0
        {
            return Err(io::ErrorKind::TimedOut.into());
        }
        match stdout.read(&mut chunk)? {
            0 => return Ok(output),
            count => output.extend(chunk.iter().take(count)),
        }
    }
}
