//! Times each host's hook beside Claude Code's, and what the proxies add to a message.
//!
//! `cargo bench -p darf-cli --bench hosts`. Contenders take turns, so noise hits all alike. `DARF`
//! names another binary to measure.

#![allow(clippy::unwrap_used, clippy::indexing_slicing)]

use std::fs::File;
use std::process::Stdio;

use darf_testkit::{GUESTS, Guest, Home, Hook, Mirror, Times, measured_binary};
use serde_json::json;

const ROUNDS: usize = 1000;
const COMMANDS: [&str; 4] =
    ["ls -la src", "cargo test 2>&1 | tail", "git status && git diff", "git push origin HEAD"];

/// The median of each contender's times.
fn race<const N: usize>(mut run: impl FnMut(usize, usize, &mut Times)) -> [f64; N] {
    let (mut times, mut random) = ([(); N].map(|()| Times::default()), fastrand::Rng::with_seed(1));
    for round in 0..ROUNDS {
        let mut order: [usize; N] = std::array::from_fn(|index| index);
        random.shuffle(&mut order);
        order.into_iter().for_each(|index| run(index, round, &mut times[index]));
    }
    times.map(|times| times.percentile(50))
}

fn hooks(home: &Home) {
    let (claude, guests) = (Hook::auto(home, "claude"), GUESTS.map(|host| Guest::auto(home, host)));
    let medians: [f64; 5] = race(|index, round, times| {
        let (id, input) =
            (format!("t{round}"), json!({ "command": COMMANDS[round % COMMANDS.len()] }));
        let (mut command, payload) = match guests.get(index) {
            Some(guest) => {
                let (tool, input) = guest.tool("Bash", &input).unwrap();
                let call = json!({ "event": "call", "id": id, "tool": tool, "input": input });
                (guest.command(), guest.payload(&call).unwrap().to_string().into_bytes())
            }
            None => {
                let call = json!({ "tool_use_id": id, "tool_name": "Bash", "tool_input": input });
                (claude.command(), claude.payload("PreToolUse", call))
            }
        };
        home.write("~/event.json", payload);
        command.stdin(File::open(home.locate("~/event.json")).unwrap()).stdout(Stdio::null());
        assert!(times.take(|| command.status()).unwrap().success());
    });
    for (host, median) in GUESTS.iter().chain(&["claude-code"]).zip(medians) {
        println!("{host:<24}{median:>8.0} µs{:>8.2} of Claude Code's", median / medians[4]);
    }
}

/// Each message goes to `cat` and back, so it passes the proxy twice.
fn proxies(home: &Home) {
    let mut peers = [
        Mirror::of(&mut home.command("cat")),
        Mirror::new(home, &["mcp"]),
        Mirror::new(home, &["acp"]),
    ];
    peers[2].request(0, "session/new", json!({ "cwd": home.project }));
    peers[2].respond(&json!(0), json!({ "sessionId": "s" }));
    let update = json!({ "sessionUpdate": "agent_message_chunk", "content": { "type": "text", "text": "Hello" } });
    let shell =
        json!({ "toolCallId": "c", "kind": "execute", "rawInput": { "command": COMMANDS[0] } });
    let options = json!([{ "kind": "allow_once", "optionId": "yes" }]);
    let messages = [
        ("cat alone", 0, "ping", json!({})),
        ("MCP, passed on", 1, "tools/list", json!({})),
        ("MCP, judged", 1, "tools/call", json!({ "name": "get_note", "arguments": { "id": 1 } })),
        ("ACP, passed on", 2, "session/update", json!({ "sessionId": "s", "update": update })),
        (
            "ACP, judged",
            2,
            "session/request_permission",
            json!({ "sessionId": "s", "toolCall": shell, "options": options }),
        ),
    ];
    let medians: [f64; 5] = race(|index, _, times| {
        let (_, peer, method, params) = &messages[index];
        let line =
            json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }).to_string();
        times.take(|| peers[*peer].line(&line));
    });
    for ((name, ..), median) in messages.iter().zip(medians) {
        println!(
            "{name:<24}{median:>8.0} µs{:>8.0} µs added to the round trip",
            median - medians[0]
        );
    }
}

fn main() {
    let home = Home::new(measured_binary(env!("CARGO_BIN_EXE_darf")));
    let rules = json!({ "allow": ["Bash(cargo test:*)"], "deny": ["Read(.env)", "Bash(sudo *)"] });
    home.write("~/.claude/settings.json", json!({ "permissions": rules }).to_string());
    hooks(&home);
    proxies(&home);
}
