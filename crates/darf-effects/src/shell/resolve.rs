//! What a command's first word runs: an installed program, a tool in the project, or some file.

use std::path::Path;

use super::{glob, scripts};
use crate::analyser::Loaded;
use crate::run::Run;
use crate::{ANY, Kind, Location, NAME, Origin, Text, Unknown, listed};

/// Stands for the folder in which `PATH` finds a program.
pub(super) const SOME_BIN: &str = "/\u{FFFE}/bin/";

/// The folders under which a system's packages are installed.
const SYSTEM_FOLDERS: &str = "/bin /sbin /usr /opt /snap /nix /run/current-system /Applications \
    /Library /System /home/linuxbrew /mnt/c/Windows /c/Windows";

/// The folders in a home, besides hidden ones, under which tools are installed.
const TOOL_FOLDERS: &str = "go Library miniconda miniconda3 anaconda3 miniforge3 mambaforge \
    google-cloud-sdk flutter Android";

/// Chrome is in no `bin` on macOS, so it is called by this path.
const CHROME_ON_MACOS: &str = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome";

/// The launchers that frameworks put into a project's `bin`.
const BINSTUBS: &str = "rails rake rspec rubocop bundle brakeman yarn phpunit";

/// The git commands that are also installed as `git-NAME`.
const GIT_HELPERS: &str = "add am apply branch checkout cherry-pick clean clone commit config diff \
    fetch filter-branch filter-repo gc log merge mv pull push rebase reflog remote reset restore \
    revert rm send-pack show stash status submodule switch tag update-ref worktree";

/// The name under which `program` is described, if it is an installed program. A script, a file
/// in the project or an unresolved name is dealt with here and gives `None`.
pub(crate) fn resolve_program(
    run: &mut Run<'_, '_>,
    program: &Text,
    args: &[Text],
) -> Option<String> {
    if let Some(name) = program
        .value
        .strip_prefix(SOME_BIN)
        .filter(|it| program.glob.is_none() && !it.contains('/'))
    {
        respell(run, name, args);
        // If it is not installed the word is empty, and the next one is the command.
        respell_rest(run, args);
        return resolve_program(run, &program.with_value(name), args);
    }
    let is_unresolved = program.known().is_none()
        && !(program.value.starts_with('/')
            && run.analyser.written.is_single(&run.locate(program)));
    if is_unresolved || (program.glob.is_some() && glob::is_glob(&program.value)) {
        unresolved(run, program, args);
        return None;
    }
    if program.value.contains('/') {
        return by_path(run, program, args);
    }
    match shadowing_file(run, &program.value) {
        Some(file) => by_path(run, &file, args),
        None => installed(run, &program.value, args),
    }
}

fn unresolved(run: &mut Run<'_, '_>, program: &Text, args: &[Text]) {
    let name = program.value.rsplit_once('/').map(|(_, name)| name);
    let Some(name) = name.filter(|name| !name.contains([ANY, NAME]) && !glob::is_glob(name)) else {
        if !program.origins.is_empty() {
            run.emit(Kind::Evaluate { origins: program.origins.clone() });
        }
        // If the word turns out to be empty, the next one is the command.
        if program.splits {
            respell_rest(run, args);
        }
        return run
            .unknown(Unknown::Commands("the command's name is not known until it runs".into()));
    };
    run.emit(Kind::Execute { path: run.locate(program) });
    run.unknown(Unknown::Commands(format!("the folder of `{name}` is not known until it runs")));
    respell(run, name, args);
    run.describe_if_known(name, args);
}

fn respell(run: &mut Run<'_, '_>, name: &str, args: &[Text]) {
    run.respell([&[name.into()], args].concat());
}

fn respell_rest(run: &mut Run<'_, '_>, args: &[Text]) {
    if args.first().is_some_and(|next| !next.value.starts_with('-')) {
        run.respell(args.to_vec());
    }
}

/// The usual name of the installed program that is called as `name`.
fn installed(run: &mut Run<'_, '_>, name: &str, args: &[Text]) -> Option<String> {
    if let Some(command) = name.strip_prefix("git-").filter(|it| listed(GIT_HELPERS, it)) {
        let args = [&[command.into()], args].concat();
        respell(run, "git", &args);
        run.describe("git", &args);
        return None;
    }
    // zsh looks `=name` up in `PATH`, and macOS ignores case.
    let lower = name.trim_start_matches('=').trim_end_matches(".exe").to_ascii_lowercase();
    if lower == name {
        return Some(lower);
    }
    respell(run, &lower, args);
    Some(if crate::native::find(&lower).is_some() {
        lower
    } else {
        name.trim_end_matches(".exe").to_owned()
    })
}

/// The file that a bare name runs instead of the installed program, because the call has changed
/// `PATH` or has put the file where programs are installed.
pub(super) fn shadowing_file(run: &mut Run<'_, '_>, name: &str) -> Option<Text> {
    let search = run.variable("PATH").cloned();
    if search.iter().any(|search| search.value.matches(':').count() > 64) {
        run.unknown(Unknown::Commands("`PATH` is too long to search".into()));
        return None;
    }
    let inherits = Origin::Variable("PATH".into());
    let mut is_after_inherited = false;
    let mut found = None;
    for folder in search.iter().flat_map(|search| search.value.split(':')) {
        let file = Text::from(match folder.strip_prefix("~/") {
            // Bash expands a tilde as it searches.
            Some(rest) => format!("{}/{rest}/{name}", run.analyser.scene.home.display()),
            None => format!("{}/{name}", if folder.is_empty() { "." } else { folder }),
        });
        let path = run.locate(&file);
        if path.exact().is_some() {
            let is_present = !matches!(run.load(&path), Loaded::Missing);
            if run.is_local() && !is_installed(run, &path) && is_present {
                // The first may not be executable, or its folder not in `PATH` after all.
                if run.locate(found.get_or_insert(file)) != path {
                    run.unknown(Unknown::Commands(format!("`PATH` holds more than one `{name}`")));
                }
            }
        } else if folder == SOME_BIN.trim_end_matches('/') {
            continue;
        } else if folder.len() == ANY.len_utf8()
            && search.iter().any(|it| it.origins.contains(&inherits))
        {
            is_after_inherited = true;
        } else if !std::mem::replace(&mut is_after_inherited, true) && found.is_none() {
            run.unknown(Unknown::Program(format!("a changed `PATH` may hold another `{name}`")));
        }
    }
    let planted = run.analyser.written.program(name).filter(|_| run.is_local());
    found.or_else(|| {
        planted.filter(|path| is_installed(run, &Path::new(path).into())).map(Text::from)
    })
}

fn by_path(run: &mut Run<'_, '_>, program: &Text, args: &[Text]) -> Option<String> {
    let path = run.locate(program);
    if let Some(target) = installed_target(run, &path) {
        respell(run, target.name(), args);
        return installed(run, target.name(), args);
    }
    let is_written = run.is_local() && run.analyser.written.exactly(&path.path).is_some();
    if !is_written && is_installed(run, &path) {
        return installed(run, path.name(), args);
    }
    if !is_written && path.path == CHROME_ON_MACOS {
        return Some("google-chrome".into());
    }
    match project_tool(&path).filter(|_| !is_written) {
        Some(name) => {
            run.emit(Kind::Execute { path: path.clone() });
            run.describe_if_known(name, args);
        }
        None => scripts::run_directly(run, program, args),
    }
    None
}

/// The installed program that `path` is a link to.
fn installed_target(run: &Run<'_, '_>, path: &Location) -> Option<Location> {
    if !run.is_local() || is_installed(run, path) || project_tool(path).is_some() {
        return None;
    }
    let target = run
        .analyser
        .written
        .through_link(path)
        .or_else(|| Some(run.analyser.facts.real_path(path.exact()?).ok()?.as_path().into()))?;
    is_installed(run, &target).then_some(target)
}

fn is_installed(run: &Run<'_, '_>, location: &Location) -> bool {
    let folder = location.path.rsplit('/').nth(1).unwrap_or_default();
    listed("bin sbin shims git-core gnubin libexec platform-tools emulator System32", folder)
        && location.exact().is_some_and(|path| among_tools(run, path))
}

/// Whether `path` is in a place where software is installed, and not in the project.
pub(super) fn among_tools(run: &Run<'_, '_>, path: &Path) -> bool {
    let scene = run.analyser.scene;
    if run.is_local() && path.starts_with(&scene.project) && !scene.home.starts_with(&scene.project)
    {
        return false;
    }
    match path.strip_prefix(&scene.home).ok().and_then(|rest| rest.iter().next()?.to_str()) {
        Some(top) => top.starts_with('.') || listed(TOOL_FOLDERS, top),
        None => SYSTEM_FOLDERS.split(' ').any(|system| path.starts_with(system)),
    }
}

/// The tool that `path` launches, if a package manager or a framework puts it there.
fn project_tool(path: &Location) -> Option<&str> {
    let mut parts = path.path.rsplit('/');
    match (parts.next()?, parts.next()?, parts.next().unwrap_or_default()) {
        ("gradlew", ..) => Some("gradle"),
        ("mvnw", ..) => Some("mvn"),
        (name, ".bin", "node_modules") | (name, "bin", "vendor") => Some(name),
        (name, "bin" | "Scripts", above)
            if above.contains("env") || path.path.contains("/.tox/") =>
        {
            Some(name)
        }
        (name, "bin", _) if listed(BINSTUBS, name) => Some(name),
        _ => None,
    }
}
