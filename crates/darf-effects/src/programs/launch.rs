//! Follows what a described program starts: commands, tools, tasks, shell code and SQL.

use super::invocation::Invocation;
use super::report::Plan;
use super::schema::{Deed, Role};
use super::store;
use crate::analyser::Loaded;
use crate::native::databases;
use crate::run::Run;
use crate::{Activity, Entry, Kind, Text, Unknown, Via, code, recipes};

pub(super) fn launch(run: &mut Run<'_, '_>, call: &Invocation<'_>, plan: &Plan) {
    let installs =
        call.deeds.iter().any(|deed| matches!(deed, Deed::Install | Deed::InstallGlobal));
    for (role, word) in &plan.words {
        match role {
            Role::Package if installs => {}
            _ => start(run, call, plan, *role, std::slice::from_ref(word)),
        }
    }
    if call.deeds.contains(&Deed::ShellInput) {
        let code = run.context.stdin.clone();
        start(run, call, plan, Role::Shell, &[code]);
    }
    if call.deeds.contains(&Deed::Install) && !plan.dry_run && !call.is_set(Role::Global) {
        recipes::run_install_scripts(run);
    }
    if let Some((role, words)) = call.rest() {
        if role == Role::Command
            && !call.deeds.iter().any(|deed| matches!(deed, Deed::Operate { .. }))
        {
            run.load_settings(plan.places.clone());
        }
        start(run, call, plan, role, &words);
    }
}

fn start(run: &mut Run<'_, '_>, call: &Invocation<'_>, plan: &Plan, role: Role, words: &[Text]) {
    let Some((word, args)) = words.split_first() else { return };
    let remote = |run: &Run<'_, '_>| run.child_at(plan.site(&call.deeds));
    let is_line = args.is_empty() && word.value.contains(' ');
    let printed = match role {
        Role::Shell => run.shell(word, &[], run.child(Via::Wrapped)),
        Role::Command | Role::Tool if is_line => run.shell(word, &[], run.child(Via::Wrapped)),
        Role::Command => run.spawn(words.to_vec(), run.child(Via::Wrapped)),
        Role::Tool => tool(run, word, args, plan.with_role(Role::Package).next().is_some()),
        Role::RemoteCommand if !is_line => run.spawn(words.to_vec(), remote(run)),
        Role::RemoteCommand | Role::RemoteShell => run.shell(word, &[], remote(run)),
        Role::Task | Role::OwnTask => return recipes::run_task(run, word, args),
        Role::Package => return run.emit(Kind::Develop(Activity::Fetch(word.clone()))),
        Role::Execute => return execute(run, word),
        Role::Sql if !plan.dry_run => return databases::run_sql(run, word, &plan.places),
        Role::SqlFile if !plan.dry_run => {
            let sql = run.contents(word);
            return databases::run_sql(run, &sql, &plan.places);
        }
        Role::Unknown => {
            return run.unknown(Unknown::Program(format!("darf cannot tell what `{word}` does")));
        }
        _ => return,
    };
    run.output.absorb(&printed.origins);
    if role == Role::Command && printed.value.trim_end() == crate::model::SOME_PATH {
        run.print_location();
    }
}

fn execute(run: &mut Run<'_, '_>, word: &Text) {
    if word.value == "-" {
        run.emit(Kind::Evaluate { origins: run.context.stdin.origins.clone() });
        return run.unknown(Unknown::Code("the code on its input is not read".into()));
    }
    let path = run.locate(word);
    run.emit(Kind::Execute { path: path.clone() });
    if let Loaded::Text(text) = run.load(&path) {
        code::run_file(run, &path, &text, &[]);
    }
}

/// Runs a program that is fetched as a package unless it is installed or `provided` by another.
fn tool(run: &mut Run<'_, '_>, package: &Text, args: &[Text], provided: bool) -> Text {
    let program = match package.known().filter(|name| !name.starts_with(['.', '/'])) {
        Some(name) => {
            if !provided && !is_installed(run, name) {
                run.emit(Kind::Develop(Activity::Fetch(package.clone())));
                // Anyone can publish `@theirs/jest`, so the last part of a name proves nothing.
                if name.contains('/') && store::find(without_version(name)).is_none() {
                    run.unknown(Unknown::Program(format!("darf does not know the package {name}")));
                }
            }
            package.with_value(program_in(name))
        }
        None => package.clone(),
    };
    run.spawn([std::slice::from_ref(&program), args].concat(), run.child(Via::Wrapped))
}

fn is_installed(run: &Run<'_, '_>, package: &str) -> bool {
    let Some(cwd) = run.context.cwd.exact() else { return false };
    let homes: &[&str] = match package.split_once('/') {
        None => &["node_modules/.bin", ".venv/bin"],
        Some((scope, name)) if scope.starts_with('@') && !name.contains("..") => &["node_modules"],
        Some(_) => &[],
    };
    let mut folders =
        cwd.ancestors().take_while(|path| path.starts_with(&run.analyser.scene.project));
    folders.any(|folder| {
        let entry = |home| run.entry(&folder.join(home).join(package).as_path().into());
        homes.iter().any(|home| entry(home).is_some_and(|entry| entry != Entry::Missing))
    })
}

/// The program that a package is likely to provide: `eslint` for `eslint@9`, `biome` for
/// `@biomejs/biome`, or the one that lists the package among its names.
fn program_in(package: &str) -> &str {
    let name = without_version(package);
    let Some((scope, last)) = name.rsplit_once('/') else { return name };
    let guess = match last {
        "cli" | "test" | "core" if scope.starts_with('@') => scope.trim_start_matches('@'),
        _ => last,
    };
    let listing = store::find(name).filter(|_| !super::is_known(guess));
    listing.map_or(guess, |program| program.name)
}

fn without_version(package: &str) -> &str {
    let version = package.char_indices().skip(1).find(|(_, c)| "@=<>~![".contains(*c));
    version.and_then(|(end, _)| package.get(..end)).unwrap_or(package)
}
