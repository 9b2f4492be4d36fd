//! What the benchmarks share.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use serde_json::Value;

use crate::{Case, Home, Step};

/// Measured times.
#[derive(Clone, Default)]
pub struct Times {
    /// In microseconds, in the order in which they were taken.
    pub micros: Vec<f64>,
}

impl Times {
    /// Times `work`.
    pub fn take<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let begun = Instant::now();
        let outcome = work();
        self.micros.push(begun.elapsed().as_secs_f64() * 1e6);
        outcome
    }

    /// Times a process that reads the file `input`.
    pub fn run(&mut self, command: &mut Command, input: &Path) {
        command.stdin(File::open(input).unwrap()).stdout(Stdio::null()).stderr(Stdio::null());
        self.take(|| command.status().unwrap());
    }

    /// The time within which `percent` of the runs ended.
    pub fn percentile(&self, percent: usize) -> f64 {
        let mut sorted = self.micros.clone();
        sorted.sort_by(f64::total_cmp);
        sorted.get(sorted.len() * percent / 100).or(sorted.last()).copied().unwrap_or(f64::NAN)
    }
}

/// The binary that `DARF` names, or else the one that was `built` for the benchmark.
pub fn measured_binary(built: &str) -> PathBuf {
    std::env::var_os("DARF").map_or(built.into(), PathBuf::from)
}

/// The benchmark's first argument that is no option, since Cargo adds one of those.
pub fn file_argument() -> Option<String> {
    std::env::args().skip(1).find(|word| !word.starts_with('-'))
}

/// The commands in a file of JSON lines with a `command` each, or else the shell calls of
/// `tests/cases/hazards.jsonl`. `{PROJECT}` and `{HOME}` stand for those of `home`.
pub fn sample_commands(home: &Home, file: Option<&str>) -> Vec<String> {
    let inputs: Vec<Value> = match file {
        Some(file) => {
            let lines = std::fs::read_to_string(file).unwrap();
            lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
        }
        None => {
            let cases =
                Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/cases/hazards.jsonl");
            let steps = Case::load(&cases).into_iter().flat_map(|case| case.steps);
            steps
                .filter_map(
                    |step| if let Step::Call { input, .. } = step { Some(input) } else { None },
                )
                .collect()
        }
    };
    let (project, home) = (home.project.to_str().unwrap(), home.path.to_str().unwrap());
    let commands = inputs.iter().filter_map(|input| input["command"].as_str());
    commands.map(|command| command.replace("{PROJECT}", project).replace("{HOME}", home)).collect()
}
