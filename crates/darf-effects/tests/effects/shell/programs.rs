//! Scripts, shells and wrappers.

use darf_effects::{MemoryFacts, Via};

use super::{analysis, check_marks, project};
use crate::check;

fn scripts() -> MemoryFacts {
    project()
        .with_file(
            "bin/run",
            "#!/usr/bin/env bash\ncd \"$(dirname \"$0\")/..\"\n. bin/lib\nf \"$@\"",
        )
        .with_file("bin/lib", "f() { mark $PWD $1; }\nunused() { mark unused; }")
        .with_file("again.sh", "mark $1; \"$0\" b")
        .with_file("fake/ls", "mark fake")
        .with_file("tool", "\0")
        .with_link("g", "/usr/bin/rm")
}

#[test]
fn scripts_are_followed() {
    check_marks(
        &scripts(),
        &[
            ("bin/run a", "<@,a>"),
            ("cd src && bash -eo pipefail ../bin/run a", "<@,a>"),
            ("bash -n bin/run", ""),
            ("./again.sh a", "<a> <b>"),
            ("./tool; ./missing.sh", ""),
            ("acmectl generate; ./missing.sh", "?"),
            ("\"$DIR/run.sh\"", "?"),
            ("PATH=fake:$PATH ls", "<fake>"),
            ("PATH=$PWD/fake; ls", "<fake>"),
            ("echo mark > ~/.local/bin/ls; ls", "<>"),
            ("PATH=fake:$PATH . ls", "<fake>"),
            ("PATH=fake:$PATH /bin/sh ls", "<fake>"),
            ("bash -O dotglob -c 'mark .*v *v'", "<.env,.env>"),
            ("bash -c 'BASH_ARGV0=mark; $0'", "<>"),
            ("SHELL=mark flock lock -c a", "<-c,a>"),
            ("ksh 'mark a'", "<a>"),
            ("zsh --emulate sh -c mark", "?"),
            ("zsh -onounset -c mark", "?"),
            ("fish --command=mark", "?"),
            ("BASH_ENV=fake/ls bash -c true", "<fake> ?"),
            ("ENV=fake/ls sh -i", "<fake> ?"),
            ("ENV=fake/ls sh -c true", ""),
            ("echo mark > ~/.zshenv; zsh -c true", "?"),
            ("env 'PS4=$(mark)' bash -xc true", "<>"),
            ("echo '#!/usr/bin/env -S mark a' > s; ./s b", "<a,./s,b>"),
            ("exec -a other mark", "<> ?"),
        ],
    );
}

#[test]
fn a_program_is_known_by_its_usual_name() {
    check(
        &scripts(),
        &[
            ("/bin/rm a", "remove a"),
            ("RM a", "remove a"),
            ("$(which rm) a; \"$(command -v rm)\" b", "remove a; remove b"),
            ("./g a", "remove a"),
            ("node_modules/.bin/acmectl", "execute node_modules/.bin/acmectl"),
            (".venv/bin/rm a", "execute .venv/bin/rm; remove a"),
            ("git-stash", "git stash"),
            ("PATH=$X:$Y rm a", "unknown; remove a"),
            ("PATH=$PATH:$X rm a", "remove a"),
        ],
    );
}

#[test]
fn set_up_idioms_hide_no_commands() {
    check_marks(
        &project(),
        &[
            ("eval \"$(ssh-agent -s)\"", ""),
            ("eval \"$(pyenv init -)\"", ""),
            ("python3 -m venv .venv && source .venv/bin/activate", ""),
            ("source ~/.nvm/nvm.sh; set -a; . .env", ""),
            ("export $(grep -v '^#' .env | xargs)", ""),
            ("eval \"$(ssh-agent; cat list.txt)\"", "? ?"),
            ("echo mark > .venv/bin/activate; . .venv/bin/activate", "<>"),
        ],
    );
}

#[test]
fn wrappers_are_looked_through() {
    let sources = [
        "timeout -s KILL 5 nice -n 5 nohup stdbuf -oL mark a",
        "/usr/bin/time -v command mark a",
        "exec -c mark a",
        "repeat 2 mark a",
        "env -i -u X A=1 mark a",
        "env - mark a",
        "env -S 'mark a'",
        "sudo -u root -E A=1 mark a",
        "su root -c 'mark a'",
        "flock -n lock -c 'mark a'",
        "flock lock mark a",
        "taskset -c 0 ionice -c3 setsid -f mark a",
        "watch -n1 'mark a'",
        "script -qc 'mark a' /dev/null",
        "script -q /dev/null mark a",
        "busybox sh -lc 'mark $1' name a",
        "strace -f -o log mark a",
        "chroot / unshare -r mark a",
        "rtk proxy mark a",
        "fish -c 'mark a'",
        "sudo -i sh -c 'mark a'",
        "strace -o '|mark a' true",
    ];
    check_marks(&project(), &sources.map(|source| (source, "<a>")));
    check_marks(
        &project(),
        &[
            ("sudo --odd value mark", "?"),
            ("fish -c 'true; and mark'", "?"),
            ("command -v mark", ""),
        ],
    );
    check(&project(), &[("sudo true", "enter system"), ("env -C src rm a", "remove src/a")]);
}

#[test]
fn only_wrappers_that_change_nothing_are_transparent() {
    let cases = [
        ("timeout 5 ls", Via::Transparent),
        ("command ls", Via::Transparent),
        ("xargs ls", Via::Transparent),
        ("xargs -n1 ls", Via::Wrapped),
        ("env ls", Via::Wrapped),
        ("f() { ls; }; f", Via::Function),
    ];
    for (command, via) in cases {
        assert_eq!(analysis(&project(), command).commands.pop().unwrap().via, via, "{command}");
    }
}

#[test]
fn xargs_and_parallel_build_commands_from_their_input() {
    check_marks(
        &project(),
        &[
            ("echo a \"'b c'\" | xargs mark", "<a,b c>"),
            ("echo a b | xargs -n1 mark", "<a> <b>"),
            ("xargs -I% mark x% < list.txt", "<xone> <xtwo words>"),
            ("find src -type f -print0 | xargs -0 mark", "<src/*>"),
            ("acmectl | xargs mark", "<…>"),
            ("echo mark | xargs env", "<>"),
            ("acmectl | xargs sh -c", "?"),
            ("parallel -j2 mark x{} ::: a 'b;c'", "<xa> <xb;c>"),
            ("parallel ::: 'mark a'", "<a>"),
        ],
    );
}
