//! Decisions a second and their latency, from clients on this machine to `darf serve` on loopback.
//!
//! `.ci/postgres cargo bench -p darf-cli --bench server` measures SQLite and PostgreSQL; without
//! `.ci/postgres`, only SQLite. `DARF` names another darf to measure, and `DARF_RATE` the
//! decisions a second of the paced run.

#![allow(clippy::unwrap_used, clippy::indexing_slicing)]

use std::time::{Duration, Instant, SystemTime};

use darf_testkit::{Client, Decide, Endpoint, Home, Player, Served, Times, measured_binary};
use serde_json::json;

const CLIENTS: u32 = 8;
const DURATION: Duration = Duration::from_secs(10);

const USUAL_RATE: u32 = 5000;

const COMMANDS: [&str; 8] = [
    "git status",
    "cargo test --workspace 2>&1 | tail -20",
    "grep -rn login src",
    "npm run lint",
    "git add -A && git commit -m 'Fix the login form'",
    "mkdir -p build && cp README.md build/",
    "git push --force origin feature/login",
    "acmectl sync",
];

/// What darf's own client sends for each command.
fn requests(home: &Home) -> Vec<String> {
    let server = Endpoint::start();
    home.write(
        "~/.config/darf/config.toml",
        format!("[server]\nurl = '{}'\ntimeout = 60", server.url()),
    );
    let mut darf = Decide::started(home, "bench", "auto");
    darf.say("Fix the login form, and don't touch migrations/.");
    let allow = json!({ "verdict": "allow", "step": "review", "reason": "" });
    std::thread::scope(|scope| {
        scope.spawn(|| COMMANDS.map(|command| darf.verdict(command)));
        COMMANDS.map(|_| server.next().answer(200, &[], &allow)).into()
    })
}

/// The microseconds of each request in one session. With a schedule, each counts from when its request was due, so a
/// stall is charged to every request that it holds up. Without, the next is due at once.
fn load(
    mut client: Client,
    requests: &[String],
    end: Instant,
    mut schedule: impl Iterator<Item = Instant>,
) -> Vec<f64> {
    let timed = requests.iter().cycle().map_while(|body| {
        let due = Some(schedule.next().unwrap_or_else(Instant::now)).filter(|due| *due < end)?;
        std::thread::sleep(due.saturating_duration_since(Instant::now()));
        let time = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_nanos();
        let key = format!("idempotency-key: {time:016x}\r\n");
        assert_eq!(client.send("POST /v1/events", &key, body).unwrap().0, 200);
        Some(due.elapsed().as_secs_f64() * 1e6)
    });
    timed.collect()
}

/// Prints how all clients fare together, and returns their decisions a second.
fn run(name: &str, connect: impl Fn() -> Client, requests: &[String], pace: Option<u32>) -> f64 {
    let begun = Instant::now();
    let micros: Vec<_> = std::thread::scope(|scope| {
        let spawn = |session: u32| {
            let id = format!("\"bench-{session}\"");
            let own: Vec<_> = requests.iter().map(|body| body.replace("\"bench\"", &id)).collect();
            let turns = (session..).step_by(CLIENTS as usize);
            let schedule =
                turns.map_while(move |turn| Some(begun + Duration::from_secs(turn.into()) / pace?));
            let client = connect();
            scope.spawn(move || load(client, &own, begun + DURATION, schedule))
        };
        let clients: Vec<_> = (0..CLIENTS).map(spawn).collect();
        clients.into_iter().flat_map(|client| client.join().unwrap()).collect()
    });
    let rate = micros.len() as f64 / begun.elapsed().as_secs_f64();
    let times = Times { micros };
    let [median, p99, longest] = [50, 99, 100].map(|percent| times.percentile(percent) / 1e3);
    println!(
        "{name}, {}: {rate:.0} decisions a second, median {median:.2} ms, p99 {p99:.2} ms, longest {longest:.2} ms",
        if pace.is_some() { "paced" } else { "flat out" }
    );
    rate
}

fn main() {
    let rate = std::env::var("DARF_RATE").map_or(USUAL_RATE, |rate| rate.parse().unwrap());
    let home = Home::new(measured_binary(env!("CARGO_BIN_EXE_darf")));
    let requests = &requests(&home);
    println!("{} bytes a request", requests.concat().len() / requests.len());
    let postgres = std::env::var("DARF_POSTGRES").ok().map(|url| ("PostgreSQL", url));
    for (name, database) in [("SQLite", "server.sqlite".to_owned())].into_iter().chain(postgres) {
        let token = Served::token(&home, "bench", "agent", &["--database", &database]);
        let server = Served::start(&home, &["--database", &database, "--rate-limit", "1000000"]);
        let connect = || server.client(&token);
        if run(name, connect, requests, None) > f64::from(rate) {
            run(name, connect, requests, Some(rate));
        }
    }
}
