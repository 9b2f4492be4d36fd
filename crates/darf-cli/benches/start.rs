//! Times `darf run -- true` beside other sandboxes, taking turns so that noise hits all alike.
//!
//! `cargo bench -p darf-cli --bench start -- [NAME=PROGRAM]...` runs each peer as `PROGRAM true`,
//! in a throwaway home. `DARF` names another binary to measure.

#![allow(clippy::unwrap_used, clippy::indexing_slicing)]

use std::fs;

use darf_testkit::{Home, Times, measured_binary};

const ROUNDS: usize = 21;

/// Each project's folders, and the files in each.
const PROJECTS: [(usize, usize); 3] = [(5, 4), (1_000, 100), (10_000, 10)];

fn project(folders: usize, files: usize) -> Home {
    let home = Home::new(measured_binary(env!("CARGO_BIN_EXE_darf")));
    home.write("~/.claude/settings.json", r#"{"permissions": {"deny": ["Read(.env)"]}}"#);
    home.write(".env", "");
    for number in 0..folders {
        let folder = home.locate(&format!("src/{}/{number}", number / 100));
        fs::create_dir_all(&folder).unwrap();
        (0..files).for_each(|file| fs::write(folder.join(format!("{file}.rs")), "").unwrap());
    }
    home
}

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let peers: Vec<_> = arguments.iter().filter_map(|argument| argument.split_once('=')).collect();
    for (folders, files) in PROJECTS {
        let home = project(folders, files);
        let own = ("darf", home.darf_command(&["run"]));
        let all = [own].into_iter().chain(peers.iter().map(|(name, it)| (*name, home.command(it))));
        let mut contenders: Vec<_> = all.map(|(name, it)| (name, it, Times::default())).collect();
        for (_, command, _) in &mut contenders {
            command.arg("true");
        }
        for _ in 0..=ROUNDS {
            for (_, command, times) in &mut contenders {
                assert!(times.take(|| command.status()).unwrap().success(), "{command:?}");
            }
        }
        println!("{} files in {folders} folders", folders * files);
        for (name, _, mut times) in contenders {
            let first = times.micros.remove(0) / 1e3;
            let median = times.percentile(50) / 1e3;
            println!("  {name:<8} median {median:7.1} ms, first run {first:7.1} ms");
        }
    }
}
