//! The server and its client over HTTPS, with a certificate from `openssl`.

use darf_testkit::{Hook, Run, Served};
use serde_json::json;

use crate::home;

const REQUEST: &str = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 \
    -subj /CN=localhost -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE";

#[test]
fn the_client_takes_only_a_certificate_that_it_trusts() {
    let home = home();
    for name in ["own", "other"] {
        let files = format!("{REQUEST} -out {name}.pem -keyout {name}.key");
        assert_eq!(Run::of(home.command("openssl").args(files.split(' ')), b"").status, 0);
    }
    let mut server =
        Served::start(&home, &["--tls-certificate", "own.pem", "--tls-key", "own.key"]);
    server.url = server.url.replace("127.0.0.1", "localhost");
    server.configure(&home, &Served::token(&home, "ci", "agent", &[]), "unreachable = 'deny'");

    for (trusted, answer) in
        [("own.pem", "Review found no hazard."), ("other.pem", "invalid peer certificate")]
    {
        let hook = Hook::auto(&home, "s");
        let call = json!({ "tool_name": "Bash", "tool_input": { "command": "cargo test" } });
        let run = Run::of(
            hook.command().env("SSL_CERT_FILE", trusted),
            &hook.payload("PreToolUse", call),
        );
        assert!(run.out.contains(answer), "{run:?}");
    }
}
