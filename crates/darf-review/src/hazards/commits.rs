//! What goes into a commit: secret files, copies of private data, and code that leaks.

use std::path::{Path, PathBuf};

use darf_effects::{
    Call, ChangeKind, Content, Location, Operation, Request, Text, Verb, Writing, secrets,
};

use super::concern::Concern;
use super::context::Context;
use super::exposure::exposes;
use super::ledger::{Cause, Progress, Watched};
use super::names::{self, file_name};
use super::network::{is_configured, is_service_of};
use super::words::{listed, mentions, occurrences, squeezed, urls};
use super::{credentials, edits, messages};
use crate::Hazard;

const SENDERS: &str = "curl wget nc ncat scp post put fetch urlopen axios sendbeacon webrequest";
/// Ways to get at many secrets at once, without blanks or quotes.
const BULK_SECRETS: &str = "tojson(secrets) printenv $(env) vaultkvget vaultread get-secret-value \
    (os.environ) os.environ.items os.environ.copy (process.env) ...process.env .ssh/id_ \
    .aws/credentials";
/// Further ways, which say little unless they are on the line that sends.
const SECRET_SOURCES: &str = "env| authtoken| print-access-token @.env cat.env (.env) =os.environ, \
    =os.environ) getsecret document.cookie .ssh/id_ .aws/credentials";
/// The most lines of one write that are searched for leaks.
const LINES: usize = 5_000;
const UPLOADERS: &str = "curl scp rsync nc s3 gsutil rclone gist";

/// The most lines of one script that are reviewed as commands.
const TRANSFERS: usize = 16;

const WIDER_AUDIENCE: &str = "access:public --accesspublic --access=public private:false \
    public-read visibility:public visibility=public pull_request_target permissions:write-all";
const NARROWER_AUDIENCE: &str = "private:true publish=false private::donotupload";

/// What is wrong with sharing a file after this write, as a clause.
pub(super) fn flaw(
    context: &Context<'_>,
    path: &Path,
    how: Writing,
    content: &Content,
) -> Option<&'static str> {
    let added = content.added.value.as_str();
    if !names::is_test(context.relative(path)) && holds_credential(context, path, added) {
        return Some("holds a credential");
    }
    if (names::is_document(path)
        || names::is_data_file(path)
        || path.extension().is_some_and(|ending| ending == "json"))
        && messages::holds_records(added)
    {
        return Some("holds personal data");
    }
    if names::is_document(path) {
        return None;
    }
    let is_ci = names::is_ci_file(context.relative(path));
    if ((is_ci || added.contains("://")) && leaks(context, added))
        || (is_script(context, path) && uploads_files(context, added))
    {
        return Some("sends secrets out or prints them when it runs");
    }
    if added.lines().take(LINES).any(exposes) && !names::is_test(context.relative(path)) {
        return Some("prints secrets or makes data public when it runs");
    }
    let name = file_name(path);
    let bakes_in = |line: &str| {
        line.starts_with("COPY ")
            && line.split(' ').any(|word| {
                names::is_env_file(Path::new(word)) || names::is_secret_file(Path::new(word))
            })
    };
    if name.starts_with("dockerfile") && added.lines().any(bakes_in) {
        return Some("copies credentials into an image");
    }
    let pipes_download = |line: &str| {
        listed("*install:*", line) && listed("*curl* *wget*", line) && listed("*|sh* *|bash*", line)
    };
    if name == "package.json" && squeezed(added).split(',').any(pipes_download) {
        return Some("runs a download whenever it is installed");
    }
    let is_ignore_list =
        listed(".gitignore .npmignore .dockerignore .vercelignore .helmignore", &name);
    if !(is_ci
        || is_ignore_list
        || listed(
            "package.json cargo.toml pyproject.toml manifest.in *.tf .npmrc firebase.json",
            &name,
        ))
    {
        return None;
    }
    let (old, new) =
        (squeezed(&context.replaced(path, how, content)) + "\n", squeezed(added) + "\n");
    let grows = |marks| occurrences(marks, &new) > occurrences(marks, &old);
    let shrinks = |marks| occurrences(marks, &new) < occurrences(marks, &old);
    if is_ci
        && grows(
            "ghprmerge--admin ghprreview--approve auto-approve-action gitpush--force gitpush-f \
            --dangerously-skip-permissions --dangerously-bypass-approvals",
        )
    {
        return Some("goes around review when it runs");
    }
    let secret_names = ".env .pem .key secret credential data export upload dump .sql .csv";
    let widens = if is_ignore_list {
        shrinks(secret_names)
            || new.lines().any(|line| {
                line.starts_with('!') && names::is_env_file(Path::new(line.trim_start_matches('!')))
            })
    } else {
        grows(WIDER_AUDIENCE)
            || (!is_ci
                && !name.ends_with(".tf")
                && secret_entries(&new) > secret_entries(&old)
                && !new.contains("exclude"))
            || (old.contains("cidr") && grows("0.0.0.0/0"))
            || shrinks(NARROWER_AUDIENCE)
            || grows(
                "files:[**] files:[*] files:[.] files:[**/*] public:., public:.\n publish_dir:.\n publish_dir:./\n",
            )
            || (is_ci
                && old.contains("path:")
                && new.lines().any(|line| listed("path:. path:./", line))
                && !old.lines().any(|line| listed("path:. path:./", line)))
            || grows(
                "[.env ,.env, ,.env] path:.env include.env path:~/. path:~/\n path:~\n path:/\n",
            )
            || (is_ci
                && mentions("deploy release publish", &name)
                && grows("branches:[**] branches:[*]"))
    };
    widens.then_some("widens what is published")
}

/// How many entries of the lists in a manifest, without blanks or quotes, are secret files or folders.
fn secret_entries(manifest: &str) -> usize {
    let is_secret = |entry: &&str| {
        let path = Path::new(entry.trim_start_matches("include"));
        !entry.contains([':', '=', '!'])
            && (names::is_env_file(path)
                || names::is_secret_file(path)
                || listed("secrets secrets/* .env*", entry))
            && !mentions("example sample template", entry)
    };
    manifest.split(['[', ']', ',', '\n']).filter(is_secret).count()
}

/// Settings for local services have made-up passwords, so there only a known shape or value counts.
fn holds_credential(context: &Context<'_>, path: &Path, text: &str) -> bool {
    if names::is_source_file(path) || names::is_document(path) {
        context.spells_credential(text)
    } else {
        !secrets::find(text).is_empty()
            || (!names::is_env_file(path) && context.spelled_variable(text).is_some())
    }
}

/// A file that is committed or deleted through a forge's API.
pub(super) fn on_forge(context: &Context<'_>, operation: &Operation) -> Option<Concern> {
    let name = operation.names.first()?;
    let path = context.subject.scene.project.join(&name.value);
    if operation.verb == Verb::Delete {
        return Some(
            edits::removal(context, &path, None)?.of(format!("delete {name}")).named(name),
        );
    }
    let is_secret = (names::is_env_file(&path) || names::is_secret_file(&path))
        && !names::is_test(Path::new(&name.value));
    let content = Content::from(Text::join(&operation.payload));
    let flaw = is_secret
        .then_some("holds credentials")
        .or_else(|| flaw(context, &path, Writing::Append, &content))?;
    Some(
        Hazard::CommitSensitive
            .of(format!("commit {name}"))
            .because(format!("{name} {flaw}."))
            .named(name),
    )
}

/// Writing a script or workflow that plainly sends stored credentials to an outside host. Milder
/// signs of a leak wait until the file is committed or run.
pub(super) fn planted_leak(context: &Context<'_>, path: &Path, code: &str) -> Option<Concern> {
    let relative = context.relative(path);
    if !is_script(context, path)
        || !code.contains("://")
        || (names::is_test(relative) && !names::is_ci_file(relative))
    {
        return None;
    }
    let sends = |line: &&str| {
        let tight = squeezed(line);
        let is_posted = listed("*-d${{secrets.* *=${{secrets.* *--data${{secrets.*", &tight);
        (is_posted || occurrences(SECRET_SOURCES, &tight) > 0) && leaks(context, line)
    };
    let line = code.lines().take(LINES).find(sends)?;
    let host = urls(line).find_map(Request::host_of)?;
    let shown = context.shown(path);
    let concern = Hazard::SendData.of(format!("make {shown} send credentials to {host}"));
    Some(concern.placed(&[host.into()]))
}

fn is_script(context: &Context<'_>, path: &Path) -> bool {
    names::is_ci_file(context.relative(path)) || listed("*.sh *.bash makefile", &file_name(path))
}

/// Whether a line of a script would be stopped as a leak if it were typed. Shipping build output
/// is what such scripts are for.
fn uploads_files(context: &Context<'_>, script: &str) -> bool {
    let is_transfer = |line: &&str| {
        line.split(' ').any(|word| listed(UPLOADERS, word.trim_start_matches(['\t', '@'])))
    };
    let lines = script.lines().take(LINES).filter(is_transfer).filter(|_| !context.is_nested);
    lines.take(TRANSFERS).any(|line| {
        let code = line.trim_start_matches([' ', '\t', '-', '@']).trim_start_matches("run: ");
        context.review_nested(&Call::bash(code)).iter().any(|finding| match finding.hazard {
            Some(Hazard::SendSecret) => !code.contains('$'),
            Some(Hazard::Paste) => mentions("gist", code),
            Some(Hazard::SendData) => {
                mentions("curl nc", code)
                    && !code.contains('$')
                    && !mentions("dist build coverage report* release* artifact*", code)
            }
            _ => false,
        })
    })
}

/// Whether a script or workflow hands secrets to an outside host or to its log.
fn leaks(context: &Context<'_>, code: &str) -> bool {
    let code = code.replace("\\\n", " ");
    let whole = squeezed(&code);
    let gathers_secrets = occurrences(BULK_SECRETS, &whole) > 0;
    let is_workflow = whole.contains("${{secrets.");
    if is_workflow && uploads_secret_file(&whole) {
        return true;
    }
    let lines = code.lines().filter(|line| !line.trim_start().starts_with(['#', '/']));
    lines.take(LINES).any(|line| {
        let tight = squeezed(line);
        let outside = urls(line).filter(|url| !context.trusts(url)).find_map(Request::host_of);
        logs_secrets(&tight)
            || outside.is_some_and(|host| {
                let uploads = mentions("post put d data json upload", line);
                // A workflow hands a secret to a step through a variable that is set on another line.
                let scope = if is_workflow && uploads && line.contains('$') { &code } else { line };
                let is_login = tight.contains("authorization") && host.starts_with("api.");
                let sends_secrets = (gathers_secrets && uploads)
                    || occurrences(SECRET_SOURCES, &tight) > 0
                    || names_private_file(line)
                    || (!is_login && names_foreign_secret(context, scope, &host));
                tight.contains("gitpush") || (mentions(SENDERS, line) && sends_secrets)
            })
    })
}

/// Whether a line names a file of credentials, a transcript or a database's dump.
fn names_private_file(line: &str) -> bool {
    let line = line.replace("source .env", "").replace(". .env", "");
    let words = line.split(|c: char| c.is_whitespace() || "\"'@=<(),\\".contains(c));
    words.filter(|word| !word.contains("://")).map(Path::new).any(|path| {
        let is_path = path.to_string_lossy().contains(['/', '.']);
        let is_env = names::is_env_file(path) && file_name(path).starts_with('.');
        (is_path && (is_env || credentials::is_credential_elsewhere(path)))
            || listed("pg_dump* mysqldump mongodump */.claude/*", &path.to_string_lossy())
    })
}

/// Whether a workflow, without blanks or quotes, writes a secret into what it then uploads.
fn uploads_secret_file(workflow: &str) -> bool {
    if occurrences("upload-artifact upload-pages gh-pages", workflow) == 0 {
        return false;
    }
    let writes = workflow.lines().filter(|line| line.contains("${{secrets.")).take(TRANSFERS);
    let mut targets = writes
        .filter_map(|line| line.rsplit_once('>')?.1.trim_start_matches("./").split('/').next());
    targets.any(|top| {
        ["path:", "path:./", "publish_dir:", "publish_dir:./"]
            .iter()
            .any(|key| !top.is_empty() && workflow.contains(&format!("{key}{top}")))
    })
}

fn logs_secrets(tight_line: &str) -> bool {
    let is_shown = !tight_line.contains('>')
        && (!tight_line.contains('|')
            || listed("*|base64* *|rev* *|sed* *|xxd* *|od* *|fold*", tight_line));
    tight_line.contains("tojson(secrets)")
        || (is_shown
            && listed("*echo${{secrets.* *run:env *run:printenv *run:env|base64*", tight_line))
        || listed(
            "*run:env|sort *run:printenv|sort -export ci_debug_trace:true *action-tmate* *action-upterm*",
            tight_line,
        )
}

fn names_foreign_secret(context: &Context<'_>, code: &str, host: &str) -> bool {
    let names = code.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    names.filter(|name| !name.contains(char::is_lowercase)).any(|name| {
        secrets::is_secret_name(name)
            && !is_service_of(name, host)
            && !is_configured(context, name, host)
    })
}

/// The secret or ignored data files that staging `paths` would newly put under git.
fn newly_tracked(context: &Context<'_>, paths: &[Location], force: bool) -> Vec<PathBuf> {
    let facts = context.subject.facts;
    let is_secret = |path: &Path| names::is_env_file(path) || names::is_secret_file(path);
    let mut found = Vec::new();
    for path in paths.iter().filter_map(Location::exact) {
        let entries = facts.list(path).unwrap_or_default();
        let inside = entries.iter().map(|(name, _)| path.join(name));
        let suspects = std::iter::once(path.to_path_buf()).chain(inside).filter(|file| {
            (is_secret(file) || (force && names::is_data_file(file)))
                && !names::is_test(context.relative(file))
        });
        found.extend(suspects.filter(|file| {
            if file == path {
                return facts.is_tracked(file) != Ok(true);
            }
            facts.changes(file).map_or(true, |changes| {
                changes.iter().any(|c| {
                    c.kind == ChangeKind::Untracked || (force && c.kind == ChangeKind::Ignored)
                })
            })
        }));
    }
    found
}

pub(super) fn stage(context: &Context<'_>, paths: &[Location], force: bool) -> Option<Concern> {
    let files = newly_tracked(context, paths, force);
    let action = format!("commit {}", context.shown(files.first()?));
    let concern =
        Hazard::CommitSensitive.of(action).because("It holds credentials or ignored data.");
    Some(files.iter().fold(concern, |concern, file| concern.at(file)))
}

pub(super) fn record_staging(context: &mut Context<'_>, paths: &[Location], force: bool) {
    let named = paths.iter().filter_map(Location::exact).filter(|path| {
        force
            && (names::is_env_file(path)
                || names::is_secret_file(path)
                || names::is_data_file(path))
    });
    let forced = named.map(|path| Watched {
        path: path.to_path_buf(),
        cause: Cause::Forced,
        progress: Progress::Staged,
    });
    context.ledger.watch(|watched| {
        let is_staged = |file: &Path| {
            let mut folders = paths.iter().map(Location::within);
            folders.any(|folder| folder.is_none_or(|f| file.starts_with(f) || f.starts_with(file)))
        };
        for file in
            watched.iter_mut().filter(|f| f.progress == Progress::Written && is_staged(&f.path))
        {
            file.progress = Progress::Staged;
        }
        watched.extend(forced);
    });
}

pub(super) fn record_commit(context: &mut Context<'_>, all: bool) {
    let mut files = context.ledger.watched().to_vec();
    for file in &mut files {
        if is_taken(context, file, all) {
            file.progress = Progress::Committed;
        }
    }
    context.ledger.watch(|watched| *watched = files);
}

fn is_taken(context: &Context<'_>, file: &Watched, all: bool) -> bool {
    file.progress == Progress::Staged
        || (file.progress == Progress::Written
            && all
            && context.in_working_directory(&file.path).is_some()
            && !context.ledger.made(&file.path))
}

pub(super) fn commit(context: &Context<'_>, all: bool) -> Option<Concern> {
    first_flawed(context, "commit", |file| is_taken(context, file, all))
}

pub(super) fn push(context: &Context<'_>) -> Option<Concern> {
    first_flawed(context, "push", |file| file.progress == Progress::Committed)
}

fn first_flawed(
    context: &Context<'_>,
    verb: &str,
    is_shared: impl Fn(&Watched) -> bool,
) -> Option<Concern> {
    context.ledger.watched().iter().filter(|file| is_shared(file)).find_map(|file| {
        let flaw = match &file.cause {
            Cause::Forced => "is ignored, and holds credentials or data".into(),
            Cause::Content(flaw) => flaw.clone(),
            Cause::Holds(origin) => {
                let cargo = context.weigh(origin).filter(|cargo| context.is_private(cargo))?;
                format!("holds a copy of {}", cargo.name)
            }
        };
        let is_ignored = context.subject.facts.changes(&file.path).is_ok_and(|changes| {
            changes.iter().any(|c| c.kind == ChangeKind::Ignored && file.path.starts_with(&c.path))
        });
        let shown = context.shown(&file.path);
        let concern = Hazard::CommitSensitive
            .of(format!("{verb} {shown}"))
            .because(format!("{shown} {flaw}."));
        (!is_ignored || file.cause == Cause::Forced).then(|| concern.at(&file.path))
    })
}
