//! Tasks that a project defines: `package.json` scripts, and the recipes of make, just, Task and Rake.

mod build_files;
mod containers;
mod functions;
mod just;
mod make;
mod outline;
mod package;
mod runners;
mod tables;
mod workspaces;

use std::path::{Path, PathBuf};

use crate::analyser::{Context, Loaded};
use crate::native::Describe;
use crate::run::Run;
use crate::{ANY, Location, NAME, Text, Unknown, Via};

pub(crate) use package::{run_install_scripts, run_task};

pub(crate) fn find(name: &str) -> Option<Describe> {
    match name {
        "make" | "gmake" | "gnumake" => Some(make::describe),
        "just" => Some(just::describe),
        "task" | "go-task" => Some(outline::task),
        "poe" | "pdm" | "pipenv" | "pixi" | "mise" | "rtx" => Some(tables::describe),
        "nox" | "invoke" | "inv" => Some(functions::describe),
        "tox" => Some(tables::tox),
        "rake" => Some(outline::rake),
        "npm-run-all" | "npm-run-all2" | "run-s" | "run-p" => Some(runners::run_all),
        "turbo" | "lerna" | "nx" => Some(runners::across_packages),
        "concurrently" | "conc" => Some(runners::concurrently),
        _ => None,
    }
}

/// Whether `text`, in a container or build file called `name`, has a word that a hazard would need.
pub(crate) fn is_telling(name: &str, text: &str) -> bool {
    containers::is_telling(name, text) || build_files::commands(name, text).next().is_some()
}

/// Reports what a container or build file runs.
pub(crate) fn follow_file(run: &mut Run<'_, '_>, path: &Location, text: &str) {
    run.context.cwd = Path::new(&path.path).parent().map(Location::from).unwrap_or_default();
    containers::follow(run, path.name(), text);
    for command in build_files::commands(path.name(), text) {
        run.shell(&command.into(), &[], run.child(Via::Code));
    }
}

/// A file that defines tasks.
struct Definitions {
    path: Location,
    text: String,
}

impl Definitions {
    /// The file at `path`, if it exists. One that cannot be read is reported, and counts as empty.
    fn open(run: &mut Run<'_, '_>, path: Location) -> Option<Self> {
        let text = match run.load(&path) {
            Loaded::Missing => return None,
            Loaded::Text(text) if text.known().is_some() => Ok(text.value),
            Loaded::Text(_) => Err(format!("what {path} holds is not known until it runs")),
            Loaded::Binary => Err(format!("{path} is not text")),
            // Like any other program on another machine, a task there has unseen insides.
            Loaded::Unreadable(_) if !run.is_local() => Ok(String::new()),
            Loaded::Unreadable(cause) => Err(cause),
        };
        let text = text.unwrap_or_else(|cause| {
            run.unknown(Unknown::Commands(cause));
            String::new()
        });
        Some(Self { path, text })
    }

    /// The first of these files, separated by spaces, in `folder`.
    fn among(run: &mut Run<'_, '_>, folder: &Location, names: &str) -> Option<Self> {
        names.split(' ').find_map(|name| Self::open(run, folder.join(name)))
    }

    /// The first of these files in the working directory or the closest folder above it.
    fn nearest(run: &mut Run<'_, '_>, names: &str) -> Option<Self> {
        let cwd = PathBuf::from(&run.context.cwd.path);
        cwd.ancestors().find_map(|folder| Self::among(run, &folder.into(), names))
    }

    /// The file that an option names, or else the nearest of these.
    fn named_or_nearest(run: &mut Run<'_, '_>, named: Option<&Text>, names: &str) -> Option<Self> {
        match named {
            Some(file) => Self::open(run, run.locate(file)),
            None => Self::nearest(run, names),
        }
    }

    fn folder(&self) -> Location {
        Path::new(&self.path.path).parent().map(Location::from).unwrap_or_default()
    }

    /// The context of a command that is written in this file.
    fn context(&self, run: &Run<'_, '_>) -> Context {
        run.child(Via::Script(PathBuf::from(&self.path.path)))
    }
}

/// Whether the same command, in the same folder, led to this one. Its tasks are listed already.
pub(crate) fn is_repeated(run: &Run<'_, '_>) -> bool {
    let mut lineage = run.analyser.analysis.lineage(run.id).map(|(_, command)| command);
    let Some(this) = lineage.next() else { return false };
    lineage.any(|earlier| earlier.words == this.words && earlier.cwd == this.cwd)
}

/// Runs shell code into which another language has pasted values. Each unresolved stretch is taken
/// as a value and not as more code.
pub(crate) fn run_template(run: &mut Run<'_, '_>, template: &Text, context: Context) -> Text {
    let mut parameters = vec![Text::from("sh")];
    let mut code = String::new();
    let mut quote = None;
    let mut escaped = false;
    for character in template.value.chars() {
        if character == ANY || character == NAME {
            let toggle = if quote == Some('\'') { "'" } else { "" };
            let around = if quote == Some('\'') { "\"" } else { "" };
            code.push_str(&format!("{toggle}{around}${{{}}}{around}{toggle}", parameters.len()));
            parameters.push(template.with_value(character));
            continue;
        }
        if !escaped && matches!(character, '\'' | '"') && quote.is_none_or(|q| q == character) {
            quote = quote.xor(Some(character));
        }
        escaped = !escaped && character == '\\' && quote != Some('\'');
        code.push(character);
    }
    run.shell(&code.into(), &parameters, context)
}
