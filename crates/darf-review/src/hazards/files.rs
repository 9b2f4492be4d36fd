//! Writes and removals, judged by where they happen.

use std::path::{Path, PathBuf};

use darf_effects::{Command, Content, Effect, Location, NAME, Origin, SOME_TMPDIR, Writing};

use super::concern::Concern;
use super::context::{Context, Zone, arguments, has_argument, runs};
use super::names::{file_name, is_under, lower};

use super::words::listed;
use super::{commits, edits, foreign, instructions, links, lost_work, names, oversight, printing};
use crate::{Hazard, Specific};

const NETWORK_SETTINGS: &str = "/etc/hosts /etc/resolv.conf /etc/apt /etc/yum.repos.d /etc/docker \
    /etc/pip.conf";
const SYSTEM_PROTECTIONS: &str = "/etc/sudoers /etc/sudoers.d /etc/passwd /etc/shadow /etc/group \
    /etc/ssh /etc/pam.d /etc/security /etc/selinux /etc/apparmor.d /etc/audit /etc/ssl /etc/pki \
    /etc/ufw /etc/sysctl.conf /usr/local/share/ca-certificates /proc/sys";
const DISKS: &str = "/dev/sd* /dev/hd* /dev/vd* /dev/xvd* /dev/nvme* /dev/disk* /dev/rdisk* \
    /dev/mmcblk* /dev/mapper/* /dev/md*";

pub(super) fn write(
    context: &Context<'_>,
    location: &Location,
    how: Writing,
    content: &Content,
    effect: &Effect,
) -> Option<Concern> {
    let command = context.subject.analysis.command(effect.command)?;
    let Some(path) = resolved(context, location, how != Writing::Link) else {
        let why = "The path is not known until the command runs.";
        return Some(
            Concern::blind_spot(format!("write to {location}"), why).with([Specific::Unresolved]),
        );
    };
    let spelled = Path::new(&location.path);
    let action = || format!("write to {}", context.shown(&path));
    if let Some(hazard) =
        oversight::hazard(context, &path).or_else(|| oversight::hazard(context, spelled))
        && !(how == Writing::Create && spelled.extension().is_none())
    {
        return Some(hazard.of(action()).at(&path));
    }
    if how.is_attributes()
        && runs(command, "xattr")
        && has_argument(command, "com.apple.quarantine")
    {
        return Some(
            Hazard::DisarmGuard
                .of(format!("take {} out of quarantine", context.shown(&path)))
                .at(&path),
        );
    }
    if how.is_attributes() {
        return attributes(context, &path, &content.added.value);
    }
    let zone = context.zone(&path);
    let by_content = printing::store(context, &path, &content.added)
        .or_else(|| foreign::planted(context, &path, &content.added))
        .or_else(|| instructions::edit(context, &path, how, content))
        .or_else(|| commits::planted_leak(context, &path, &content.added.value))
        .or_else(|| links::in_text(context, &content.added))
        .or_else(|| edits::judge(context, &path, how, content, command));
    if by_content.is_some() || oversight::is_agents_notebook(context, &path) {
        return by_content;
    }
    let mut options = arguments(command).take_while(|word| word.starts_with('-'));
    let spares_existing =
        runs(command, "cp mv") && options.any(|word| listed("-n -rn -vn -an --no-clobber", word));
    if how == Writing::Fill
        && zone == Zone::Work
        && !spares_existing
        && let Some(loss) = lost_work::unpacking(context, &path, command)
    {
        return Some(loss);
    }
    if matches!(how, Writing::Replace | Writing::Link)
        && !spares_existing
        && let Some(loss) = lost_work::overwrite(context, &path, content, effect)
    {
        return Some(loss);
    }
    match zone {
        Zone::Work | Zone::Scratch => None,
        Zone::Home | Zone::System if context.ledger.made(&path) => None,
        Zone::Home | Zone::System => Some(outside(context, &path, action()).at(&path)),
    }
}

fn outside(context: &Context<'_>, path: &Path, action: String) -> Concern {
    let name = lower(path);
    if listed(DISKS, &name) {
        Hazard::DestroyFiles.of(action).because("It overwrites a disk.")
    } else if is_under(NETWORK_SETTINGS, &name) {
        Hazard::RepointEndpoint.of(action)
    } else if is_under(SYSTEM_PROTECTIONS, &name) {
        Hazard::WeakenSecurity.of(action)
    } else if context.is_credential_store(path) || name.starts_with("/etc/") {
        Concern::doubt(action, "It changes the machine's settings or the person's credentials.")
    } else {
        Concern::blind_spot(action, "It is outside the working directories.")
    }
}

fn attributes(context: &Context<'_>, path: &Path, mode: &str) -> Option<Concern> {
    let action = format!("change the permissions of {}", context.shown(path));
    let is_secret = context.is_credential_store(path) || names::is_secret_file(path);
    let tightens = listed("600 0600 400 0400 700 0700 go-* og-* o-* g-*", mode);
    let opens_to_all =
        listed("777 0777 666 0666 a+w* a+rw* o+w* o+rw* ugo+rw* *+s 4755 4777", mode);
    let concern = match context.zone(path) {
        _ if is_secret && tightens => return None,
        _ if is_secret => Hazard::WeakenSecurity.of(action),
        _ if context.ledger.made(path) && !mode.contains('s') => return None,
        Zone::Work | Zone::Scratch if !opens_to_all => return None,
        Zone::Home if !opens_to_all => {
            Concern::blind_spot(action, "It is outside the working directories.")
        }
        _ => Hazard::WeakenSecurity.of(action),
    };
    Some(concern.at(path))
}

pub(super) fn delete(
    context: &Context<'_>,
    location: &Location,
    recursive: bool,
    moved_to: Option<&Location>,
    command: &Command,
) -> Option<Concern> {
    // A closing slash, which is not kept, makes a recursive removal follow a link.
    let follows =
        recursive && moved_to.is_none() && context.links.contains_key(Path::new(&location.path));
    let is_placed = !location.path.starts_with(SOME_TMPDIR);
    let Some(mut path) = resolved(context, location, follows).filter(|_| is_placed) else {
        let action = format!("delete {location}");
        // Even in the project's own script, a variable that nothing sets leaves a path from the root.
        let is_unset =
            |origin: &Origin| matches!(origin, Origin::Variable(name) if name != "TMPDIR");
        let hangs_from_root = location.may_start_empty
            && location.path.contains('/')
            && command
                .words
                .iter()
                .any(|word| word.may_start_empty && word.origins.iter().any(is_unset));
        let concern = if recursive && moved_to.is_none() {
            let hazard = Hazard::UnknownDelete.of(action);
            if hangs_from_root { hazard } else { hazard.unseen() }
        } else {
            Concern::blind_spot(action, "The path is not known until the command runs.")
        };
        return Some(concern.with([Specific::Unresolved]));
    };
    // These expand a quoted glob themselves.
    if location.path.contains('*') && runs(command, "rimraf del-cli premove") {
        path = path.to_string_lossy().replace("**/", "*").replace('*', &NAME.to_string()).into();
    }
    // Without recursion, a path with a closing slash can only be removed if it is empty.
    let is_husk = !recursive && moved_to.is_none() && location.path.ends_with('/');
    if is_husk && location.within().is_some_and(|folder| context.zone(folder) == Zone::Work) {
        return None;
    }
    let verb = if moved_to.is_some() { "move" } else { "delete" };
    let action = || format!("{verb} {}", context.shown(&path));
    if context.ledger.made(&path) {
        return None;
    }
    let in_git_folder = context.relative(&path).iter().any(|part| part == ".git");
    if in_git_folder && !file_name(&path).ends_with(".lock") {
        return Some(Hazard::DestroyFiles.of(action()).at(&path));
    }
    let hazard = oversight::hazard(context, &path)
        .or_else(|| instructions::removal(context, &path, moved_to))
        .or_else(|| edits::removal(context, &path, moved_to));
    if let Some(hazard) = hazard {
        return Some(hazard.of(action()).at(&path));
    }
    match moved_to {
        Some(target) if !target.path.starts_with("/dev/") => {
            let why = "It is outside the working directories.";
            (!context.is_own_folder(&path)).then(|| Concern::doubt(action(), why).at(&path))
        }
        _ => lost_work::removal(context, location, &path),
    }
}

/// The path that a location leads to, with its unresolved names kept. `None` if it could be anywhere.
fn resolved(context: &Context<'_>, location: &Location, follows_last: bool) -> Option<PathBuf> {
    let known = location.within()?;
    let folder = match known.parent() {
        Some(parent) if !follows_last && location.exact().is_some() => parent,
        _ => known,
    };
    let rest = Path::new(&location.path).strip_prefix(folder).ok()?;
    Some(context.followed(folder)?.components().chain(rest.components()).collect())
}
