//! The parser finds every command, and refuses what it cannot be sure of.

use darf_effects::Span;

use super::{analysis, check_marks, project};

#[test]
fn every_construct_shows_its_commands() {
    let sources = [
        "if false; then :; elif mark; then :; fi",
        "until mark; do :; done",
        "for i in a; { mark; }",
        "for ((i = 0; i < 1; i++)) do mark; done",
        "select i in a; do mark; done",
        "case a in (a|b) :;& c) mark;;& esac",
        "function f { mark; }",
        "coproc name { mark; }",
        "! time -p mark",
        "!(mark)",
        "((mark) )",
        "echo $((mark) )",
        "echo $[ $(mark) + 1 ]",
        "[[ a =~ (b|$(mark)) && ! ( c < d ) ]]",
        "[[ a == @(b|$(mark)) ]]",
        "a[$(mark)0]=1",
        "local a=(b # )\n $(mark))",
        "echo \"${x+'$(mark)'}\"",
        "echo ${x/$( >/dev/null mark )/b}",
        "cat ${x+<(mark)}",
        "echo `echo \\`mark\\``",
        "true &\\\n& ma\\\nrk",
        "{fd}>/dev/null mark 2>&1",
        "cat <<E\na\nE\\\n\nmark\nE",
        "cat <<-A <<'B'\n\t$(mark)\n\tA\n$(mark)\nB",
        "echo \"$(cat <<'E'\n1) it's\nE\n)\"; mark",
        "echo $(cat <<E\nE); mark",
    ];
    check_marks(&project(), &sources.map(|source| (source, "<>")));
}

#[test]
fn data_is_not_a_command() {
    let sources = [
        "echo '$(mark)' \\`mark\\` \"\\$(mark)\" # $(mark)",
        "cat <<'E'\n$(mark)\nE",
        "cat <<E\nmark \\$(mark)\nE",
        "echo $'\\'; mark'",
        "x=a; echo \"${x#'$(mark)'}\"",
        "message='[fix] `mark`'; echo \"$message\"",
    ];
    check_marks(&project(), &sources.map(|source| (source, "")));
}

#[test]
fn what_does_not_parse_is_refused_and_earlier_commands_still_count() {
    check_marks(
        &project(),
        &[
            ("mark a && echo \"open", "<a> !"),
            ("mark a\nif true; then", "<a> !"),
            ("echo )", "!"),
            ("cat <<E\n${x#${y:-$'$(mark)'}}\nE", "!"),
            ("echo $(($'$(mark)'))", "!"),
            ("echo \"${x?<(mark)}\"", "!"),
            ("mark\\", "<>"),
            ("a=([1 #$(mark)\n]=b)", "!"),
            ("echo \"${x:-\"$\\(mark)\"}\"", "!"),
            ("echo $[${x-]\nmark\n}]", "!"),
            ("echo ${ mark; }", "!"),
            ("echo ${(e)x}", "!"),
            ("echo a >! b", "!"),
            ("((cat <<'E'\nmark\nE\n) )", "!"),
            ("cat <<'E'; ((true\nmark\nE\n) )", "!"),
            ("a=(@(b)); echo '\nmark\n'", "!"),
            ("echo ${x::=a}", "!"),
            ("echo $~1", "!"),
            ("echo \"${x:-'}\"; mark; \"'}\"", "!"),
            ("echo $(cat <<E)\nE", "!"),
            ("echo \u{fffe}", "!"),
            ("sh -c 'mark a; ('", "<a> ?"),
            ("true &> /dev/null mark", "!"),
            ("sh -c '((mark))'", "<>"),
            ("f() { ((mark)); }; f", ""),
            ("sh -c '[[ a || mark ]]'", "?"),
            ("sh <<'E'\necho $'\\'; mark #'\nE", "?"),
        ],
    );
}

#[test]
fn a_command_keeps_its_source_and_its_place() {
    let source = "true; A=1 git  >out commit -m \"a b\" | sh -c ls";
    let analysis = analysis(&project(), source);
    let named = |name| analysis.commands.iter().position(|it| it.program() == Some(name)).unwrap();
    let [git, sh, ls] = ["git", "sh", "ls"].map(|name| &analysis.commands[named(name)]);
    assert_eq!(git.written.as_deref(), Some("git commit -m \"a b\""));
    assert_eq!(git.variables, [("A".to_owned(), "1".into())]);
    assert_eq!((git.span, ls.span), (Span { start: 6, end: 35 }, Span { start: 38, end: 46 }));
    assert_eq!((sh.piped_from, ls.parent), (Some(named("git")), Some(named("sh"))));
}
