//! What zsh does with the agent's command beyond what bash does.

use super::{check_marks, project};
use crate::check;

#[test]
fn what_only_zsh_runs_is_unknown() {
    let sources = [
        "echo *(e:mark:)",
        "echo *(e.mark.)",
        "echo *(eXmarkX)",
        "echo *(e:'a|b':)",
        "echo a+(+mark)",
        "x=e:mark:; echo *($x)",
        "x=; echo ${x:-/(e:mark:)}",
        "x=; y=${x:-=(mark)}",
        "set -o GLOB_SUBST",
        "unsetopt noglobsubst",
        "x=a/mark; $x:t",
        "x=m; $x[1]ark",
        "x=mark; \"$=x\"",
        "{mark}",
        "rm =git",
        "f() { break; }; for i in 1; do f; done",
        "fc -lW a",
        "repeat 1 eval mark",
        "nocorrect x=1 mark",
        "1=mark",
        "print -v x mark",
        "set -A x mark",
        "typeset -L4 x",
        "autoload f",
        "functions[f]=mark",
        "path=(d $path)",
        "NULLCMD=mark",
        "echo mark > /dev/null | sh",
        "x=a; echo ${x/a/=(mark)}",
        "<<< mark | sh",
    ];
    check_marks(&project(), &sources.map(|source| (source, "?")));
}

#[test]
fn zsh_s_own_ways_into_code_are_followed() {
    check_marks(
        &project().with_file("hook", "#!/bin/zsh\nchpwd() { mark; }"),
        &[
            ("./hook", "<>"),
            ("echo mark | sh <<< true", "? ?"),
            ("sh <<< mark <<< true", "? ?"),
            ("command cd src; mark $PWD", "<@/src> <@>"),
            ("x='a[$(mark)]'; printf %d $x", "<>"),
            ("x='a[$(mark)]'; echo $a[x]", "<>"),
        ],
    );
    check(&project(), &[("rm -r $PWD:h", "remove-tree …:h"), ("rm ~HOME/a", "remove …/a")]);
}

#[test]
fn everyday_syntax_and_bash_itself_are_not_doubted() {
    check_marks(
        &project(),
        &[
            ("echo !(node_modules) @(test|spec) ${x##*([[:space:]])}", ""),
            ("x=a; mark $x:latest $x:/b ${x}:h $x:8080", "<a:latest,a:/b,a:h,a:8080>"),
            ("bash -c 'x=a; path=(b); mark $x:h'", "<a:h>"),
            ("echo mark 2> /dev/null | sh", "<>"),
        ],
    );
}
