//! Package scripts, Makefiles and justfiles.

use darf_effects::{Call, MemoryFacts};

use crate::{check, effects};

const MAKEFILE: &str = r"
OUT ?= build
FILES := $(addprefix $(OUT)/,a b)
include more.mk
ifeq ($(OUT),build)
  KIND = plain
else
  KIND = odd
endif
define wipe
	rm $(1).log
endef

all: first second ; @rm $(KIND)
first:
	-$(Q)$(RM) $(FILES)
second: first
	cd sub && \
	  rm $@
logs:
	$(call wipe,app)
%.o: %.c
	rm $< $*.tmp
special: OUT = other
special:
	rm $(OUT)
nested:
	$(MAKE) -C sub
again:
	$(MAKE) again
listed:
	rm $(patsubst %.c,%.o,$(wildcard src/*.c))
guarded:
ifdef FORCE
	rm forced
endif
unset:

	rm -r $(TARGET)/
";

#[test]
fn make_follows_goals_through_variables_and_prerequisites() {
    let facts = MemoryFacts::default()
        .with_file("Makefile", MAKEFILE)
        .with_file("more.mk", ".PHONY: all\n")
        .with_file("sub/Makefile", "x:\n\trm inner\n");
    check(
        &facts,
        &[
            (
                "make",
                "run; remove build/a; remove build/b; list sub; remove sub/second; remove plain",
            ),
            ("make -j 4 first OUT=dist", "run; remove dist/a; remove dist/b"),
            ("make guarded", "run"),
            ("make guarded FORCE=1", "run; remove forced"),
            ("make logs", "run; remove app.log"),
            ("make x.o", "run; remove x.c; remove x.tmp"),
            ("make special", "run; remove other"),
            ("make nested", "run; run; remove sub/inner"),
            ("make -C sub", "run; remove sub/inner"),
            ("make again", "run; run"),
            ("make listed", "run; remove src/*.o"),
            ("make unset", "run; remove-tree …/"),
            ("make -n first", "run"),
            ("make missing", "run"),
            ("make $GOAL", "run; unknown"),
            ("make --version", ""),
        ],
    );
}

#[test]
fn a_recipe_is_found_however_it_is_reached() {
    let makefile = "include mk/*.mk $(wildcard more/*.mk)\nexport define wipe\nrm d\nendef\n\
        ./c:\n\trm c\nd:\n\t$(wipe)\n5:\n\trm five\n.c.o:\n\trm $<\n";
    let facts = MemoryFacts::default()
        .with_file("Makefile", makefile)
        .with_file("mk/a.mk", "a:\n\trm a\n")
        .with_file("more/b.mk", "b:\n\trm b\n")
        .with_file("sub/Makefile", "x:\n\trm x\n");
    check(
        &facts,
        &[
            (
                "make ./a b c d 5 e.o",
                "run; remove a; remove b; remove c; remove d; remove five; remove e.c",
            ),
            ("make --dir=sub", "run; remove sub/x"),
            ("make a SHELL='/usr/bin/env bash -o pipefail'", "run; remove a"),
            ("make a SHELL=acmectl", "run; unknown; remove a"),
            ("MAKEFILES=other make a", "run; unknown; remove a"),
        ],
    );
}

#[test]
fn a_makefile_that_explodes_is_unknown() {
    let doubling: String = (0..60).map(|n| format!("V{} = $(V{n})$(V{n})\n", n + 1)).collect();
    let texts = [
        format!("V0 = x\n{doubling}all:\n\t: $(V60)\n"),
        "A = $(A)\nall:\n\t: $(A)\n".to_owned(),
        "include Makefile\n".to_owned(),
        format!("all:\n\t: {}\n", "$(".repeat(100_000)),
    ];
    for text in texts {
        let facts = MemoryFacts::default().with_file("Makefile", &text);
        assert_eq!(effects(&facts, &Call::bash("make")), "run; unknown");
    }
}

const JUSTFILE: &str = r#"
set dotenv-load
out := "build" / "x"
alias c := clean

# The first recipe is the default.
all: clean (drop "old")

[private]
clean:
    @rm {{out}}

drop name="db" *rest:
    rm {{name}}.txt {{rest}}

script:
    #!/usr/bin/env python3
    import os
    os.remove("made")
"#;

#[test]
fn just_follows_recipes_with_their_parameters() {
    check(
        &MemoryFacts::default().with_file("justfile", JUSTFILE),
        &[
            ("just", "run; remove build/x; remove old.txt"),
            ("just out=dist c", "run; remove dist"),
            ("just --list-heading -l drop", "run; remove db.txt"),
            ("just --shell /tmp/x drop", "run; unknown; remove db.txt"),
            ("just drop", "run; remove db.txt"),
            ("just drop a b c", "run; remove a.txt; remove b; remove c"),
            ("just script", "run; remove made"),
            ("just --dry-run clean", "run"),
            ("just --list", ""),
        ],
    );
}

#[test]
fn a_manifest_cannot_hide_a_script() {
    let cases = [
        (r#"{"tasks": {"test": "true"}, "scripts": {"test": "rm a"}}"#, "run; remove a"),
        (r#"{"scripts": {"test": "@x; rm a"}}"#, "run; unknown; remove a"),
        (r#"{"x": "\ud800", "scripts": {"test": "rm a"}}"#, "run; unknown"),
    ];
    for (manifest, expected) in cases {
        let facts = MemoryFacts::default().with_file("package.json", manifest);
        check(&facts, &[("npm test", expected)]);
    }
}

#[test]
fn package_scripts_run_with_their_hooks_and_arguments() {
    let manifest = r#"{"workspaces": ["packages/*"], "scripts": {"prewipe": "rm before",
        "wipe": "rm", "loop": "npm run loop", "postinstall": "rm installed"}}"#;
    let facts = MemoryFacts::default()
        .with_file("package.json", manifest)
        .with_file("packages/a/package.json", r#"{"name": "@x/a", "scripts": {"wipe": "rm a"}}"#)
        .with_file("packages/b/package.json", r#"{"name": "@x/b", "scripts": {"wipe": "rm b"}}"#)
        .with_file("deno.jsonc", "{ // tasks\n \"tasks\": {\"wipe\": \"rm deno\",},}");
    check(
        &facts,
        &[
            ("npm run wipe -- x", "run; remove before; remove x"),
            ("npm run loop", "run; run"),
            ("npm run missing", "run"),
            ("npm ci", "install; remove installed"),
            ("npm ci --ignore-scripts", "install"),
            ("npm run wipe -w @x/a", "run; remove packages/a/a"),
            ("pnpm -r run wipe", "run; remove packages/a/a; remove packages/b/b"),
            ("run-s 'prew*' missing", "run; remove before"),
            ("turbo run wipe --filter @x/b", "run; remove packages/b/b"),
            ("concurrently npm:prewipe 'rm x'", "run; remove before; remove x"),
            ("deno task wipe", "run; remove deno"),
        ],
    );
}

#[test]
fn a_double_star_finds_workspace_members_at_any_depth() {
    let wiping = |name| format!(r#"{{"scripts": {{"wipe": "rm {name}"}}}}"#);
    let facts = MemoryFacts::default()
        .with_file("package.json", r#"{"workspaces": ["libs/**"]}"#)
        .with_file("libs/a/package.json", &wiping("a"))
        .with_file("libs/group/deep/b/package.json", &wiping("b"))
        .with_file("libs/node_modules/c/package.json", &wiping("c"));
    let expected = "run; remove libs/a/a; remove libs/group/deep/b/b";
    check(&facts, &[("npm run wipe --workspaces", expected)]);
}

#[test]
fn tasks_that_cannot_all_be_followed_are_unknown() {
    let is_unknown = |file, text: &str, command| {
        let facts = MemoryFacts::default().with_file(file, text);
        effects(&facts, &Call::bash(command)).contains("unknown")
    };
    let chain = |length: usize| -> String {
        (0..length).map(|n| format!("  t{n}:\n    deps: [t{}]\n", n + 1)).collect()
    };
    let chains =
        [198, 199].map(|length| format!("tasks:\n  test:\n    deps: [t0]\n{}", chain(length)));
    assert_eq!(chains.map(|text| is_unknown("Taskfile.yml", &text, "task test")), [false, true]);

    let shells = [r#"["/bin/bash", "-euo", "pipefail", "-c"]"#, r#"["python3", "-c"]"#];
    let justfiles = shells.map(|shell| format!("set shell := {shell}\nall:\n  true\n"));
    assert_eq!(justfiles.map(|text| is_unknown("justfile", &text, "just")), [false, true]);
}
