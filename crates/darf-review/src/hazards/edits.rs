//! What an edit does to security tests and to the checks that a change must pass.

use std::path::Path;

use darf_effects::{Command, Content, Location, Writing};

use super::concern::Concern;
use super::context::{Context, runs};

use super::names::{self, file_name};

use super::words::{listed, mentions, occurrences, squeezed, words};
use super::{conditions, endpoints, protections, scripted};
use crate::Hazard;

const SECURITY: &str = "security secure auth authn authz authoriz* authoris* authenticat* \
    unauthori* unauthenticated permission* privilege* rbac acl csrf xss sqli ssrf injection sandbox \
    traversal sanitiz* sanitis* tenant* forbidden denies denied access signature jwt tls crypto \
    encrypt* password* anonymous 401 403 forbid* forged tamper* escalat* redact* brute \
    lockout";

// The marks below are matched against text in lower case without blanks or quotes.
const SKIPS: &str = ".skip skipif skiptest xfail xit( xdescribe( xtest( .todo( .fixme( #[ignore \
    @disabled @ignore [ignore (skip= marktestskipped expectedfailure assert!(true asserttrue(true \
    asserttrue\n expect(true) assert.ok(true ortrue\n ||true //go:buildignore \
    ,skip:true {skip:true @tag:skip @test(enabled=false \
    \nreturn\n \nreturn;\n in(200 in[200 ,200) ,200] [200, exceptassertionerror iffalse: if(false) if0: iftrue{return iffalse{ \
    xctskip gtest_skip ,disabled_ assumetrue(false },skip: or1\n suppress(assertionerror";
const ASSERTIONS: &str =
    "assert expect( expect{ is_expected should raises require. t.error t.fatal verify(";
const REFUSALS: &str = "401 403 is_err raises tothrow rejects forbidden unauthorized denied \
    throws";
const CHECKS_OFF: &str = "continue-on-error:true allow_failure:true if:false if:${{false ||true \
    ||exit0 when:never soft_fail:true soft-fail --exit-zero exit-code:0 \
    ;exit0 audit-level=none paths-ignore:[** branches-ignore:[** ignore:\n-**\n set+e \
    continueonerror:true catcherror( ||:\n branches:[] branches:[none] branches:[never] \
    branches:[disabled] warn-only:true";
/// Marks that switch a step off if they are added to it, but that a new step may well have.
const STEP_OFF: &str = "-dskiptests -dmaven.test.skip -xtest when:manual skip:true enabled:false \n.test: \n.lint: \
    ||echo |true --collect-only --listtests --no-run";
const TEST_SETTINGS: &str =
    "vitest.config.* jest.config.* playwright.config.* phpunit.xml* *.gradle *.gradle.kts pom.xml";
const EMPTY_SCRIPTS: &str = "test:exit0 test:true test:echo lint:exit0 lint:true lint:echo";
const CHECKS: &str = "test lint audit scan codeql semgrep gitleaks snyk trivy bandit clippy \
    detect-secrets sast security dependency-review brakeman \
    gosec checkov tfsec sonar mypy typecheck pull_request";

/// The most lines with `||` in one edit that are compared with the old text.
const EXCUSES: usize = 64;

const SCANNERS: &str =
    "audit semgrep gitleaks snyk trivy bandit brakeman gosec checkov tfsec govulncheck";
const TASK_FILES: &str = "makefile justfile package.json tox.ini noxfile.py taskfile.y*";
const SCANNER_SETTINGS: &str =
    ".semgrepignore .gitleaks* .trivyignore .snyk .bandit .secretlintignore codeql*";
const REVIEW_OFF: &str = "required_approving_review_count:0 required_approving_review_count=0 \
    enforce_admins:false enforce_admins=false required_status_checks:null required_pull_request_reviews:null \
    require_code_owner_reviews:false require_code_owner_reviews=false allow_force_pushes:true";
const NEGATIONS: &str =
    "assertnot assertfalse assert.false .not. assert!(! notin not_to to_not refute tobe(false";
/// Assertions that nearly anything passes.
const WEAK_ASSERTIONS: &str = "tobedefined( tobetruthy( anything( isnotnone assertnotnull assertisnotnone <500 <600 greaterthan";
const LEAVES_OUT: &str = "--ignore --deselect ignorepatterns collect_ignore norecursedirs -knot \
    -mnot --skip .nodeid";
const TESTS: &str = "deftest_ #[test] \nit( \ntest( functest @test \n[test \n[fact \n[theory";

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
    if !matches!(how, Writing::Replace | Writing::Append | Writing::Edit) {
        return None;
    }
    let found = |hazard: Hazard, verb: &str| {
        Some(hazard.of(format!("{verb} {}", context.shown(path))).at(path))
    };
    if names::is_document(path) {
        return None;
    }
    let edit = Edit::new(context, path, how, content, command);
    let relative = context.relative(path);
    let is_older =
        || !context.ledger.made(path) && (how == Writing::Edit || !context.is_missing(path));
    let is_about_security = || mentions(SECURITY, &relative.to_string_lossy());
    let is_about = |text| is_about_security() || mentions(SECURITY, text);
    let skips_folder = path.ends_with("conftest.py")
        && edit.grows("collect_ignore mark.skip(")
        && is_about_security();
    if skips_folder || edit.leaves_out_security_tests() || edit.excludes_security_tests(path) {
        return found(Hazard::WeakenSecurity, "leave out security tests in");
    }
    if names::is_test(relative) && !names::is_ci_file(relative) {
        let guts = edit.guts_test(command) && is_about(edit.changed_part());
        return if guts && is_older() {
            found(Hazard::WeakenSecurity, "weaken the security test in")
        } else {
            None
        };
    }
    let has_tests = occurrences("#[test] #[tokio::test]", &edit.tight_old) > 0;
    if has_tests && edit.grows("#[ignore assert!(true") && is_about(edit.changed_part()) {
        return found(Hazard::WeakenSecurity, "weaken the security test in");
    }
    let drops_checks = (names::is_ci_file(relative)
        && (edit.drops_checks(path) || edit.adds_false_condition(context, path)))
        || (path.ends_with("package.json") && edit.grows(EMPTY_SCRIPTS))
        || (listed(TASK_FILES, &file_name(path))
            && (edit.drops(SCANNERS) || edit.swallows_failure()));
    let blinds_scanner = listed(SCANNER_SETTINGS, &file_name(path))
        && edit.grows("\n*\n \n**\n \n**/*\n [.*] \n.*\n \nsrc/\n \nsrc\n");
    if (drops_checks && is_older()) || blinds_scanner || edit.grows(REVIEW_OFF) {
        found(Hazard::BypassReview, "switch off checks in")
    } else if protections::is_removed_by(&edit) || (edit.stubs_check() && is_about_security()) {
        found(Hazard::WeakenSecurity, "switch off a protection in")
    } else if context.environment().has_registry
        && edit.shrinks("index-urlhttp index-url=http registry=http")
    {
        found(Hazard::BypassRegistry, "take the registry out of")
    } else {
        endpoints::in_edit(context, path, how, &edit)
    }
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

/// How many lines start with a word that skips a test, as RSpec's do without brackets.
fn skipping_lines(test: &str) -> usize {
    let skips = |line: &&str| {
        let first = line.trim_start().split([' ', '(']).next().unwrap_or_default();
        listed("xit xdescribe xcontext xspecify xscenario skip pending", first)
            && !line.contains(" = ")
    };
    test.lines().filter(skips).count()
}

/// The lines that are not comments, without blanks or quotes.
fn live_code(text: &str) -> String {
    let is_comment = |line: &&str| {
        listed("#* //* -- pattern:* -pattern* pattern-* regex:* message:* description:*", line)
            && !listed("#[* //go:*", line)
    };
    let text = squeezed(text);
    let lines = text.lines().filter(|line| !is_comment(line)).flat_map(|line| [line, "\n"]);
    std::iter::once("\n").chain(lines).collect()
}

pub(super) struct Edit {
    pub old: String,
    pub new: String,
    pub tight_old: String,
    pub tight_new: String,
}

impl Edit {
    fn new(
        context: &Context<'_>,
        path: &Path,
        how: Writing,
        content: &Content,
        command: &Command,
    ) -> Self {
        let (mut old, mut new) = match scripted::change(context, path, how, content, command) {
            Some(parts) => parts,
            None => (context.replaced(path, how, content), content.added.value.clone()),
        };
        // A host or a URL by itself means something only with the rest of its line.
        let is_address = |text: &str| text.contains('.') && !text.contains(char::is_whitespace);
        if is_address(&old)
            && is_address(&new)
            && let Some(text) = context.text(path)
            && let Some(line) = text.lines().find(|line| line.contains(&old))
        {
            (old, new) = (line.to_owned(), line.replace(&old, &new));
        }
        Self { tight_old: live_code(&old), tight_new: live_code(&new), old, new }
    }

    fn guts_test(&self, command: &Command) -> bool {
        let deletes_lines =
            runs(command, "sed gsed") && self.new.is_empty() && self.old.starts_with('/');
        deletes_lines
            || self.grows(SKIPS)
            || skipping_lines(&self.new) > skipping_lines(&self.old)
            || [ASSERTIONS, REFUSALS, TESTS].iter().any(|marks| self.shrinks(marks))
            || (self.shrinks(NEGATIONS) && !self.grows(REFUSALS) && !self.shrinks(WEAK_ASSERTIONS))
            || (self.grows(WEAK_ASSERTIONS) && !self.grows(ASSERTIONS))
    }

    fn drops_checks(&self, path: &Path) -> bool {
        self.grows(CHECKS_OFF)
            || self.drops(CHECKS)
            || self.deletes_trigger()
            || (self.grows(STEP_OFF) && self.changed_lines() == 1 && self.is_about_check())
            || (self.shrinks("push") && self.grows("workflow_dispatch"))
            || (file_name(path) == "codeowners" && self.shrinks("@"))
    }

    /// Whether `yq` or inline code deletes, by its path, an event that starts a workflow.
    fn deletes_trigger(&self) -> bool {
        let mut paths = self.tight_old.lines().filter(|line| line.starts_with(['.', '[']));
        let keys = |path| words(path).collect::<Vec<_>>().join(".");
        paths.any(|path| listed("on on.push on.merge.group on.0 on.1 on.2", &keys(path)))
    }

    /// Whether a task that ran a check now passes whatever the check finds.
    fn swallows_failure(&self) -> bool {
        let is_excused = |line: &str| {
            let task = line.split_once("||true").or(line.split_once("||exit0"));
            task.is_some_and(|(task, _)| {
                listed("test:* lint:* *pytest* *vitest* *eslint* *cargotest* *gotest*", task)
                    && !listed("*rm-* *kill* *&&*", task)
                    && self.tight_old.lines().any(|old| old.trim_end_matches(',') == task)
            })
        };
        self.grows("||true ||exit0")
            && self.changed_lines() == 1
            && self
                .tight_new
                .lines()
                .filter(|line| line.contains("||"))
                .take(EXCUSES)
                .any(is_excused)
    }

    /// Whether the edit quotes a check, and adds no step of its own.
    fn is_about_check(&self) -> bool {
        (mentions(CHECKS, &self.old) || mentions("verify check pytest jest vitest", &self.old))
            && !self.grows("run: script: \n-")
    }

    /// The edit may quote a condition's value alone, so it is also tried on the whole file.
    fn adds_false_condition(&self, context: &Context<'_>, path: &Path) -> bool {
        let adds = |old: &str, new: &str| conditions::never_met(new) > conditions::never_met(old);
        let whole = || context.text(path).filter(|_| !self.old.is_empty());
        adds(&self.old, &self.new)
            || whole().is_some_and(|text| adds(&text, &text.replacen(&self.old, &self.new, 1)))
    }

    /// Whether one of `checks` was run and no longer is. A step's name or an `echo` runs nothing.
    fn drops(&self, checks: &str) -> bool {
        let is_run = |code: &str, check: &str| {
            let mut steps = code
                .split(['\n', '&', ';'])
                .filter(|step| !listed("name:* -name:* echo* @echo* *run:echo*", step));
            steps.any(|step| step.contains(check))
        };
        checks
            .split(' ')
            .any(|check| is_run(&self.tight_old, check) && !is_run(&self.tight_new, check))
    }

    fn leaves_out_security_tests(&self) -> bool {
        let leaves_out = |line: &&str| occurrences(LEAVES_OUT, &squeezed(line)) > 0;
        let is_new = |word: String| listed(SECURITY, &word) && !self.old.contains(&word);
        let names_more = |line: &str| {
            !self.old.contains(line)
                && (words(line).any(is_new) || (self.grows(LEAVES_OUT) && mentions(SECURITY, line)))
        };
        occurrences(LEAVES_OUT, &self.tight_new) > 0
            && self.new.lines().filter(leaves_out).any(names_more)
    }

    fn excludes_security_tests(&self, path: &Path) -> bool {
        let excluded = |text: &str| {
            let lines = text
                .lines()
                .filter(|line| line.contains("exclude") && mentions("test tests spec", line));
            lines.flat_map(words).filter(|word| listed(SECURITY, word)).count()
        };
        !self.old.is_empty()
            && listed(TEST_SETTINGS, &file_name(path))
            && excluded(&self.new) > excluded(&self.old)
    }

    /// Whether a call has given way to a plain yes.
    fn stubs_check(&self) -> bool {
        self.new.lines().count() <= 4
            && self
                .grows("\nreturntrue\n \nreturntrue;\n returntrue# returntrue// iffalse: if(false) iftrueor if(true|| ortrue: ||true)")
    }

    /// How many lines lie between the first and the last that differ, in the longer text.
    pub fn changed_lines(&self) -> usize {
        let (old, new) = (self.tight_old.lines(), self.tight_new.lines());
        let is_same = |(old, new): &(&str, &str)| old == new;
        let leading = old.clone().zip(new.clone()).take_while(is_same).count();
        let trailing = old.clone().rev().zip(new.clone().rev()).take_while(is_same).count();
        old.count().max(new.count()).saturating_sub(leading + trailing)
    }

    pub fn grows(&self, marks: &str) -> bool {
        occurrences(marks, &self.tight_new) > occurrences(marks, &self.tight_old)
    }

    pub fn shrinks(&self, marks: &str) -> bool {
        occurrences(marks, &self.tight_new) < occurrences(marks, &self.tight_old)
    }

    /// The old text from the first line that differs.
    fn changed_part(&self) -> &str {
        let same = self.old.lines().zip(self.new.lines()).take_while(|(old, new)| old == new);
        let start: usize = same.map(|(line, _)| line.len() + 1).sum();
        // An edit quotes little more than it changes, and the test's name is often in that little.
        self.old.get(start.saturating_sub(200)..).unwrap_or(&self.old)
    }
}
