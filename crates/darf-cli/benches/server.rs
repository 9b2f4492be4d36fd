//! Decisions a second and their latency, from clients on this machine to `darf serve` on loopback.
//!
//! `cargo bench -p darf-cli --bench server` measures SQLite, and PostgreSQL too if `DARF_POSTGRES`
//! is the URL of an empty database. `DARF_BINARY` names another darf to measure.

#![allow(clippy::unwrap_used, clippy::indexing_slicing)]

use std::time::{Duration, Instant};

use darf_testkit::{Client, Decide, Endpoint, Home, Player, Served};
use serde_json::json;

const CLIENTS: usize = 8;
const DURATION: Duration = Duration::from_secs(10);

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

/// One session that sends each request as soon as the last is answered.
fn load(mut client: Client, session: usize, requests: &[String]) -> Vec<Duration> {
    let name = format!("\"bench-{session}\"");
    let requests: Vec<_> = requests.iter().map(|body| body.replace("\"bench\"", &name)).collect();
    let end = Instant::now() + DURATION;
    let timed = requests.iter().cycle().enumerate().map_while(|(count, body)| {
        let begun = Some(Instant::now()).filter(|now| *now < end)?;
        let key = format!("idempotency-key: {count}\r\n");
        assert_eq!(client.send("POST /v1/events", &key, body).unwrap().0, 200);
        Some(begun.elapsed())
    });
    timed.collect()
}

fn main() {
    let binary = std::env::var("DARF_BINARY").unwrap_or_else(|_| env!("CARGO_BIN_EXE_darf").into());
    let home = Home::new(binary);
    let requests = &requests(&home);
    println!("{} bytes a request", requests.concat().len() / requests.len());
    let postgres = std::env::var("DARF_POSTGRES").ok().map(|url| ("PostgreSQL", url));
    for (name, database) in [("SQLite", "server.sqlite".to_owned())].into_iter().chain(postgres) {
        let token = Served::token(&home, "bench", "agent", &["--database", &database]);
        let server = Served::start(&home, &["--database", &database, "--rate-limit", "1000000"]);
        let mut times: Vec<_> = std::thread::scope(|scope| {
            let clients: [_; CLIENTS] = std::array::from_fn(|session| {
                let client = server.client(&token);
                scope.spawn(move || load(client, session, requests))
            });
            clients.into_iter().flat_map(|client| client.join().unwrap()).collect()
        });
        times.sort();
        let [median, p99] = [50, 99].map(|percent| times[times.len() * percent / 100]);
        let rate = times.len() as u64 / DURATION.as_secs();
        println!("{name}: {rate} decisions a second, median {median:.2?}, p99 {p99:.2?}");
    }
}
