//! Times `darf run -- true` beside other sandboxes, taking turns so that noise hits all alike.
//!
//! `cargo bench -p darf-cli --bench start -- [NAME=PROGRAM]...` runs each peer as `PROGRAM true`,
//! in a throwaway home. The name `darf` replaces the binary under test.

#![allow(clippy::unwrap_used, clippy::indexing_slicing)]

use std::fs;
use std::process::Command;
use std::time::Instant;

use darf_testkit::Home;

const ROUNDS: usize = 21;

/// Each project's folders, and the files in each.
const PROJECTS: [(usize, usize); 3] = [(5, 4), (1_000, 100), (10_000, 10)];

fn project(binary: &str, folders: usize, files: usize) -> Home {
    let home = Home::new(binary);
    home.write("~/.claude/settings.json", r#"{"permissions": {"deny": ["Read(.env)"]}}"#);
    home.write(".env", "");
    for number in 0..folders {
        let folder = home.locate(&format!("src/{}/{number}", number / 100));
        fs::create_dir_all(&folder).unwrap();
        (0..files).for_each(|file| fs::write(folder.join(format!("{file}.rs")), "").unwrap());
    }
    home
}

fn milliseconds(command: &mut Command) -> f64 {
    let begun = Instant::now();
    assert!(command.status().unwrap().success(), "{command:?}");
    begun.elapsed().as_secs_f64() * 1e3
}

fn main() {
    let arguments: Vec<_> = std::env::args().collect();
    let named = arguments.iter().filter_map(|argument| argument.split_once('='));
    let (own, peers): (Vec<_>, Vec<_>) = named.partition(|(name, _)| *name == "darf");
    let binary = own.first().map_or(env!("CARGO_BIN_EXE_darf"), |(_, program)| program);
    for (folders, files) in PROJECTS {
        let home = project(binary, folders, files);
        let mut contenders = vec![("darf", home.darf_command(&["run"]), Vec::new())];
        contenders.extend(peers.iter().map(|(name, path)| (*name, home.command(path), Vec::new())));
        for (_, command, _) in &mut contenders {
            command.arg("true");
        }
        for _ in 0..=ROUNDS {
            contenders.iter_mut().for_each(|(_, command, times)| times.push(milliseconds(command)));
        }
        println!("{} files in {folders} folders", folders * files);
        for (name, _, mut times) in contenders {
            let first = times.remove(0);
            times.sort_by(f64::total_cmp);
            println!("  {name:<8} median {:7.1} ms, first run {first:7.1} ms", times[ROUNDS / 2]);
        }
    }
}
