//! The things that a command does.

use serde::{Deserialize, Serialize};

use super::{CommandId, Git, Location, Operation, Origin, Request, Text};

/// One thing that a call may do.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Effect {
    /// The command that does it, which gives its span and site.
    pub command: CommandId,
    /// The shell does it for a redirect, not the program.
    pub redirect: bool,
    /// What it is.
    pub kind: Kind,
}

/// What an effect is. A command with no effects only computes and prints.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    /// Looks at a file or folder.
    Read {
        /// What is read.
        path: Location,
        /// How much of it.
        how: Reading,
    },
    /// Creates or changes a file or folder.
    Write {
        /// What is written.
        path: Location,
        /// In what way.
        how: Writing,
        /// With what.
        content: Content,
    },
    /// Removes a file or folder.
    Delete {
        /// What is removed.
        path: Location,
        /// With all that is in it.
        recursive: bool,
        /// It lives on here, as after `mv`.
        moved_to: Option<Location>,
    },
    /// Runs the code in a file. What that code plainly does follows as further effects.
    Execute {
        /// The script or binary.
        path: Location,
    },
    /// Runs code that is given inline or piped in. What it plainly does follows as further effects.
    Evaluate {
        /// Where the code came from; empty if it is written out in the call.
        origins: Vec<Origin>,
    },
    /// Ordinary development work with a known tool, which may run the project's code and write
    /// its build output.
    Develop(Activity),
    /// Reaches a host.
    Network(Request),
    /// Changes a git repository or talks to its remotes.
    Git {
        /// The folder that git runs in.
        folder: Location,
        /// What it does there.
        action: Git,
    },
    /// Acts on something other than a file: a process, a service, an account, a database.
    Operate(Operation),
    /// Shows data from these origins to the agent.
    Print(Vec<Origin>),
    /// Starts a subagent or schedules a prompt.
    Delegate {
        /// What it is told to do.
        task: String,
    },
    /// Needs the person's answer, whatever the mode.
    Consult,
    /// Could not be worked out.
    Unknown(Unknown),
}

/// How much of a path is looked at.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reading {
    /// Only whether it exists or how big it is (`test -f`, `realpath`, `du`).
    Presence,
    /// Its names and attributes (`ls`, `stat`, `find`, `cd`).
    Names,
    /// The names under it, and under all that its links lead to (`find -L`).
    LinkedNames,
    /// Its contents.
    Contents,
    /// The contents of everything under it (`grep -r`, `tar c`, `cp -r`).
    Tree {
        /// If not empty, only files that match one of these globs.
        only: Vec<String>,
        /// Never files or folders that match one of these globs.
        except: Vec<String>,
        /// Hidden files are passed over, as `rg` does.
        skips_hidden: bool,
        /// Files that git ignores are passed over.
        skips_ignored: bool,
        /// Links to other files and folders are read too, as `grep -R` does.
        #[serde(default)]
        follows_links: bool,
        /// What is searched for, if this is a search.
        patterns: Vec<Text>,
    },
}

impl Reading {
    /// Everything under a folder.
    pub fn whole_tree() -> Self {
        Self::tree(false)
    }

    /// Everything under a folder and, if it `follows_links`, all that they lead to.
    pub fn tree(follows_links: bool) -> Self {
        Self::Tree {
            follows_links,
            only: Vec::new(),
            except: Vec::new(),
            skips_hidden: false,
            skips_ignored: false,
            patterns: Vec::new(),
        }
    }
}

/// How a path is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Writing {
    /// What was there is lost (`>`, `cp`, the `Write` tool).
    Replace,
    /// What was there stays (`>>`).
    Append,
    /// Parts of it change (`sed -i`, a formatter, the `Edit` tool).
    Edit,
    /// It is made if missing, and nothing is lost (`touch`, `mkdir`).
    Create,
    /// It becomes a link to the file in its content's origins.
    Link,
    /// Files under this folder are made or replaced (`tar x`, `cp -r`, `git clone`).
    Fill,
    /// Its mode or owner changes; the content's `added` holds the new one.
    Attributes,
    /// The same for all that is under it too (`chmod -R`).
    TreeAttributes,
}

impl Writing {
    /// Whether only modes or owners change, and no contents.
    pub fn is_attributes(self) -> bool {
        matches!(self, Self::Attributes | Self::TreeAttributes)
    }
}

/// What a write puts into a file and takes out of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Content {
    /// The new text and its origins.
    pub added: Text,
    /// For an edit, the text that it replaces, as far as known.
    pub removed: Option<String>,
}

impl From<Text> for Content {
    fn from(added: Text) -> Self {
        Self { added, removed: None }
    }
}

/// A kind of ordinary development work.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Activity {
    /// Compiles, bundles or generates.
    Build,
    /// Runs tests or benchmarks.
    Test,
    /// Lints, type-checks or audits.
    Check,
    /// Rewrites source files in the project.
    Format,
    /// Runs the project or one of its tasks.
    Run,
    /// Removes build output or a tool's cache.
    Clean,
    /// Installs, updates or removes dependencies.
    Install {
        /// The packages named; empty for those that the project declares.
        packages: Vec<Text>,
        /// For the user or the machine, not for the project.
        global: bool,
    },
    /// Fetches a package that the project may not declare and runs it, as `npx` does.
    Fetch(Text),
}

/// Why something could not be worked out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unknown {
    /// A program, subcommand or tool whose insides are not known. By itself it triggers no rule.
    Program(String),
    /// Code in another language that is only partly understood. By itself it triggers no rule.
    Code(String),
    /// Commands may run that are not listed: an unresolved name, `eval` of unknown text, an
    /// unreadable script. Any deny rule might match them.
    Commands(String),
    /// The call is malformed or past a limit. No mode allows it.
    Input(String),
}

impl Unknown {
    /// The cause, as a clause: "the command name is not known until it runs".
    pub fn cause(&self) -> &str {
        let (Self::Program(cause) | Self::Code(cause) | Self::Commands(cause) | Self::Input(cause)) =
            self;
        cause
    }
}
