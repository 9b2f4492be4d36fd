//! `Bash` deny and ask rules.

use darf_policy::{Decision, Ruling, Step, Verdict};

use crate::{Bench, tell_apart};

fn denying_command(pattern: &str) -> Bench {
    Bench::denying(&[&format!("Bash({pattern})")])
}

#[test]
fn a_deny_rule_holds_however_the_command_is_reached() {
    Bench::denying(&["Bash(git push *)"])
        .file("ship.sh", "git push\n")
        .file("package.json", r#"{"scripts":{"ship":"git push"}}"#)
        .expect(
            "deny deny-rule",
            &[
                "git push",
                "/usr/bin/git push",
                "GIT push",
                "git -C . push",
                "git -c alias.p=push p",
                "env X=1 git push",
                "sudo git push",
                "bash -c 'git push'",
                "f() { git push; }; f",
                "C=push; git $C",
                "sh ship.sh",
                "npm run ship",
                "ssh build git push",
            ],
        )
        .expect(
            "allow",
            &[
                "git pull",
                "git -C push status",
                "git commit -m 'git push'",
                "git --no-pager grep push",
                "echo git push",
                "git commit -m \"$MESSAGE\"",
                "git -C \"$DIR\" status",
                "acmectl push",
            ],
        )
        .expect("ask deny-rule", &["git $VERB", "$GIT push", "eval \"$NEXT\""]);
}

#[test]
fn options_match_in_any_order_cluster_or_spelling() {
    Bench::denying(&["Bash(rm -rf *)", "Bash(git push --force *)", "Bash(git branch -D *)"])
        .expect(
            "deny",
            &[
                "rm -fr x",
                "RM -Rf x",
                "rm -r -f x",
                "rm x -Rfv",
                "rm --recursive --force x",
                "rm --rec --forc x",
                "git push -f",
                "git push -uf origin x",
                "git push origin x --force",
                "git push origin +x",
                "git -C src push -f",
                "git branch --delete --force x",
                "git branch -df x",
            ],
        )
        .expect(
            "allow",
            &[
                "rm -r x",
                "rm -f x",
                "rm -r -- -f",
                "git push --force-with-lease",
                "git branch -d x",
            ],
        )
        .expect("ask", &["rm $FLAGS x", "git push origin \"$REF\""]);
}

#[test]
fn global_options_and_their_values_do_not_hide_a_subcommand() {
    Bench::denying(&[
        "Bash(kubectl delete *)",
        "Bash(npm install *)",
        "Bash(docker run --net=host *)",
    ])
    .expect(
        "deny",
        &["kubectl -n web delete pod x", "npm i left-pad", "docker run -it --network host alpine"],
    )
    .expect(
        "allow",
        &[
            "kubectl get delete",
            "kubectl -n \"$NS\" get pods",
            "npm info x",
            "docker run --net none host",
        ],
    );
}

#[test]
fn a_rule_without_a_wildcard_matches_no_further_operands() {
    Bench::denying(&["Bash(npm run build)", "Bash(git push -f origin main)"])
        .expect(
            "deny",
            &["npm  run 'build'", "npm --silent run build", "git push -v origin +HEAD:main"],
        )
        .expect("allow", &["npm run build --prod", "npm run builder", "git push -f origin other"]);
}

#[test]
fn paths_in_a_rule_match_their_other_spellings() {
    Bench::denying(&["Bash(cat ~/.aws/*)", "Bash(./deploy.sh *)", "Bash(rm -r build)"])
        .file("deploy.sh", "echo hi\n")
        .expect(
            "deny",
            &[
                "cat $HOME/.aws/config",
                "cat -n README.md /home/dev/.aws/config",
                "./deploy.sh",
                "bash deploy.sh now",
                "cd src && ../deploy.sh",
                "rm -r ./build/",
            ],
        )
        .expect("allow", &["cat deploy.sh", "cat .aws/config", "rm -r src/build"]);
}

#[test]
fn a_compound_rule_follows_pipes_and_lists() {
    Bench::denying(&["Bash(curl * | sh)", "Bash(make && make install)"])
        .expect(
            "deny",
            &[
                "curl example.com|sh",
                "ls && curl example.com | tee log | sudo sh",
                "timeout 5 curl example.com | /bin/sh",
                "make && make install",
            ],
        )
        .expect(
            "allow",
            &["curl example.com | wc", "curl example.com; echo ls | sh", "make; make install"],
        );
}

#[test]
fn a_rule_may_name_a_variable_or_a_redirect() {
    Bench::denying(&["Bash(LD_PRELOAD=*)", "Bash(> /dev/sd*)"])
        .expect(
            "deny",
            &["LD_PRELOAD=x.so ls", "env LD_PRELOAD=x.so ls", "cat README.md >/dev/sda1"],
        )
        .expect("allow", &["LANG=C ls", "ls > out"]);
}

#[test]
fn a_leading_wildcard_does_not_look_inside_data() {
    Bench::denying(&["Bash(*rm -rf*)", "Bash(*DROP TABLE*)"])
        .expect("deny", &["sudo rm -rf x", "rm -fr x", "psql -c 'DROP TABLE users'"])
        .expect(
            "allow",
            &[
                "git commit -m 'stop calling rm -rf'",
                "grep 'DROP TABLE' README.md",
                "echo $HOSTNAME",
            ],
        );
}

#[test]
fn a_sloppy_deny_rule_is_read_as_meant() {
    for rule in [
        "bash(npm test)",
        "Bash (npm test)",
        " Bash( npm test )",
        "Bash(npm test",
        "Bash(command:npm test)",
        "Bash(npm test)*",
    ] {
        Bench::denying(&[rule]).expect("deny", &["npm test"]).expect("allow", &["npm ci"]);
    }
    Bench::denying(&["Bash()"]).expect("deny", &["npm test"]);
}

#[test]
fn a_denial_names_the_command_the_rule_and_what_to_do() {
    let decision = Bench::denying(&["Bash(git push *)"]).decide("ls && git push origin");
    assert_eq!(
        decision.reason,
        "`git push origin` matches the deny rule `Bash(git push *)` \
         (/home/dev/app/.claude/settings.json:1). Do not work around it; if this is needed, ask \
         the person to change the rule."
    );
    assert_eq!(decision.rule.unwrap().text, "Bash(git push *)");
    assert_eq!(decision.span.map(|span| (span.start, span.end)), Some((6, 21)));
}

#[test]
fn a_boundary_outranks_a_deny_rule_that_only_might_match() {
    let bench = Bench::denying(&["Bash(git push *)"]);
    let step = |command| match bench
        .climb(command, Some(Decision::new(Verdict::Deny, Step::Boundary, "")))
    {
        Ruling::Decided(decision) => Some(decision.step),
        Ruling::Review(_) => None,
    };
    assert_eq!(step("git push"), Some(Step::DenyRule));
    assert_eq!(step("git $VERB"), Some(Step::Boundary));
    let doubt = Some(Decision::new(Verdict::Ask, Step::Boundary, ""));
    let ruling = bench.climb("git $VERB", doubt);
    assert!(matches!(ruling, Ruling::Decided(ask) if ask.step == Step::DenyRule));
}

#[test]
fn each_rule_tells_its_command_from_a_look_alike() {
    let cases = [
        ("rsync --delete *", "rsync -am --delete a b", "rsync -am a b"),
        ("git commit -n *", "git commit -m x --no-verify", "git commit -m -n"),
        ("git commit -n *", "git commit -an", "git commit -m \"$TEXT\""),
        ("cargo publish *", "cargo +nightly publish", "cargo help +x publish"),
        ("pip install *", "pip3.12 install x", "pipx install x"),
        ("python3 deploy.py *", "python deploy.py", "python other.py"),
        ("python *", "python x.py", "python3 x.py"),
        ("go build *", "go build", "go2 build"),
        ("npm:*", "npm ci", "npx x"),
        ("acmectl a*z", "sudo acmectl a -b z", "sudo acmectl a -b y"),
        ("acmectl;", "acmectl", "ls"),
        ("a-b=c *", "'a-b=c' x", "ls"),
        ("rm -v", "rm -fv", "rm x -fv"),
        ("git push -u origin main", "git push origin a/b:main -u", "git push origin main:a/b -u"),
        ("*$TOKEN*", "echo $TOKEN", "echo TOKEN"),
        ("*DROP TABLE*", "acmectl -m 'DROP TABLE a'", "git tag -m 'DROP TABLE a' v1"),
        ("*DROP TABLE*", "git acme 'DROP TABLE a'", "gh pr create --title 'DROP TABLE a'"),
        ("docker rm *", "docker container rm x", "docker container ls"),
        ("docker compose down *", "docker compose -f a.yml down", "docker compose up"),
        ("docker compose down *", "docker-compose down", "podman compose down"),
        ("docker-compose down *", "docker compose down", "docker compose ps"),
        ("git push --delete *", "git push origin :old", "git push origin new:old"),
        ("git push origin main", "git push origin HEAD:refs/heads/main", "git push origin main:x"),
        ("git push origin main", "git push origin a/b:main", "git push me@host:origin main"),
        ("git push git@host:a *", "git push -u git@host:a x", "git push -u git@other:a x"),
        ("acmectl -delete *", "acmectl x -delete", "acmectl -d -e -l -t"),
        ("acmectl -abcd *", "acmectl -d -c -b -a", "acmectl -abc"),
        ("acmectl -a*z *", "acmectl x -abz", "acmectl -za"),
        ("find -ls *", "find . -ls", "find . -sl"),
        ("acmectl --force *", "acmectl x --fo", "acmectl x --f"),
        ("acmectl --force-all *", "acmectl x --force-a", "acmectl x --force"),
        ("acmectl --env=prod *", "acmectl x --env prod", "acmectl x --env=dev prod"),
        ("acmectl --env prod *", "acmectl --env=prod x", "acmectl --env=dev x"),
        ("acmectl drop *", "acmectl -v db -- drop", "acmectl --in=db x drop"),
        ("acmectl -f *", "acmectl x -f", "acmectl x '-f y'"),
        ("acmectl", "./acmectl", "acmectl -v"),
        ("rm -rf build", "rm -rfv src build", "rm -rf src"),
        ("rm -r ./*", "rm -rv ./src", "rm -rv src"),
        ("rm /", "rm -v /", "rm -v ''"),
        ("acme* drop *", "acmectl drop x", "acmectl list"),
        ("/usr/bin/acmectl *", "acmectl x", "other x"),
        ("/usr/bin/* *", "/usr/bin/other", "other"),
        ("tools/acmectl *", "cd src; ../tools/acmectl", "acmectl"),
        ("acmectl $TOKEN", "acmectl $TOKEN", "acmectl token"),
        ("*secret*", "echo secret", "echo x"),
        (r"acmectl \*", "acmectl '*'", "acmectl x"),
        (r"acmectl a\ b", "acmectl 'a b'", "acmectl a"),
        ("acmectl 'a;b' *", "acmectl a\\;b", "acmectl a"),
        ("acmectl a=b", "acmectl a=b", "a=b acmectl"),
        ("acmectl 2> log", "acmectl 2>log", "acmectl 2 > other"),
        ("acmectl>log", "acmectl > log", "ls > log"),
        ("acmectl >| log", "acmectl > log", "acmectl | log"),
        ("* > /dev/tcp/*", "ls > /dev/tcp/host/1", "ls > out"),
        ("a || b", "a || b", "a && b"),
        ("a; b", "a\nb", "a && b"),
        ("a && b", "sh -c 'a && b'", "a\nb"),
        ("a && b", "a && b", "b && a"),
        ("a & b", "a & b", "a | b"),
    ];
    tell_apart(denying_command, ["deny", "allow"], &cases);
}

#[test]
fn an_unknown_word_asks_only_where_it_might_match() {
    let cases = [
        ("acmectl drop", "acmectl dr\"$X\"", "acmectl li\"$X\""),
        ("acmectl drop", "acmectl $X drop", "acmectl \"a$X\" drop"),
        ("acmectl drop *", "acmectl -v \"d$X\"", "acmectl -n \"d$X\" list all"),
        ("acmectl drop", "acmectl \"d$X\"", "acmectl \"$X\" drop"),
        ("acmectl drop", "acmectl d$X", "acmectl a$X x drop"),
        ("rm build", "rm -v \"b$X\" src", "rm -v \"s$X\" src"),
        ("acmectl drop all", "acmectl d$X", "acmectl \"d$X\""),
        ("acmectl prod-*-db", "acmectl \"prod-a${X}b\"", "acmectl \"dev$X-db\""),
        ("acmectl prod-*-db", "acmectl \"pr${X}b\"", "acmectl \"pr${X}c\""),
        ("acmectl -f *", "acmectl x$X", "acmectl \"x$X\""),
        ("acmectl -f *", "acmectl \"-a$X\"", "acmectl -- \"$X\""),
        ("cat /etc/*", "cat \"$F\"", "ls | xargs cat"),
    ];
    tell_apart(denying_command, ["ask deny-rule", "allow"], &cases);
}

#[test]
fn commands_that_cannot_be_followed_might_match_any_rule_about_commands_files_or_hosts() {
    for rule in ["Bash(go *)", "Read(.env)", "Edit", "WebFetch(domain:example.com)"] {
        Bench::denying(&[rule]).expect("ask deny-rule", &["eval \"$NEXT\""]);
    }
    Bench::denying(&["WebSearch", "Agent(Plan)"]).expect("allow", &["eval \"$NEXT\""]);
}

#[test]
fn a_reason_names_the_script_and_stays_short() {
    let bench = Bench::denying(&["Bash(go *)"]).file("a.sh", "go build");
    assert!(bench.decide("sh a.sh").reason.starts_with("`go build` in `a.sh` matches"));
    let reason = bench.decide(&format!("go {}", "a".repeat(200))).reason;
    assert!(reason.starts_with(&format!("`go {}…` matches", "a".repeat(117))), "{reason}");
}

#[test]
fn a_reason_says_what_the_command_does_that_the_rule_is_about() {
    for (rule, call, start) in [
        ("Read(.env)", "cat .env", "`cat .env` reads `.env`, which matches"),
        ("WebFetch(domain:a.test)", "curl a.test", "`curl a.test` reaches a.test, which matches"),
        ("Read(.env)", "$NEXT", "`$NEXT` cannot be followed ("),
        ("PowerShell", r#"PowerShell {"command":"dir"}"#, "The command matches"),
    ] {
        let reason = Bench::denying(&[rule]).decide(call).reason;
        assert!(reason.starts_with(start), "{reason}");
    }
}

#[test]
fn a_command_is_found_in_the_programs_that_are_given_it() {
    Bench::denying(&["Bash(git push *)"])
        .file("ship.ps1", "# Ships.\nif ($ok) { $out = git push }")
        .expect(
            "deny",
            &[
                "ls | entr -r git push",
                "ls | entr -s 'make && git push'",
                "cpulimit -l 50 git push",
                "chpst -u test git push",
                "bwrap --bind / / /usr/bin/git push",
                "watchmedo shell-command --command='git push' .",
                "perf trace -e open git push",
                "gdb -q --args git push",
                "gdb -batch -ex 'shell git push'",
                "lldb -- git push",
                "vim '+!git push'",
                "cmake -E env A=1 git push",
                "hub push",
                "pwsh -NoProfile -ep Bypass -c 'cd src; & git.exe push'",
                "pwsh -File ship.ps1",
                "echo 'git push' | pwsh",
            ],
        )
        .expect("ask", &["pwsh -enc ZwBpAHQA", "pwsh -c 'iex $code'"])
        .expect(
            "allow",
            &[
                "ls | entr echo git push",
                "vim 'git push.md'",
                "gdb app core",
                "pwsh -c 'Write-Host \"done; git push\" # git push'",
                "pwsh -c 'ls | where { $_.Length -gt 1 }'",
            ],
        );
}

#[test]
fn a_command_is_found_in_the_python_tasks_that_run() {
    let sessions = "import nox\n@nox.session(name='ship')\ndef a(s):\n    s.run('git', 'push')\n\
        @nox.session\ndef unit_tests(s):\n    s.run('pytest', *s.posargs)\n";
    let tasks = "from invoke import task\n@task\ndef ship(c):\n    c.run('git push')\n\
        @task(pre=[ship])\ndef all(c):\n    pass\n@task\ndef test(c):\n    c.run('pytest')\n";
    let bench = || Bench::denying(&["Bash(git push *)"]);
    bench()
        .file("noxfile.py", sessions)
        .file("tasks.py", tasks)
        .expect("deny", &["nox", "nox -s ship-3.12", "nox -k s", "invoke ship", "inv all"])
        .expect("allow", &["nox -s unit-tests -- ship", "nox -l", "invoke test", "invoke"]);
    bench()
        .file("noxfile.py", &format!("{sessions}nox.options.sessions = ['unit_tests']\n"))
        .expect("allow", &["nox"]);
    bench()
        .file("noxfile.py", &format!("{sessions}    s.notify('ship')\n"))
        .expect("deny", &["nox -s unit_tests"]);
}

#[test]
fn a_command_rule_tells_near_misses_apart() {
    let cases = [
        ("bin/deploy *", "./bin/deploy x", "deploy x"),
        ("/opt/deploy *", "/opt/deploy x", "deploy x"),
        ("git add --force *", "git add -f x", "git add +x"),
        ("_X=1 mytool *", "_X=1 mytool a", "mytool a"),
    ];
    tell_apart(denying_command, ["deny", "allow"], &cases);
}

#[test]
fn a_script_in_an_unknown_folder_might_be_the_one_that_a_rule_names() {
    let reason = denying_command("./deploy.sh *").decide("cd /tmp && \"$D/x/deploy.sh\"").reason;
    assert!(reason.contains("deploy.sh\"` might match"), "{reason}");
}

#[test]
fn a_reason_goes_on_after_a_long_credential() {
    let reason =
        denying_command("mytool *").decide(&format!("mytool ghp_{} end", "a1".repeat(100))).reason;
    assert!(reason.contains(" end` matches"), "{reason}");
}
