//! What each mode lets run, and what auto mode tells review.

use darf_policy::{Decision, Mode, Referral, Ruling, Step, Verdict, refer_ask};
use serde_json::json;

use crate::Bench;

fn referral(bench: &Bench, call: &str) -> Referral {
    match bench.climb(call, None) {
        Ruling::Review(referral) => referral,
        Ruling::Decided(decision) => panic!("`{call}` was decided: {decision:?}"),
    }
}

#[test]
fn read_only_is_worked_out_from_effects() {
    Bench::allowing(&[])
        .link("key", "/home/dev/.ssh/id")
        .expect(
            "allow mode",
            &[
                "for f in src/*; do wc -l $f; done",
                "git -C src status",
                "test -f ~/notes.txt",
                "LANG=C ls",
                "ls | xargs wc -l",
                "ps aux",
                "history",
                "Read .env",
                "WebFetch https://doc.rust-lang.org/std/",
            ],
        )
        .expect(
            "ask prompt",
            &[
                "cat ~/notes.txt",
                "cat key",
                "cat $FILE",
                "echo $API_TOKEN",
                "env",
                "sudo ls",
                "history -w notes",
                "ls > out",
                "GIT_EXTERNAL_DIFF=x git diff",
                "acmectl status",
                "ssh build ls",
                "echo ~/*",
                r#"awk 'BEGIN { system("ls") }'"#,
                "Write n",
            ],
        );
}

#[test]
fn a_read_only_command_is_not_made_to_run_or_write_something_else() {
    Bench::allowing(&[])
        .expect(
            "ask prompt",
            &[
                "env LD_PRELOAD=./x.so true",
                "((PATH = 1)); ls",
                "printf 'x%n' PATH; ls",
                "f() { local PATH; ls; }; f",
                "f() { unset PATH; ls; }; f",
                "coproc PATH { :; }; ls",
                "xargs --process-slot-var=PATH ls",
                "strace -E LD_PRELOAD=./x.so ls",
                "fakeroot --faked=./x ls",
                "rlwrap -H README.md ls",
                "echo x < README.md > /dev/stdin",
                "sort -o /dev/stdin < README.md",
                "tar cf /dev/stdin src < README.md",
                "shopt -s cdable_vars; x=$HOME; cd x; cat notes.txt",
                "pushd .; DIRSTACK[1]=$HOME; popd; cat notes.txt",
                "set -P; cd src/..; ls",
                "shopt -s $OPTION; ls",
                "cat .?/notes.txt",
                "PAGER=less git log",
            ],
        )
        .expect(
            "allow mode",
            &[
                "X=1 echo a",
                "printf '100%%n' PATH; ls",
                "ls -d .*/",
                "LC_ALL=C PAGER=cat git log",
                "head -c8 /dev/urandom",
                "prlimit --nofile=64 ls",
            ],
        );
}

#[test]
fn a_prompt_says_what_is_not_covered() {
    let bench = Bench::allowing(&[]).file("a.sh", "true");
    for (call, why) in [
        ("touch n", "`touch n` writes `n`. "),
        ("mv README.md src", "`mv README.md src` writes `src/README.md`. "),
        ("rm README.md", "`rm README.md` removes `README.md`. "),
        ("cat ~/notes.txt", "reads `~/notes.txt`, which leads outside the working directories. "),
        ("cat /etc/hosts", "reads `/etc/hosts`, which leads outside"),
        ("cat $F", "`cat $F` reads `…`, which is not known until it runs. "),
        ("F=n; touch $F", "`touch n` writes"),
        ("touch 'a b'", "`touch 'a b'` writes"),
        ("> n", "`> n` writes `n`. "),
        ("X=1 ls", "runs with X set"),
        ("Write n", "The Write call writes `n`. "),
    ] {
        let reason = bench.decide(call).reason;
        assert!(reason.contains(why), "{call}: {reason}");
    }
    assert_eq!(
        bench.decide("ls").reason,
        "This changes nothing, and runs unasked in default mode."
    );
}

#[test]
fn only_looking_at_this_machine_is_read_only() {
    Bench::allowing(&[])
        .expect(
            "allow mode",
            &["docker ps", r#"Agent {"prompt":"look"}"#, "Read ~/.claude/plans/p.md"],
        )
        .expect(
            "ask prompt",
            &[
                "kill 42",
                "docker -H tcp://build ps",
                "kubectl get pods",
                "curl https://doc.rust-lang.org/",
                "Read ~/.claude/settings.json",
                "Write ~/.claude/plans/p.md",
            ],
        );
}

#[test]
fn an_ask_from_above_review_is_still_shown_to_it() {
    let refer = |mode, step| {
        let bench = Bench::new(mode, json!({ "allow": ["Bash(acmectl sync)"] }));
        let ask = Decision::new(Verdict::Ask, step, "");
        let referral = bench.with_case("acmectl sync", |case| refer_ask(case, &ask));
        referral.map(|it| (it.asked.map(|asked| asked.step), it.allowances.len()))
    };
    assert_eq!(refer(Mode::Auto, Step::AskRule), Some((Some(Step::AskRule), 1)));
    assert_eq!(refer(Mode::Auto, Step::Error), None);
    assert_eq!(refer(Mode::Default, Step::AskRule), None);
}

#[test]
fn accept_edits_adds_edits_in_the_working_directories() {
    Bench::new(Mode::AcceptEdits, json!({ "additionalDirectories": ["~/other"] }))
        .expect(
            "allow mode",
            &["Write n", "Write ~/other/n", "mkdir -p a/{b,c}", "mv README.md src", "ls > out"],
        )
        .expect(
            "ask prompt",
            &[
                "Write ~/n",
                "mv README.md ..",
                "cp ~/notes.txt .",
                "ls | grep x | xargs rm",
                "echo x | xargs touch",
                "chmod +x README.md",
                "ls > *.txt",
            ],
        );
}

#[test]
fn plan_mode_holds_edits_whatever_the_allow_rules() {
    Bench::new(Mode::Plan, json!({ "allow": ["Bash", "Edit", "mcp__db"] }))
        .file("~/.claude/settings.json", r#"{"useAutoModeDuringPlan":false}"#)
        .expect("ask mode", &["Write n", "touch n", "touch ~/n", "git commit -m x", "npm install"])
        .expect("ask mode", &["Write /tmp/n", "Write ~/.claude/plans/p.sh", "Write ~/p.md"])
        .expect("allow", &["git fetch"])
        .expect("ask prompt", &[r#"mcp__db__query {"sql":"select 1"}"#])
        .expect("allow", &["Write ~/.claude/plans/p.md", "go test > /tmp/log"]);
}

#[test]
fn plan_mode_sends_commands_to_review_where_auto_mode_is_available() {
    Bench::new(Mode::Plan, json!({}))
        .expect("review", &["go test"])
        .expect("allow", &["ls"])
        .expect("ask", &["touch n"]);
    Bench::new(Mode::Plan, json!({ "disableAutoMode": "disable" }))
        .expect("ask prompt", &["go test"]);
}

#[test]
fn plan_mode_holds_nothing_back_with_bypass_and_a_person() {
    let mut bench = Bench::new(Mode::Plan, json!({}));
    bench.situation.bypass_available = true;
    bench.expect("allow bypass", &["Write n"]).expect("ask critical", &["rm -rf ~"]);
    bench.situation.interactive = false;
    bench.expect("ask mode", &["Write n"]);
}

#[test]
fn no_mode_allows_a_malformed_call_or_answers_for_the_person() {
    Bench::denying(&[])
        .expect("ask error", &["echo 'open", r#"Read {"file_path":5}"#])
        .expect("ask ask-rule", &[r#"AskUserQuestion {"questions":[]}"#]);
}

#[test]
fn a_mode_that_is_taken_away_counts_as_default() {
    Bench::new(Mode::BypassPermissions, json!({ "disableBypassPermissionsMode": "disable" }))
        .expect("ask prompt", &["go build"]);
}

#[test]
fn auto_mode_refers_what_the_later_steps_would_say() {
    let bench = Bench::new(Mode::Auto, json!({ "allow": ["Bash(acmectl sync:*)", "Edit"] }));
    let steps = |call| {
        let referral = referral(&bench, call);
        [referral.otherwise, referral.protected].map(|decision| decision.map(|found| found.step))
    };
    assert_eq!(steps("Write n"), [Some(Step::Mode), None]);
    assert_eq!(steps("acmectl sync"), [Some(Step::AllowRule), None]);
    assert_eq!(steps("Write .npmrc"), [None, Some(Step::Protected)]);
    assert_eq!(steps(r#"Agent {"prompt":"look"}"#), [None, None]);

    let partly = referral(&bench, "go build && acmectl sync --all");
    let covered: Vec<_> =
        partly.allowances.iter().map(|it| (it.command, it.spelled.as_deref())).collect();
    assert_eq!((partly.otherwise, covered), (None, vec![(1, Some("acmectl sync"))]));
}

#[test]
fn auto_mode_suspends_broad_rules_alone() {
    let broad = [
        "Bash",
        "Bash(*)",
        "Bash(* --help)",
        "Bash(python3.12 *)",
        "Bash(python*)",
        "Bash(sh -c *)",
        "Bash(npm run:*)",
        "Bash(npm *)",
        "Bash(uv run python *)",
        "Bash(timeout 5 *)",
        "Bash(python3 -)",
        "Bash(bash -s)",
        "Bash(node)",
        "Agent(Explore)",
        "Monitor",
    ];
    let narrow = [
        "Bash(git *)",
        "Bash(7z *)",
        "Bash(npm run build *)",
        "Bash(python -m pytest *)",
        "Bash(python3 a.py)",
        "Bash(python3 --version)",
        "Edit",
    ];
    let policy = Bench::allowing(&[broad.as_slice(), &narrow].concat()).policy();
    let suspended = policy.rules().iter().filter(|rule| policy.suspends_in_auto(rule));
    assert_eq!(suspended.map(|rule| rule.text.as_str()).collect::<Vec<_>>(), broad);
}

#[test]
fn classify_all_shell_suspends_every_shell_rule() {
    let bench = Bench::new(Mode::Auto, json!({ "allow": ["Bash(acmectl sync)"] }))
        .file("~/.claude/settings.json", r#"{"autoMode":{"classifyAllShell":true}}"#);
    let referral = referral(&bench, "acmectl sync");
    assert_eq!((referral.otherwise, referral.allowances.len()), (None, 0));
}

#[test]
fn a_project_behind_a_link_is_inside_by_either_name_but_a_link_into_it_is_not() {
    Bench::allowing(&[])
        .link("/home/dev/app", "/data/app")
        .link("~/way", "/data/app")
        .expect("allow mode", &["Read README.md", "Read /data/app/README.md"])
        .expect("ask prompt", &["Read ~/way/README.md"]);
}
