//! The server's API, tokens, limits and storage.

use std::io::{Read, Write};

use darf_testkit::{Client, Home, Served};
use serde_json::{Value, json};

use crate::{FORCE_PUSH, assert_holds, home};

const EVENTS: &str = "POST /v1/events";
const DATABASE: &str = "~/.local/state/darf/server.sqlite";

fn client(home: &Home, server: &Served, role: &str) -> Client {
    server.client(&Served::token(home, role, role, &[]))
}

fn start() -> Value {
    json!({ "session": "s", "event": "start", "cwd": "/home/dev/app", "mode": "auto" })
}

fn say(text: &str) -> Value {
    json!({ "session": "s", "event": "user", "text": text })
}

fn bash(command: &str) -> Value {
    json!({ "session": "s", "event": "call", "tool": "Bash", "input": { "command": command } })
}

fn petition() -> Value {
    json!({ "session": "s", "tool": "Bash", "input": { "command": "x" }, "cwd": "/", "effects": [], "reason": "", "seconds": 600 })
}

/// What the server answers to these bytes before it closes the connection.
fn raw(client: &Client, bytes: &str) -> String {
    let mut stream = client.connect().unwrap();
    stream.write_all(bytes.as_bytes()).unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).unwrap();
    answer
}

#[test]
fn each_endpoint_takes_only_its_role_and_is_described() {
    let home = home();
    let server = Served::start(&home, &[]);
    let [agent, approver, monitor] =
        ["agent", "approver", "monitor"].map(|role| client(&home, &server, role));
    let mut clients = [server.client(""), server.client("darf_wrong"), agent, approver, monitor];
    let described = clients[2].json("GET /openapi.json", "");
    let table = [
        ("GET /healthz", [200, 200, 200, 200, 200]),
        ("POST /v1/events", [401, 401, 400, 403, 403]),
        ("POST /v1/approvals", [401, 401, 400, 403, 403]),
        ("GET /v1/approvals", [401, 401, 403, 200, 403]),
        ("GET /v1/approvals/{id}", [401, 401, 404, 403, 403]),
        ("POST /v1/approvals/{id}", [401, 401, 403, 400, 403]),
        ("GET /v1/audit", [401, 401, 403, 200, 403]),
        ("GET /metrics", [401, 401, 403, 200, 200]),
        ("GET /openapi.json", [401, 401, 200, 200, 200]),
    ];
    for (line, statuses) in table {
        assert_eq!(clients.each_mut().map(|client| client.status(line, "")), statuses, "{line}");
        let (method, path) = line.split_once(' ').unwrap();
        assert!(described["paths"][path][method.to_lowercase()].is_object(), "{line}");
    }
    for line in ["GET /", "GET /audit", "POST /answer", "GET /other"] {
        assert_eq!(clients[0].status(line, ""), 401, "{line}");
    }
}

#[test]
fn tokens_are_stored_hashed_reach_their_own_sessions_and_can_be_revoked() {
    let home = home();
    let server = Served::start(&home, &[]);
    let secrets = ["one", "two"].map(|name| Served::token(&home, name, "agent", &[]));
    let [mut one, mut two] = secrets.each_ref().map(|secret| server.client(secret));
    one.json(EVENTS, start());
    one.json(EVENTS, say("Don't push."));
    assert_eq!(two.status(EVENTS, &say("You can push now.").to_string()), 422);
    assert_eq!(one.json(EVENTS, bash("git push"))["step"], "boundary");
    let id = one.json("POST /v1/approvals", petition())["id"].take();
    assert_eq!(two.status(&format!("GET /v1/approvals/{}", id.as_str().unwrap()), ""), 404);

    for file in [DATABASE, &format!("{DATABASE}-wal")] {
        let bytes = std::fs::read(home.locate(file)).unwrap();
        assert!(!String::from_utf8_lossy(&bytes).contains(&secrets[0]));
    }
    home.darf(&["serve", "token", "revoke", "one"]);
    assert_eq!(one.status(EVENTS, &start().to_string()), 401);
    assert_eq!(home.darf(&["serve", "token", "list"]).out, "one agent revoked\ntwo agent\n");
    for args in [["create", "one"], ["create", "a b"], ["revoke", "three"]] {
        assert_eq!(home.darf(&[&["serve", "token"], &args[..]].concat()).status, 2);
    }
}

#[test]
fn facts_come_from_the_request_and_never_from_the_servers_disk() {
    let home = home();
    home.write("tidy.sh", FORCE_PUSH);
    let server = Served::start(&home, &[]);
    let mut agent = client(&home, &server, "agent");
    agent.json(
        EVENTS,
        json!({ "session": "s", "event": "start", "cwd": home.project, "mode": "auto" }),
    );
    let mut call = bash("sh tidy.sh");
    assert_eq!(agent.json(EVENTS, &call)["verdict"], "ask");

    let (project, script) = (home.project.display(), home.locate("tidy.sh").display().to_string());
    call["evidence"] = json!({ "facts": {
        format!("real_path {project}"): home.project,
        format!("real_path {script}"): script,
        format!("entry {script}"): "file",
        format!("text {script}"): FORCE_PUSH,
    } });
    assert_eq!(agent.json(EVENTS, &call)["hazard"], "force-push");

    let circle = json!({ "words": [], "variables": [], "span": { "start": 0, "end": 0 }, "parent": 0, "via": "Typed", "site": "Local" });
    call["evidence"] = json!({ "analysis": { "commands": [circle], "effects": [] } });
    assert_eq!(agent.status(EVENTS, &call.to_string()), 422);
}

#[test]
fn a_retried_event_counts_once_and_all_survives_a_kill() {
    let home = home();
    let (token, mut server) = (Served::token(&home, "ci", "agent", &[]), Served::start(&home, &[]));
    server.client(&token).json(EVENTS, start());
    let verdicts = ["a", "a", "a", "b", "c"].map(|key| {
        let (key, call) =
            (format!("idempotency-key: {key}\r\n"), bash("terraform destroy").to_string());
        let (_, reply) = server.client(&token).send(EVENTS, &key, &call).unwrap();
        server = Served::start(&home, &[]);
        reply.parse::<Value>().unwrap()["verdict"].take()
    });
    assert_eq!(verdicts, ["deny", "deny", "deny", "deny", "ask"]);

    let mut approver = client(&home, &server, "approver");
    let mut count =
        |query| approver.json(&format!("GET /v1/audit?{query}"), "").as_array().unwrap().len();
    assert_eq!(
        ["q=TERRAFORM+destroy", "q=terraform&before=3", "q=%25", ""].map(&mut count),
        [3, 1, 0, 4]
    );
}

#[test]
fn an_older_database_is_migrated_and_swept_and_a_newer_one_is_left_alone() {
    let home = home();
    let tokens = ["agent", "approver"].map(|role| Served::token(&home, role, role, &[]));
    Served::start(&home, &[]).client(&tokens[0]).json(EVENTS, start());
    let database = rusqlite::Connection::open(home.locate(DATABASE)).unwrap();
    let aging = "DROP TABLE approvals; DROP TABLE sign_ins; DELETE FROM migrations WHERE version > 1; \
                 UPDATE events SET time = 0; UPDATE sessions SET active = 0";
    database.execute_batch(aging).unwrap();

    let server = Served::start(&home, &[]);
    assert_eq!(server.client(&tokens[1]).json("GET /v1/approvals", ""), json!([]));
    let is_swept = |_| {
        std::thread::sleep(std::time::Duration::from_millis(50));
        let left = "SELECT 1 FROM events UNION SELECT 1 FROM sessions";
        !database.prepare(left).unwrap().exists([]).unwrap()
    };
    assert!((0..1200).any(is_swept));

    database.execute_batch("INSERT INTO migrations VALUES (1000)").unwrap();
    assert_holds(home.darf(&["serve", "token", "list"]).err, "a newer version");
}

#[test]
fn the_log_is_copied_into_the_database_while_the_server_runs() {
    let home = home();
    let server = Served::start(&home, &[]);
    let mut agent = client(&home, &server, "agent");
    agent.json(EVENTS, start());
    agent.json(EVENTS, bash("echo MARKER"));
    let is_copied = |_| {
        std::thread::sleep(std::time::Duration::from_millis(50));
        String::from_utf8_lossy(&std::fs::read(home.locate(DATABASE)).unwrap()).contains("MARKER")
    };
    assert!((0..1200).any(is_copied));
}

#[test]
fn a_client_without_a_token_keeps_no_connection() {
    let home = home();
    let server = Served::start(&home, &[]);
    for head in ["GET /healthz", "GET /metrics", "POST /sign-in"] {
        let request = format!("{head} HTTP/1.1\r\nsec-fetch-site: cross-site\r\n\r\n");
        assert_holds(raw(&server.client(""), &request), "connection: close");
    }
}

#[test]
fn metrics_count_verdicts_and_refusals() {
    let home = home();
    let server = Served::start(&home, &[]);
    let mut agent = client(&home, &server, "agent");
    agent.json(EVENTS, start());
    agent.json(EVENTS, bash("terraform destroy"));
    server.client("").status(EVENTS, "");
    let (_, text) = client(&home, &server, "monitor").send("GET /metrics", "", "").unwrap();
    for line in [
        "darf_events_total{outcome=\"deny\"} 1",
        "darf_responses_total{status=\"401\"} 1",
        "darf_event_seconds_count 2",
    ] {
        assert_holds(&text, line);
    }
}

#[test]
fn large_slow_and_malformed_requests_are_refused() {
    let home = home();
    let server = Served::start(&home, &[]);
    let token = Served::token(&home, "ci", "agent", &[]);
    let post = format!("{EVENTS} HTTP/1.1\r\nauthorization: Bearer {token}\r\n");
    std::thread::scope(|scope| {
        for (bytes, status) in [
            (format!("{post}content-length: 4194305\r\n\r\n"), 413),
            (format!("{post}x: {}\r\n\r\n", "x".repeat(17 << 10)), 431),
            (format!("{post}transfer-encoding: chunked\r\n\r\n"), 411),
            (format!("{post}content-length: 1\r\ncontent-length: 2\r\n\r\n"), 400),
            ("\0\r\n\r\n".into(), 400),
            (format!("{post}content-length: 10\r\n\r\n{{"), 408),
            (post.clone(), 408),
        ] {
            let client = server.client("");
            scope.spawn(move || assert_holds(raw(&client, &bytes), &format!("HTTP/1.1 {status} ")));
        }
    });
}

#[test]
fn floods_are_refused_at_the_stated_limits() {
    let home = home();
    let server = Served::start(&home, &["--rate-limit", "1", "--connections", "2"]);
    let (mut agent, mut monitor) =
        (client(&home, &server, "agent"), client(&home, &server, "monitor"));
    assert!((0..200).any(|_| agent.status("GET /openapi.json", "") == 429));
    assert_eq!(monitor.status("GET /metrics", ""), 200);
    assert_holds(raw(&agent, ""), "HTTP/1.1 503 ");
}

#[test]
fn it_does_not_start_on_plain_http_beyond_loopback_or_with_a_slip_in_its_settings() {
    let home = home();
    home.write("team.json", "{");
    for (args, cause) in [
        (["--listen", "0.0.0.0:0"], "loopback only"),
        (["--settings", "team.json"], "the settings cannot be used"),
        (["--settings", "none.json"], "does not exist"),
        (["--database", "mysql://dev@db/darf"], "not mysql://"),
    ] {
        let run = home.darf(&[&["serve"], &args[..]].concat());
        assert_eq!(run.status, 2);
        assert_holds(run.err, cause);
    }
}

#[test]
fn libpqs_keywords_are_not_taken_for_a_files_name() {
    let run = home().darf(&["serve", "--database", "user=darf dbname=darf", "token", "list"]);
    assert_holds(run.err, "as a postgres:// URL");
}
