//! Branches, loops, functions and the current folder.

use super::{check_marks, project};

#[test]
fn a_variable_may_have_the_value_of_any_branch() {
    check_marks(
        &project(),
        &[
            ("x=a; if t; then x=b; fi; mark $x", "<b> <a>"),
            ("x=a; t && x=b || x=c; mark $x", "<c> <b>"),
            ("case $1 in a) x=a;; *) x=b;; esac; mark $x", "<a> <b>"),
            ("x=a; t || { x=b; exit; }; mark $x", "<a>"),
            ("x=a; (x=b); x=c & mark $x", "<a>"),
            ("x=a; echo b | read x; mark $x", "<b> <a>"),
            ("f() { readonly x=a; local x=b; mark $x; }; f", "<b> <a>"),
            ("exit; mark dead", "<dead>"),
            ("$(t && echo true) mark", "?"),
        ],
    );
}

#[test]
fn loops_are_followed_until_nothing_changes() {
    check_marks(
        &project(),
        &[
            ("for f in a b; do mark $f; done", "<a> <b>"),
            ("for f in a b; do x=$f; break; done; mark $x", "<a>"),
            ("for f in; do mark $f; done", "<*>"),
            ("for i in {1..100}; do mark $i; done", "<*>"),
            ("x=true; while t; do $x a; x=mark; done", "<a>"),
            ("x=a; while t; do x=$x/..; done; mark $x", "<…> <a> <a/..>"),
            ("find src -name '*.py' | while read -r f; do mark \"$f\"; done", "<src/*.py>"),
            (
                "while read a b; do mark $a \"$b\"; done < list.txt",
                "<one,> <two,> <one,words> <two,words>",
            ),
        ],
    );
}

#[test]
fn functions_aliases_and_traps_are_followed() {
    check_marks(
        &project(),
        &[
            ("f() { mark \"$1\"; }; f a; f b", "<a> <b>"),
            ("f() { mark \"$1\"; }", "<…>"),
            ("x=a; f() { local x=b; y=$x; }; f; mark $x $y", "<a,b>"),
            ("f() { x=a; t && return; x=b; }; f; mark $x", "<b> <a>"),
            ("f() { f | f; }; f", "? ?"),
            ("t && eval() { :; }; eval mark", "<>"),
            ("eval() { :; }; builtin eval mark", "<>"),
            ("f() { mark $1; }; export -f f; f a; bash -c 'f b'", "<a> <b>"),
            ("alias m='mark a'\nm b", "<a> <a,b>"),
            ("trap 'mark $x' EXIT; x=a", "<a>"),
            ("t || exit; x=a; trap 'mark $x' EXIT", "<a>"),
            ("hash -p /bin/mark ls", "?"),
        ],
    );
}

#[test]
fn a_cd_that_may_fail_leaves_both_folders_possible() {
    check_marks(
        &project().with_link("deep", "src/lib"),
        &[
            ("cd src; mark $PWD", "<@/src>"),
            ("cd gone; mark $PWD", "<@/gone> <@>"),
            ("cd gone && mark $PWD", "<@/gone>"),
            ("cd gone || mark $PWD", "<@>"),
            ("cd gone || exit; mark $PWD", "<@/gone>"),
            ("! cd gone && mark $PWD", "<@>"),
            ("if cd gone; then mark $PWD; fi", "<@/gone>"),
            ("sh -c 'set -e; cd gone; mark $PWD'", "<@/gone>"),
            ("mkdir new; cd new; mark $PWD", "<@/new>"),
            ("t && mkdir new; cd new; mark $PWD", "<@/new> <@>"),
            ("rm -r src; cd src; mark $PWD", "<@/src> <@>"),
            ("cd src < gone; mark $PWD", "<@/src> <@>"),
            ("(cd src); mark $PWD", "<@>"),
            ("cd src; cd -; mark $PWD", "<@>"),
            ("pushd src; pushd lib; popd; mark $PWD", "<@/src>"),
            ("cd deep/..; mark $PWD", "<@>"),
            ("cd; mark $PWD", "<~>"),
        ],
    );
}
