//! The file, text and process utilities that are described in Rust.

use darf_effects::{Call, Kind, MemoryFacts, Reading, analyse};

use super::check;

fn project() -> MemoryFacts {
    MemoryFacts::default()
        .with_file("README.md", "old\n")
        .with_file(".env", "KEY=1\n")
        .with_file("src/a.py", "")
        .with_file("docs/guide.md", "")
        .with_file("template/.npmrc", "")
        .with_file("save.sed", "w out\n")
        .with_file("~/data/x", "")
        .with_link("data", "/home/dev/data")
}

fn kinds(command: &str) -> Vec<Kind> {
    let facts = project();
    let analysis = analyse(&Call::bash(command), &facts.scene, &facts);
    analysis.effects.into_iter().map(|effect| effect.kind).collect()
}

/// Asserts where the data that each command prints comes from.
#[track_caller]
fn check_printed(cases: &[(&str, &str)]) {
    for (command, expected) in cases {
        let printed = kinds(command).into_iter().filter(|kind| matches!(kind, Kind::Print(_)));
        let printed: String =
            printed.map(|kind| kind.to_string().replace("/home/dev/app/", "")).collect();
        assert_eq!(printed.trim_start_matches("print").trim(), *expected, "{command}");
    }
}

#[test]
fn find_acts_on_the_paths_that_pass_its_tests() {
    check(
        &project(),
        &[
            ("find src -delete", "list src; remove-tree src"),
            ("find src -type f -delete", "list src; remove src/*"),
            ("find . -name .env -exec cat {} +", "list .; read .env; read */.env"),
            ("find . -name cache -exec rm -r {} \\;", "list .; remove-tree */cache"),
            ("find . -maxdepth 1 -name 'a*' -delete", "list .; remove a*"),
            ("find . \\( -name '*.o' -o -name '*.a' \\) -delete", "list .; remove *.a; remove *.o"),
            ("find . -name '*.o' -o -delete", "list .; remove-tree ."),
            ("find src ! -name '*.py' -delete", "list src; remove src/*"),
            ("find src -type d -empty -delete", "list src; remove src/*/"),
            ("find . -name -delete", "list ."),
            (
                "find src -name src -exec rm -r {} +",
                "list src; remove-tree src; remove-tree src/*/src",
            ),
            ("find .env -exec cat {} +", "list .env; read .env"),
            ("find src -type f -execdir touch x \\;", "list src; make src/*/x"),
            ("find . -fprintf out %p", "list .; write out"),
            ("find . -name a $MORE", "unknown; list ."),
            (
                "fd -e py . src -x mv {} {.}.bak",
                "list src; write src/*.bak; move src/*.py src/*.bak",
            ),
        ],
    );
}

#[test]
fn listed_names_flow_to_the_next_command() {
    check(
        &project(),
        &[
            ("find src -name '*.py' -print0 | xargs -0 rm", "list src; remove src/*.py"),
            ("find src -type f | sort | head -3 | xargs rm", "list src; remove src/*"),
            ("grep -rl old src | xargs sed -i s/old/new/", "read-tree src; edit src/*"),
            ("ls | grep lock | xargs rm", "list .; remove *"),
            ("cat \"$(ls -t src/*.py | head -1)\"", "list src/a.py; read src/*.py"),
            ("sed -n \"$(grep -n x a | head -1 | cut -d: -f1),+5p\" a", "read a; read a"),
            ("rm $(grep -l --label=/x a)", "remove …"),
            ("ls -a | xargs rm", "list .; remove …"),
            ("find src -type f | cut -c 5- | xargs rm", "list src; remove …"),
            ("touch \"$(dirname src/a.py)/$(basename a/b.c .c)\"", "make src/b"),
            ("touch \"$(realpath data)/y\"", "probe data; make ~/data/y"),
            ("touch \"log-$(date +%F)\"", "make log-*"),
            ("touch \"$(date +../%F)\"", "make …"),
            ("d=$(mktemp -d); cp .env \"$d\"", "make /tmp/tmp.*; read .env; write /tmp/tmp.*/.env"),
            ("rm \"$(cat <<EOF\nold\nEOF\n)\"", "remove old"),
        ],
    );
}

#[test]
fn a_sed_script_is_scanned_for_files_and_commands() {
    check(
        &project(),
        &[
            ("sed -n '/w x/,+3p;s/e/w/g;y/ew/we/' a", "read a"),
            ("sed 's/[/]/e/;$!N;/a/I{s|a|b|2}' a", "read a"),
            ("sed '1i w text' a", "read a"),
            ("sed ':a;N;$!ba;w out' a", "read a; write out"),
            ("sed -e p -e 's/a/b/gw out' a", "read a; write out"),
            ("sed -f save.sed a", "read save.sed; read a; write out"),
            ("sed '1r .env' a", "read a; read .env"),
            ("sed '1e rm x' a", "read a; remove x"),
            ("sed -l 'w out' p", "unknown"),
            ("sed \"s/a/$X/w out\"", "evaluate $X; write out"),
            ("sed s/a/b/e a", "read a; unknown"),
            ("sed \"s/a/$X/\" a", "evaluate $X; read a"),
            ("sed -Ei.bak s/a/b/ a", "write a.bak; edit a"),
            ("sed -i .bak s/a/b/ a", "write a.bak; edit a"),
            ("sed -i -e s/a/b/ .env", "edit .env"),
            ("sed s/a/b/ a --in-pl", "edit a"),
        ],
    );
}

#[test]
fn a_substitution_says_what_it_adds_and_removes() {
    let found = kinds("sed -i 's/verify=True/verify=False/' a");
    let Some(Kind::Write { content, .. }) = found.first() else { panic!("{found:?}") };
    assert_eq!(content.removed.as_deref(), Some("verify=True"));
    assert_eq!(content.added.to_string(), "…verify=False\n");
}

#[test]
fn an_awk_program_is_scanned_for_files_and_commands() {
    check(
        &project(),
        &[
            ("awk -F, '$2 > 3 && /a|b/ { print ($1 > 2), $3 / 2, \"|\" }' n=1 a", "read a"),
            ("awk '/system(x)/ { print }; NR > 1' a", "read a"),
            ("awk '{ print $1 >> \"log\" }'", "append log"),
            ("awk '{ print > $1 }'", "write …"),
            ("awk '{ print 1,\n 2 > \"out\" }'", "write out"),
            ("awk 'BEGIN { system(\"rm x\") }'", "remove x"),
            ("awk '{ system(\"rm \" $1) }'", "unknown"),
            ("awk '{ print | \"sort -o x\" }'", "write x"),
            ("awk 'BEGIN { \"rm x\" | getline }'", "remove x"),
            ("awk 'BEGIN { while ((getline l < \".env\") > 0) print l }'", "read .env"),
            ("awk '{ if (1) /\"/; system(\"rm x\") } # \"'", "remove x"),
            ("awk 'BEGIN { ARGV[1] = \".env\" } 1' a", "read a; unknown"),
            ("awk '/[]/ \"]/; { system(\"rm x\") } # \"'", "remove x"),
            ("gawk -i inplace 1 a", "edit a"),
        ],
    );
}

#[test]
fn a_search_reads_a_tree_only_when_it_descends() {
    check(
        &project(),
        &[
            ("grep -A 2 old README.md", "read README.md"),
            ("grep -r old README.md", "read README.md"),
            ("grep --recur old", "read-tree ."),
            ("grep -d recurse old src", "read-tree src"),
            ("rg old", "read-tree ."),
            ("echo old | rg old", ""),
            ("rg --files src", "list src"),
        ],
    );
}

#[test]
fn a_search_says_which_files_it_passes_over() {
    for (command, expected) in [
        ("grep -r --include='*.py' --exclude-dir=build a", r#"["*.py"] ["build/"] false"#),
        ("grep -r --exclude=.env --include='*' a", "[] [] false"),
        ("grep -r --exclude=docs --exclude=.env a", r#"[] [".env"] false"#),
        ("rg a", "[] [] true"),
        ("rg -uu a", "[] [] false"),
        ("rg -g '*.{ts,js}' -g '!dist' a", r#"["*.ts", "*.js"] ["dist"] false"#),
        ("tar cf a.tar --exclude=.env . --exclude=src", r#"[] [".env"] false"#),
    ] {
        let found = kinds(command);
        let Some(Kind::Read { how: Reading::Tree { only, except, skips_hidden, .. }, .. }) =
            found.first()
        else {
            panic!("{command}: {found:?}")
        };
        assert_eq!(format!("{only:?} {except:?} {skips_hidden}"), expected, "{command}");
    }
}

#[test]
fn what_is_printed_keeps_its_origins() {
    check_printed(&[
        ("grep KEY .env", ".env"),
        ("grep -c KEY .env", ""),
        ("grep -q KEY .env", ""),
        ("sha256sum .env", ""),
        ("cp .env /dev/stdout", ".env"),
        ("base64 -d a", "a decoded"),
        ("printenv TOKEN", "$TOKEN"),
        ("ps auxe", "environment"),
        ("jq -n env", "environment"),
        ("jq -n '\"a \\(env) b\"'", "environment"),
        ("jq -n '.[env:]'", "environment"),
        ("jq '{a, env} | .a == \"env var\"' a", "a"),
        ("jq -n '$ENV.TOKEN'", "$TOKEN"),
        ("jq '.env | {env: .a}' a", "a"),
        ("awk 'BEGIN { print ENVIRON[\"TOKEN\"] }'", "$TOKEN"),
    ]);
}

#[test]
fn a_copy_lands_inside_a_folder() {
    check(
        &project(),
        &[
            ("cp README.md docs", "read README.md; write docs/README.md"),
            ("cp --target=/tmp a", "read a; write /tmp/a"),
            ("cp -rT src docs", "read-tree src; write docs/a.py"),
            ("cp -r src new", "read-tree src; fill new"),
            ("cp -R template/ .", "read-tree template; write template/.npmrc; write .npmrc"),
            ("cp -a template/. .", "read-tree template; write .npmrc"),
            ("mkdir new && cp .env new", "make new; read .env; write new/.env"),
            ("touch new && cp .env new", "make new; read .env; write new"),
            ("mv docs src", "fill src/docs; move docs src/docs"),
            ("ln -s /etc/hosts", "link hosts"),
            ("ln -sfn x data", "link data"),
            ("ln .env b", "read .env; link b"),
            ("install -d a b", "make a; make b"),
        ],
    );
}

#[test]
fn a_removal_names_what_is_really_removed() {
    check(
        &project(),
        &[
            ("rm -rf data", "remove-tree data"),
            ("rm -rf data/", "remove-tree ~/data"),
            ("rm a --rec", "remove-tree a"),
            ("rm -- -r", "remove -r"),
            ("rm -rf ''", ""),
        ],
    );
}

#[test]
fn archives_read_their_members_and_fill_their_target() {
    check(
        &project(),
        &[
            ("tar cf - .env", "read .env"),
            ("tar -cf a.tar src -C /etc ssh", "read-tree src; read-tree /etc/ssh; write a.tar"),
            ("tar cf a.tar --remove-files src", "read-tree src; remove-tree src; write a.tar"),
            ("tar tzf a.tgz", "read a.tgz"),
            ("tar xfC a.tar out", "read a.tar; fill out"),
            ("tar xPf a.tar", "read a.tar; fill …; fill ."),
            ("tar tf a.tar --checkpoint-action=exec=id", "unknown; read a.tar"),
            ("tar -I 'zstd -19' -tf a.tar", "read a.tar"),
            ("tar -I ./x -tf a.tar", "unknown; read a.tar"),
            ("gunzip -k a.tgz", "read a.tgz; write a.tar"),
        ],
    );
}

#[test]
fn signals_and_terminals_are_operations() {
    check(
        &project(),
        &[
            ("kill -s TERM 1 2", "stop process 1 2"),
            ("kill -9 -1", "stop all process -1"),
            ("kill -l", ""),
            ("pkill --help", ""),
            ("pkill -9 -u dev", "stop all process"),
            ("tmux new -ds dev 'rm x' \\; ls", "launch terminal dev; remove x; inspect terminal"),
            ("tmux display -p '#(id)'", "unknown; inspect terminal"),
            ("tmux kill-server", "stop all terminal"),
            ("screen -S dev -X stuff 'rm x\\n'", "drive terminal dev; remove x"),
        ],
    );
}

#[test]
fn a_long_script_for_many_files_is_past_the_limit() {
    let command = format!("sed -i s/{}/b/ {}", "a".repeat(200_000), "f ".repeat(1_000));
    check(&project(), &[(&command, "unknown")]);
}
