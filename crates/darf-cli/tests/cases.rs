//! Every case in `tests/cases` as a test of its own, through `darf decide` and through the hooks.

use std::path::Path;
use std::process::ExitCode;

use darf_testkit::{Case, Decide, GUESTS, Guest, Hook, Miss, Player, Served};
use libtest_mimic::{Arguments, Failed, Trial};
use serde_json::Value;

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

/// One case in so many goes through the other hosts' hooks and a review server, unless
/// `DARF_ALL_HOST_CASES` is set.
const SAMPLE: u8 = 4;

/// Plays a case through `darf decide` and the other hosts' hooks at once, and notes where they differ.
struct Chorus<'h> {
    decide: Decide,
    guests: Vec<Guest<'h>>,
    differences: Vec<String>,
}

impl Player for Chorus<'_> {
    fn send(&mut self, event: Value) -> Value {
        let reply = self.decide.send(event.clone());
        for guest in &mut self.guests {
            let heard = guest.send(event.clone());
            let text = |field| heard.get(field).and_then(Value::as_str).unwrap_or_default();
            let is_lost_ask = text("reason").contains("this host would not ask");
            let verdict = if is_lost_ask { "ask" } else { text("verdict") };
            if !heard.is_null() && reply.get("verdict").is_some_and(|expected| expected != verdict)
            {
                self.differences.push(format!("{}: {event}: {heard}, not {reply}", guest.host));
            }
        }
        reply
    }
}

fn agree(case: &Case) -> Result<(), Failed> {
    let home = case.home(DARF);
    let guests = GUESTS.map(|host| Guest::auto(&home, host)).into();
    let mut chorus = Chorus { decide: Decide::new(&home, "s"), guests, differences: Vec::new() };
    case.play(&home, &mut chorus);
    if chorus.differences.is_empty() { Ok(()) } else { Err(chorus.differences.join("\n").into()) }
}

fn main() -> std::io::Result<ExitCode> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/cases");
    let gaps = std::fs::read_to_string(folder.join("gaps.txt"))?;
    let mut trials = Vec::new();
    let all_hosts = std::env::var_os("DARF_ALL_HOST_CASES").is_some();
    for entry in folder.read_dir()? {
        let file = entry?.path();
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let Some(set) = name.strip_suffix(".jsonl") else { continue };
        let mut random = fastrand::Rng::with_seed(1);
        for case in Case::load(&file) {
            let is_gap = gaps.lines().any(|line| line.split(' ').next() == Some(&case.id));
            let is_drawn = random.u8(..SAMPLE) == 0 || all_hosts;
            if case.stays_in_auto() && matches!(set, "hazards" | "conversation") && is_drawn {
                let case = case.clone();
                trials
                    .push(Trial::test(format!("hosts::{set}::{}", case.id), move || agree(&case)));
            }
            if is_drawn && set != "conformance" {
                let case = case.clone();
                trials.push(Trial::test(format!("server::{set}::{}", case.id), move || {
                    let home = case.home(DARF);
                    let server = Served::start(&home, &[]);
                    let token = Served::token(&home, "ci", "agent", &[]);
                    server.configure(&home, &token, "unreachable = 'deny'");
                    judge(&case.play(&home, &mut Decide::new(&home, "s")), is_gap)
                }));
            }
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
