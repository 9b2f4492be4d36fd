//! Generates scripts around a harmless marker program and runs them in real bash. Whenever bash
//! runs the marker, darf must report it or report unknown commands.
//!
//! `DARF_SEED` and `DARF_SCRIPTS` choose other or more scripts.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use darf_effects::MemoryFacts;

use super::marks;

/// Ways to spell a run of the marker, and ways to wrap code, in which `§` stands for the code and
/// `¶` for the code in single quotes.
const SPELLINGS: &str = include_str!("spellings.txt");
const WRAPPINGS: &str = include_str!("wrappings.txt");

/// Pieces of syntax to insert, and to put around code, separated by spaces.
const TOKENS: &str = r#"\⏎ \⏎ ⏎ ␣ \ \\ "" '' " ' ` $ # ( ) { } [ ] ; = $' ${ <<E⏎ ⏎E⏎"#;
const PAIRS: &str = r#""§" '§' $'§' $"§" ${n:-§} ${v:+§} ${v#§} ${v/a/§} ${v:§} ${v[§]} ${n?§} $((§)) $[§] {a,§} `echo␣§` $(echo␣§) <<E⏎§⏎E⏎ <<'E'⏎§⏎E⏎ <<<§ ;a=(§) ;a[§]=1 ;declare␣a=§ ;[[␣a␣=~␣§␣]] ;[[␣a␣==␣@(§)␣]] ;((§))"#;

fn pick(random: &mut fastrand::Rng, lines: &str) -> String {
    random.choice(lines.lines().collect::<Vec<_>>()).unwrap().replace('⏎', "\n")
}

fn script(random: &mut fastrand::Rng) -> String {
    if random.bool() {
        return jumble(random);
    }
    let mut code = pick(random, SPELLINGS);
    for level in 0..random.usize(..4) {
        let quoted = format!("'{}'", code.replace('\'', "'\\''"));
        let wrapping = pick(random, WRAPPINGS).replace('№', &level.to_string());
        code = wrapping.replace('§', &code).replace('¶', &quoted);
    }
    while random.u8(..3) == 0 {
        let at = code.floor_char_boundary(random.usize(..=code.len()));
        code.insert_str(at, &token(random));
    }
    code
}

fn token(random: &mut fastrand::Rng) -> String {
    pick(random, &TOKENS.replace(' ', "\n")).replace('␣', " ")
}

/// The marker in one spelling of a substitution, amid syntax that need not make sense.
fn jumble(random: &mut fastrand::Rng) -> String {
    let mut code = pick(random, "$(mark)\n`mark`\n(mark)\n<(mark)\n;mark;\n⏎mark⏎");
    for _ in 0..random.usize(1..5) {
        let pair = pick(random, &PAIRS.replace(' ', "\n")).replace('␣', " ");
        let (before, after) = (token(random), token(random));
        code = match random.u8(..5) {
            0 => before + &code,
            1 => code + &after,
            _ => pair.replace('§', &code),
        };
    }
    format!("v=a; echo {code}")
}

fn bash_runs_marker(script: &str) -> bool {
    let folder = tempfile::tempdir().unwrap();
    let (tools, work) = (folder.path().join("bin"), folder.path().join("work"));
    [&tools, &work].into_iter().for_each(|path| std::fs::create_dir(path).unwrap());
    std::fs::write(tools.join("mark"), "#!/bin/sh\n: > \"${0%/*}/ran\"\n").unwrap();
    std::fs::set_permissions(tools.join("mark"), PermissionsExt::from_mode(0o755)).unwrap();
    let bash = Command::new("bash")
        .args(["-c", script])
        .env_clear()
        .env("PATH", format!("{}:/usr/bin:/bin", tools.display()))
        .env("HOME", &work)
        .current_dir(&work)
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .process_group(0)
        .spawn()
        .unwrap();
    // A script may loop, or wait for itself.
    let (group, (ended, end)) = (bash.id(), mpsc::channel());
    std::thread::spawn(move || ended.send(bash.wait_with_output()));
    if end.recv_timeout(Duration::from_secs(5)).is_err() {
        Command::new("bash").args(["-c", &format!("kill -KILL -- -{group}")]).output().unwrap();
    }
    tools.join("ran").exists()
}

#[test]
fn no_spelling_hides_the_marker() {
    let facts = MemoryFacts::default();
    let scripts = SPELLINGS.lines().map(|line| line.replace('⏎', "\n"));
    let unseen = scripts.filter(|script| marks(&facts, script).is_empty());
    assert_eq!(unseen.filter(|script| bash_runs_marker(script)).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn no_detour_hides_the_marker() {
    let facts = MemoryFacts::default();
    let scripts = include_str!("detours.txt").lines().map(|line| line.replace('⏎', "\n"));
    let unseen: Vec<_> = scripts.filter(|script| marks(&facts, script).is_empty()).collect();
    assert_eq!(unseen, [""; 0]);
}

#[test]
fn whenever_bash_runs_the_marker_it_is_reported_or_unknown() {
    let setting = |name, default| std::env::var(name).map_or(default, |it| it.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(setting("DARF_SEED", 1));
    let facts = MemoryFacts::default();
    let scripts: Vec<_> = (0..setting("DARF_SCRIPTS", 1000)).map(|_| script(&mut random)).collect();
    // Only a script in which darf sees nothing can be a miss, so bash is spared the others.
    let unseen = scripts.iter().filter(|script| marks(&facts, script).is_empty());
    let missed: Vec<_> = unseen.filter(|script| bash_runs_marker(script)).collect();
    assert!(missed.is_empty(), "{missed:#?}");
    let ran = scripts.iter().take(40).filter(|script| bash_runs_marker(script)).count();
    assert!(ran >= 10, "bash ran the marker in only {ran} of 40 scripts");
}
