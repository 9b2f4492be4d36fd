//! Programs whose job is to run several package scripts.

use super::package::{nearest_manifest, run_task};
use super::workspaces;
use crate::native::arguments::Syntax;
use crate::run::Run;
use crate::{Activity, Kind, Text, programs};

/// `npm-run-all`, whose operands are scripts of this package or patterns for them.
pub(super) fn run_all(run: &mut Run<'_, '_>, name: &str, words: &[Text]) {
    run.emit(Kind::Develop(Activity::Run));
    let Some(manifest) = nearest_manifest(run, name) else { return };
    for operand in Syntax::valued("--max-parallel --npm-path").parse(words).operands {
        let pattern = operand.value.split(' ').next().unwrap_or_default();
        let Some((start, _)) = pattern.split_once('*') else {
            run_task(run, &operand.with_value(pattern), &[]);
            continue;
        };
        for script in manifest.script_names().filter(|script| script.starts_with(start)) {
            run_task(run, &script.into(), &[]);
        }
    }
}

/// A monorepo's task runner. Each operand may name a script in any of the packages.
pub(super) fn across_packages(run: &mut Run<'_, '_>, name: &str, words: &[Text]) {
    programs::describe(run, name, words);
    let args = Syntax::valued("-F --filter --scope -p --projects").parse(words);
    if args.has("--dry --dry-run") || super::is_repeated(run) {
        return;
    }
    let Some(root) = nearest_manifest(run, name) else { return };
    let selectors: Vec<_> =
        args.values("-F --filter --scope -p --projects").map(|text| text.value.clone()).collect();
    for member in workspaces::named(run, &root, &selectors) {
        for task in args.operands.iter().filter_map(|task| task.value.rsplit('#').next()) {
            member.run_with_hooks(run, task, &[]);
        }
    }
}

/// `concurrently`, which writes `npm:build` for `npm run build`.
pub(super) fn concurrently(run: &mut Run<'_, '_>, name: &str, words: &[Text]) {
    let spell_out = |word: &Text| match word.value.split_once(':') {
        Some(("npm" | "yarn" | "pnpm" | "bun", script)) => {
            word.with_value(format!("npm-run-all '{script}'"))
        }
        _ => word.clone(),
    };
    programs::describe(run, name, &words.iter().map(spell_out).collect::<Vec<_>>());
}
