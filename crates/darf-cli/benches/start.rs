//! Times `darf run` beside other sandboxes, taking turns so that noise hits all alike: the whole of
//! `true`, and `echo` until it has printed.
//!
//! `cargo bench -p darf-cli --bench start -- [NAME=PROGRAM]...` runs each peer as `PROGRAM true`,
//! in a throwaway home. `DARF` names another binary to measure.

#![allow(clippy::unwrap_used)]

use std::fs;
use std::io::Read;
use std::process::{Command, Stdio};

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

struct Contender<'a> {
    name: &'a str,
    /// The peer's program, or none for darf.
    peer: Option<&'a str>,
    whole: Times,
    start: Times,
}

impl Contender<'_> {
    fn command(&self, home: &Home, program: &str) -> Command {
        let darf = || home.darf_command(&["run"]);
        let mut command = self.peer.map_or_else(darf, |peer| home.command(peer));
        command.arg(program);
        command
    }

    fn run_whole(&mut self, home: &Home) {
        let mut command = self.command(home, "true");
        assert!(self.whole.take(|| command.status()).unwrap().success(), "{command:?}");
    }

    fn run_until_output(&mut self, home: &Home) {
        let mut command = self.command(home, "echo");
        let mut child = self.start.take(|| {
            let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
            child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
            child
        });
        assert!(child.wait().unwrap().success(), "{command:?}");
    }
}

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let peers = arguments.iter().filter_map(|argument| argument.split_once('='));
    let all = [("darf", None)].into_iter().chain(peers.map(|(name, peer)| (name, Some(peer))));
    for (folders, files) in PROJECTS {
        let home = project(folders, files);
        let new = |(name, peer)| Contender {
            name,
            peer,
            whole: Times::default(),
            start: Times::default(),
        };
        let mut contenders: Vec<_> = all.clone().map(new).collect();
        for _ in 0..=ROUNDS {
            contenders.iter_mut().for_each(|contender| contender.run_whole(&home));
            contenders.iter_mut().for_each(|contender| contender.run_until_output(&home));
        }
        println!("{} files in {folders} folders", folders * files);
        for Contender { name, mut whole, start, .. } in contenders {
            let first = whole.micros.remove(0) / 1e3;
            let [whole, start] = [whole, start].map(|times| times.percentile(50) / 1e3);
            println!(
                "  {name:<8} median {whole:7.1} ms, until the command runs {start:7.1} ms, first run {first:7.1} ms"
            );
        }
    }
}
