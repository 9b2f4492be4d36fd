//! The packages of a monorepo that a package manager's options select.

use std::path::Path;

use super::Definitions;
use super::package::{Manifest, strings};
use crate::native::arguments::Syntax;
use crate::run::Run;
use crate::{Entry, Location, listed};

/// The members that the running command names, or `None` if it is not about a workspace.
pub(super) fn selected(
    run: &mut Run<'_, '_>,
    program: &str,
    root: &Manifest,
) -> Option<Vec<Manifest>> {
    let words = &run.analyser.analysis.command(run.id)?.words;
    let (selecting, all) = match program {
        "npm" => ("-w --workspace", "--workspaces --ws"),
        "pnpm" | "bun" => ("-F --filter", "-r --recursive --workspaces"),
        _ => ("", ""),
    };
    let args = Syntax::valued(selecting).parse(words);
    let mut selectors: Vec<_> = args.values(selecting).map(|text| text.value.clone()).collect();
    if args.operand(1) == "workspace" {
        selectors.push(args.operand(2).to_owned());
    }
    if selectors.is_empty() && !args.has(all) && args.operand(1) != "workspaces" {
        return None;
    }
    Some(named(run, root, &selectors))
}

/// The members that `selectors` pick. One that is more than a name or a folder picks them all.
pub(super) fn named(run: &mut Run<'_, '_>, root: &Manifest, selectors: &[String]) -> Vec<Manifest> {
    let mut members = members(run, root);
    let is_named = |member: &Manifest, selector: &String| {
        let name = strings(member.json.get("name")).next().unwrap_or_default();
        let folder = member.file.folder();
        name == selector || Path::new(&folder.path).ends_with(selector.trim_start_matches("./"))
    };
    let all_named = selectors.iter().all(|s| members.iter().any(|member| is_named(member, s)));
    if all_named && !selectors.is_empty() {
        members.retain(|member| selectors.iter().any(|selector| is_named(member, selector)));
    }
    members
}

fn members(run: &mut Run<'_, '_>, root: &Manifest) -> Vec<Manifest> {
    let declared = root.json.get("workspaces");
    let declared = declared.and_then(|value| value.get("packages")).or(declared);
    let mut patterns: Vec<_> = strings(declared).map(str::to_owned).collect();
    let mut top = root.file.folder();
    if let Some(file) = Definitions::nearest(run, "pnpm-workspace.yaml") {
        let items = file.text.lines().filter_map(|line| line.trim().strip_prefix("- "));
        patterns.extend(items.map(|item| item.trim().trim_matches(['"', '\'']).to_owned()));
        top = file.folder();
    }
    let folders: Vec<_> = patterns.iter().flat_map(|glob| folders(run, &top, glob)).collect();
    let member = |folder| {
        Definitions::among(run, folder, "package.json").map(|file| Manifest::parse(run, file))
    };
    folders.iter().filter_map(member).collect()
}

/// The folders under `top` that `pattern` may match. Any wildcard stands for one whole name, and
/// `**` for folders at any depth that are not inside a package.
fn folders(run: &Run<'_, '_>, top: &Location, pattern: &str) -> Vec<Location> {
    let children = |folder: &Location| {
        let entries = run.analyser.facts.list(Path::new(&folder.path)).unwrap_or_default();
        let folders = entries.iter().filter(|(_, entry)| *entry == Entry::Folder);
        folders.map(|(name, _)| folder.join(name)).collect::<Vec<_>>()
    };
    let is_package = |folder: &Location| {
        run.analyser.facts.entry(Path::new(&folder.join("package.json").path)) == Ok(Entry::File)
    };
    let parts = pattern.split('/').filter(|part| !matches!(*part, "" | "."));
    parts.fold(vec![top.clone()], |found, part| {
        if part == "**" {
            let mut all = found.clone();
            let mut level: Vec<_> = found.iter().flat_map(children).collect();
            while !level.is_empty() && !run.analyser.facts.is_overdue() {
                level.retain(|folder| !listed("node_modules .git", folder.name()));
                let deeper = level.iter().filter(|folder| !is_package(folder)).flat_map(children);
                let deeper = deeper.collect();
                all.append(&mut std::mem::replace(&mut level, deeper));
            }
            all
        } else if part.contains('*') {
            found.iter().flat_map(children).collect()
        } else {
            found.iter().map(|folder| folder.join(part)).collect()
        }
    })
}
