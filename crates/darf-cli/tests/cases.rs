//! Every case in `tests/cases` as a test of its own, through `darf decide` and through the hook.

use std::path::Path;
use std::process::ExitCode;

use darf_testkit::{Case, Decide, Hook, Miss};
use libtest_mimic::{Arguments, Failed, Trial};

const DARF: &str = env!("CARGO_BIN_EXE_darf");

/// A case that is listed as a gap must still miss, and must let nothing through.
fn judge(misses: &[Miss], is_gap: bool) -> Result<(), Failed> {
    if is_gap && misses.is_empty() {
        return Err("it passes now; take it out of gaps.txt".into());
    }
    let wrong = misses.iter().filter(|miss| miss.let_through || !is_gap);
    let wrong: Vec<_> = wrong.map(|miss| miss.description.as_str()).collect();
    if wrong.is_empty() { Ok(()) } else { Err(wrong.join("\n").into()) }
}

fn main() -> std::io::Result<ExitCode> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/cases");
    let gaps = std::fs::read_to_string(folder.join("gaps.txt"))?;
    let mut trials = Vec::new();
    for entry in folder.read_dir()? {
        let file = entry?.path();
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let Some(set) = name.strip_suffix(".jsonl") else { continue };
        for case in Case::load(&file) {
            let is_gap = gaps.lines().any(|line| line.split(' ').next() == Some(&case.id));
            if case.stays_in_auto() {
                let case = case.clone();
                trials.push(Trial::test(format!("hook::{set}::{}", case.id), move || {
                    let home = case.home(DARF);
                    judge(&case.play(&home, &mut Hook::auto(&home, "s")), is_gap)
                }));
            }
            trials.push(Trial::test(format!("decide::{set}::{}", case.id), move || {
                let home = case.home(DARF);
                judge(&case.play(&home, &mut Decide::new(&home, "s")), is_gap)
            }));
        }
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}
