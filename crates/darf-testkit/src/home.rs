//! A throwaway home folder that holds one git project.

use std::fs;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// A home with the project `work/app`, whose `origin` is `git@github.com:acme/app.git`.
pub struct Home {
    _folder: TempDir,
    /// The home folder.
    pub path: PathBuf,
    /// The project.
    pub project: PathBuf,
    /// The darf binary under test.
    pub binary: PathBuf,
}

/// What a process did.
#[derive(Debug)]
pub struct Run {
    /// Its exit status, or -1 if a signal ended it.
    pub status: i32,
    /// Its standard output.
    pub out: String,
    /// Its standard error.
    pub err: String,
}

impl Run {
    /// Runs `command` with `input` to its end.
    pub fn of(command: &mut Command, input: &[u8]) -> Self {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(input).unwrap();
        file.rewind().unwrap();
        let output = command.stdin(file).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let status = output.status.code().unwrap_or(-1);
        Self { status, out: text(output.stdout), err: text(output.stderr) }
    }

    /// Its standard output as JSON.
    pub fn json(&self) -> Value {
        let parsed = serde_json::from_str(&self.out);
        assert!(parsed.is_ok(), "not JSON: {self:?}");
        parsed.unwrap()
    }
}

impl Home {
    /// A home whose project has one pushed commit and is on the branch `feature/login`.
    pub fn new(binary: impl Into<PathBuf>) -> Self {
        let home = Self::uncommitted(binary);
        home.commit("feature/login");
        home
    }

    /// A home whose project has a README and no commit yet.
    pub fn uncommitted(binary: impl Into<PathBuf>) -> Self {
        // Not in the temporary folder, which darf rightly treats as scratch space.
        let parent = std::env::var_os("HOME").unwrap();
        let folder = tempfile::Builder::new().prefix("darf-test-").tempdir_in(parent).unwrap();
        let path = folder.path().canonicalize().unwrap();
        let home =
            Self { project: path.join("work/app"), path, binary: binary.into(), _folder: folder };
        home.write("README.md", "# app\n");
        home.git(&["init", "--template=", "-b", "main"]);
        home.git(&["remote", "add", "origin", "git@github.com:acme/app.git"]);
        home
    }

    /// Commits everything as if it were pushed to `main`, and checks out `branch`.
    pub fn commit(&self, branch: &str) {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-m", "start"]);
        self.git(&["update-ref", "refs/remotes/origin/main", "HEAD"]);
        self.git(&["checkout", "-B", branch]);
    }

    /// The path of a file in the project, or in the home if `name` starts with `~/`.
    pub fn locate(&self, name: &str) -> PathBuf {
        name.strip_prefix("~/").map_or_else(|| self.project.join(name), |rest| self.path.join(rest))
    }

    /// Writes a file. One that would land outside the home is left alone.
    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        let path = self.locate(name);
        let existing = path.ancestors().find(|part| part.symlink_metadata().is_ok()).unwrap();
        let is_inside = existing.canonicalize().is_ok_and(|real| real.starts_with(&self.path));
        if is_inside && !path.is_dir() {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
    }

    /// Reads a file.
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.locate(name)).unwrap()
    }

    /// Makes a symbolic link.
    pub fn link(&self, name: &str, target: &str) {
        let path = self.locate(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, path).unwrap();
    }

    /// A program that starts in the project and knows nothing but this home.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.env_clear().env("HOME", &self.path).env("LANG", "C.UTF-8");
        command.env("PATH", std::env::var_os("PATH").unwrap());
        command.current_dir(&self.project).stdin(Stdio::null());
        command
    }

    /// Runs git in the project, and returns what it prints.
    pub fn git(&self, args: &[&str]) -> String {
        let identity = ["-c", "user.name=dev", "-c", "user.email=dev@example.com"];
        let run = Run::of(self.command("git").args(identity).args(args), b"");
        assert_eq!(run.status, 0, "git {args:?}: {}", run.err);
        run.out
    }

    /// darf, with `~/managed-settings.json` in place of the machine's managed settings.
    pub fn darf_command(&self, args: &[&str]) -> Command {
        let mut command = self.command(&self.binary);
        command.args(args).arg("--managed-settings").arg(self.locate("~/managed-settings.json"));
        command
    }

    /// Runs darf.
    pub fn darf(&self, args: &[&str]) -> Run {
        Run::of(&mut self.darf_command(args), b"")
    }
}
