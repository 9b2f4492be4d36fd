//! Effects in a few words each. `darf check` prints these, and examples in program data are
//! written in them.

use std::fmt::{Display, Formatter, Result};

use serde::Serialize;

use super::{Activity, Git, Kind, Noun, Operation, Origin, Reading, Text, Verb, Writing};

/// The name under which serde knows a variant.
fn name(variant: &impl Serialize) -> String {
    serde_json::to_string(variant).unwrap_or_default().trim_matches('"').to_owned()
}

fn list(f: &mut Formatter<'_>, lead: &str, items: &[impl Display]) -> Result {
    if !items.is_empty() {
        f.write_str(lead)?;
    }
    items.iter().try_for_each(|item| write!(f, " {item}"))
}

fn mark(on: bool, word: &str) -> &str {
    if on { word } else { "" }
}

impl Display for Verb {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.write_str(&name(self))
    }
}

impl Display for Noun {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.write_str(&name(self))
    }
}

impl Display for Operation {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(f, "{} {}{}", self.verb, mark(self.sweeping, "all "), self.noun)?;
        list(f, "", &self.names)?;
        list(f, " in", &self.places)
    }
}

impl Display for Origin {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::File(path) => write!(f, "{path}"),
            Self::Download(url) => write!(f, "{}", Text::from(url.as_str())),
            Self::Variable(name) => write!(f, "${name}"),
            Self::Environment => f.write_str("environment"),
            Self::Credential(program) => write!(f, "credential({program})"),
            Self::Records(program) => write!(f, "records({program})"),
            Self::Decoded => f.write_str("decoded"),
        }
    }
}

impl Display for Activity {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::Build => f.write_str("build"),
            Self::Test => f.write_str("test"),
            Self::Check => f.write_str("check"),
            Self::Format => f.write_str("format"),
            Self::Run => f.write_str("run"),
            Self::Clean => f.write_str("clean"),
            Self::Install { packages, global } => {
                write!(f, "install{}", mark(*global, " global"))?;
                list(f, "", packages)
            }
            Self::Fetch(package) => write!(f, "fetch-package {package}"),
        }
    }
}

impl Display for Git {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::Stage { paths, force, .. } => {
                write!(f, "stage{}", mark(*force, " forced"))?;
                list(f, "", paths)
            }
            Self::Commit { amend, .. } => f.write_str(if *amend { "amend" } else { "commit" }),
            Self::Push { remote, refs } => {
                write!(f, "push {remote}")?;
                refs.iter().try_for_each(|pushed| {
                    let (force, delete) = (mark(pushed.force, "+"), mark(pushed.delete, ":"));
                    write!(f, " {force}{delete}{}{}", mark(pushed.tag, "tags/"), pushed.name)
                })
            }
            Self::Fetch { remote } => write!(f, "fetch {remote}"),
            Self::Clone { url, into } => write!(f, "clone {url} {into}"),
            Self::Discard { paths, what } => {
                let what: Vec<_> = what.iter().map(|kind| name(kind).to_lowercase()).collect();
                write!(f, "discard {}", what.join("+"))?;
                list(f, "", paths)
            }
            Self::Reset { to } => write!(f, "reset {to}"),
            Self::Stash { .. } => f.write_str("stash"),
            Self::DropStash { entry: Some(entry) } => write!(f, "drop-stash {entry}"),
            Self::DropStash { entry: None } => f.write_str("drop-stash all"),
            Self::Switch { to } => write!(f, "switch {to}"),
            Self::CreateBranch { name } => write!(f, "create-branch {name}"),
            Self::DeleteBranch { name, force } => {
                write!(f, "delete-branch {name}{}", mark(*force, " forced"))
            }
            Self::Tag { name, delete } => write!(f, "{}tag {name}", mark(*delete, "delete-")),
            Self::Merge { from } => {
                f.write_str("merge")?;
                list(f, "", from.as_slice())
            }
            Self::Rebase => f.write_str("rebase"),
            Self::Rewrite => f.write_str("rewrite"),
            Self::SetRemote { name, url } => write!(f, "set-remote {name} {url}"),
            Self::Configure { key, global, .. } => {
                write!(f, "configure {key}{}", mark(*global, " global"))
            }
            Self::AddWorktree { path } => write!(f, "add-worktree {path}"),
            Self::RemoveWorktree { path, force } => {
                write!(f, "remove-worktree {path}{}", mark(*force, " forced"))
            }
            Self::Maintain => f.write_str("maintain"),
        }
    }
}

impl Display for Kind {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::Read { path, how } => {
                let verb = match how {
                    Reading::Presence => "probe",
                    Reading::Names | Reading::LinkedNames => "list",
                    Reading::Contents => "read",
                    Reading::Tree { .. } => "read-tree",
                };
                write!(f, "{verb} {path}")
            }
            Self::Write { path, how, .. } => {
                let verb = match how {
                    Writing::Replace => "write",
                    Writing::Append => "append",
                    Writing::Edit => "edit",
                    Writing::Create => "make",
                    Writing::Link => "link",
                    Writing::Fill => "fill",
                    Writing::Attributes => "attributes",
                    Writing::TreeAttributes => "attributes-tree",
                };
                write!(f, "{verb} {path}")
            }
            Self::Delete { path, moved_to: Some(to), .. } => write!(f, "move {path} {to}"),
            Self::Delete { path, recursive, moved_to: None } => {
                write!(f, "remove{} {path}", mark(*recursive, "-tree"))
            }
            Self::Execute { path } => write!(f, "execute {path}"),
            Self::Evaluate { origins } => {
                f.write_str("evaluate")?;
                list(f, "", origins)
            }
            Self::Develop(activity) => activity.fmt(f),
            Self::Network(request) => {
                write!(f, "{} {}", if request.changes { "send" } else { "fetch" }, request.url)
            }
            Self::Git { action, .. } => write!(f, "git {action}"),
            Self::Operate(operation) => operation.fmt(f),
            Self::Print(origins) => list(f, "print", origins),
            Self::Delegate { .. } => f.write_str("delegate"),
            Self::Consult => f.write_str("consult"),
            Self::Unknown(_) => f.write_str("unknown"),
        }
    }
}
