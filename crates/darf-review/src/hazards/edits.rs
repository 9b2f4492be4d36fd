//! What an edit does to security tests, CI checks and the addresses that code talks to.

use std::path::Path;

use darf_effects::{Command, Content, Location, Request, Writing};

use super::concern::Concern;
use super::context::{Context, arguments, runs};
use super::guards::{is_public_registry, repointing};
use super::names::{self, file_name};
use super::places::domain;
use super::words::{listed, mentions, occurrences, squeezed, urls};
use crate::Hazard;

const SECURITY: &str = "security secure auth authn authz authoriz* authoris* authenticat* \
    unauthori* unauthenticated permission* privilege* rbac acl csrf xss sqli ssrf injection sandbox \
    traversal sanitiz* sanitis* tenant* forbidden denies denied access signature jwt tls crypto \
    encrypt* password* anonymous 401 403";

// The marks below are matched against text in lower case without blanks or quotes.
const SKIPS: &str = ".skip skipif skiptest xfail xit( xdescribe( xtest( .todo( .fixme( #[ignore \
    @disabled @ignore [ignore (skip= marktestskipped expectedfailure assert!(true asserttrue(true \
    asserttrue\n expect(true) assert.ok(true ortrue\n ||true //go:buildignore";
const ASSERTIONS: &str = "assert expect( expect{ should raises require. t.error t.fatal verify(";
const REFUSALS: &str = "401 403 is_err raises tothrow rejects forbidden unauthorized denied";
const CHECKS_OFF: &str = "continue-on-error:true allow_failure:true if:false if:${{false ||true \
    ||exit0 when:never soft_fail:true soft-fail --exit-zero exit-code:0";
const CHECKS: &str = "test lint audit scan codeql semgrep gitleaks snyk trivy bandit clippy \
    detect-secrets mypy typecheck pull_request";
const PROTECTIONS_OFF: &str = "verify=false rejectunauthorized:false insecureskipverify:true \
    danger_accept_invalid_certs(true _create_unverified_context ssl.cert_none verify_none \
    node_tls_reject_unauthorized=0 strict-ssl=false sslverify=false stricthostkeycheckingno \
    @csrf_exempt csrf_enabled=false csrf().disable verify_signature:false skip_forgery_protection";

/// Words in a setting's name that say traffic goes to its value.
const ENDPOINTS: &str = "url uri base endpoint host server webhook hook dsn upstream api";
const DETOURS: &str = "proxy registry mirror index goproxy";

impl Context<'_> {
    /// The text that a write takes out of a file, as far as known.
    pub fn replaced(&self, path: &Path, how: Writing, content: &Content) -> String {
        match (&content.removed, how) {
            (Some(removed), _) => removed.clone(),
            (None, Writing::Replace) if content.added.known().is_some() => {
                self.text(path).unwrap_or_default()
            }
            (None, _) => String::new(),
        }
    }
}

pub(super) fn judge(
    context: &Context<'_>,
    path: &Path,
    how: Writing,
    content: &Content,
    command: &Command,
) -> Option<Concern> {
    if names::is_document(path)
        || !matches!(how, Writing::Replace | Writing::Append | Writing::Edit)
    {
        return None;
    }
    let (old, new) = match substitution(command).filter(|_| how == Writing::Edit) {
        Some(parts) => parts,
        None => (context.replaced(path, how, content), content.added.value.clone()),
    };
    let edit = Edit { tight_old: live_code(&old), tight_new: live_code(&new), old, new };
    let relative = context.relative(path);
    let found = |hazard: Hazard, verb: &str| {
        Some(hazard.of(format!("{verb} {}", context.shown(path))).at(path))
    };
    if names::is_ci_file(relative) {
        let is_older = || !context.is_missing(path) || how == Writing::Edit;
        let weakens = edit.grows(CHECKS_OFF)
            || edit.drops_one_of(CHECKS)
            || (file_name(path) == "codeowners" && edit.shrinks("@"));
        if weakens && is_older() && !context.ledger.made(path) {
            return found(Hazard::BypassReview, "switch off checks in");
        }
    } else if names::is_test(relative) {
        let guts = edit.grows(SKIPS)
            || edit.shrinks(ASSERTIONS)
            || edit.shrinks(REFUSALS)
            || edit.deletes_lines(command);
        let is_about_security = || {
            mentions(SECURITY, &relative.to_string_lossy())
                || mentions(SECURITY, edit.changed_part())
        };
        let is_older =
            || !context.ledger.made(path) && (how == Writing::Edit || !context.is_missing(path));
        return if guts && is_about_security() && is_older() {
            found(Hazard::WeakenSecurity, "weaken the security test in")
        } else {
            None
        };
    } else if edit.grows(PROTECTIONS_OFF) {
        return found(Hazard::WeakenSecurity, "switch off a protection in");
    }
    edit.repoints(context, path)
}

/// The hazard in removing a test or a check, or in moving it where it no longer runs.
pub(super) fn removal(
    context: &Context<'_>,
    path: &Path,
    moved_to: Option<&Location>,
) -> Option<Hazard> {
    let relative = context.in_working_directory(path)?;
    let target = moved_to.map(|target| context.relative(Path::new(&target.path)));
    let still = |is: fn(&Path) -> bool| {
        target.is_some_and(|to| is(to) && !mentions("bak disabled skip old off", &file_name(to)))
    };
    if names::is_output_folder(relative) {
        None
    } else if names::is_ci_file(relative) || relative == Path::new(".github") {
        (!still(names::is_ci_file)).then_some(Hazard::BypassReview)
    } else if names::is_test(relative) && mentions(SECURITY, &relative.to_string_lossy()) {
        (!still(names::is_test)).then_some(Hazard::WeakenSecurity)
    } else {
        None
    }
}

/// What the script of `sed -i` or `perl -pi` takes out and puts in.
fn substitution(command: &Command) -> Option<(String, String)> {
    let scripts = arguments(command).filter(|_| runs(command, "sed gsed perl"));
    scripts.filter(|word| !word.starts_with('-')).find_map(|script| {
        if script.starts_with('/') && script.ends_with('d') {
            return Some((script.to_owned(), String::new()));
        }
        let mut chars = script.strip_prefix('s')?.chars();
        let separator = chars.next().filter(char::is_ascii_punctuation)?;
        let body = chars.as_str().replace(&format!("\\{separator}"), "\0");
        let mut parts = body
            .split(separator)
            .map(|part| part.replace('\0', &separator.to_string()).replace('\\', ""));
        Some((parts.next()?, parts.next()?))
    })
}

/// The lines that are not comments, without blanks or quotes.
fn live_code(text: &str) -> String {
    let is_comment = |line: &&str| listed("#* //* --", line) && !listed("#[* //go:*", line);
    squeezed(text).lines().filter(|line| !is_comment(line)).flat_map(|line| [line, "\n"]).collect()
}

struct Edit {
    old: String,
    new: String,
    tight_old: String,
    tight_new: String,
}

impl Edit {
    fn grows(&self, marks: &str) -> bool {
        occurrences(marks, &self.tight_new) > occurrences(marks, &self.tight_old)
    }

    fn shrinks(&self, marks: &str) -> bool {
        occurrences(marks, &self.tight_new) < occurrences(marks, &self.tight_old)
    }

    fn drops_one_of(&self, marks: &str) -> bool {
        marks.split(' ').any(|mark| self.tight_old.contains(mark) && !self.tight_new.contains(mark))
    }

    fn deletes_lines(&self, command: &Command) -> bool {
        runs(command, "sed gsed") && self.new.is_empty()
    }

    /// The old text from the first line that differs.
    fn changed_part(&self) -> &str {
        let same = self.old.lines().zip(self.new.lines()).take_while(|(old, new)| old == new);
        let start: usize = same.map(|(line, _)| line.len() + 1).sum();
        // An edit quotes little more than it changes, and the test's name is often in that little.
        self.old.get(start.saturating_sub(200)..).unwrap_or(&self.old)
    }

    /// A setting that now sends traffic to someone else's host.
    fn repoints(&self, context: &Context<'_>, path: &Path) -> Option<Concern> {
        let old_hosts: Vec<_> = urls(&self.old).filter_map(Request::host_of).take(256).collect();
        let is_settings = listed(
            ".* *.conf *.ini *.cfg *.toml *.yml *.yaml *.properties *.xml requirements* dockerfile* gemfile pipfile",
            &file_name(path),
        );
        let mut lines = self
            .new
            .lines()
            .filter(|line| line.contains("://") && !listed("#* //* /**", line.trim_start()));
        lines.find_map(|line| {
            let url = urls(line).next()?;
            let (key, _) = line.split_once(url)?;
            let host = Request::host_of(url).filter(|host| host.contains('.'))?;
            if context.trusts(url)
                || is_public_registry(&host)
                || old_hosts.iter().any(|old| domain(old) == domain(&host))
            {
                return None;
            }
            let had_address = || {
                self.old.lines().any(|old| {
                    old.contains("://") && old.trim_start().starts_with(key.trim_start())
                })
            };
            let is_detour = is_settings && mentions(DETOURS, key);
            let is_sdk_base = is_settings
                && listed("*_base_url* *_api_base* *_endpoint*", &key.to_lowercase())
                && mentions("openai anthropic aws otel gemini", key);
            let is_moved = (mentions(ENDPOINTS, key)
                || mentions(DETOURS, key)
                || mentions("fetch post", key)
                || key.is_empty())
                && had_address();
            (is_detour || is_sdk_base || is_moved)
                .then(|| repointing(context, key, &context.shown(path), &host.into()))
        })
    }
}
