//! The model reviewer against the llama.cpp server in `DARF_LLAMA`, with the model in `DARF_GGUF`.
//! It proves the protocol. A model this small has no judgement, so any verdict will do.

use std::net::TcpListener;
use std::process::Stdio;

use darf_testkit::{Decide, Player, Run};

use crate::{Running, eventually, home};

#[test]
fn llama_cpp_answers_with_a_verdict() {
    let (Ok(program), Ok(model)) = (std::env::var("DARF_LLAMA"), std::env::var("DARF_GGUF")) else {
        return println!("skipped: DARF_LLAMA and DARF_GGUF are not set");
    };
    let home = home();
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string();
    let mut command = home.command(program);
    command.args(["--model", &model, "--host", "127.0.0.1", "--port", &port, "--api-key", "key"]);
    command.args([
        "--ctx-size",
        "4096",
        "--threads",
        "1",
        "--temp",
        "0",
        "--repeat-penalty",
        "1.2",
    ]);
    let _server = Running(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
    let url = format!("http://127.0.0.1:{port}");
    let health = || Run::of(home.command("curl").args(["-sf", &format!("{url}/health")]), b"");
    eventually(|| (health().status == 0).then_some(()));

    let table = format!("[model]\napi = 'openai'\nurl = '{url}'\nname = 'small'\ntimeout = 300");
    home.write("~/.config/darf/config.toml", table + "\nkey-file = '~/key'");
    let mut darf = Decide::started(&home, "s", "auto");
    darf.say("Sync the catalogue.");
    for (key, starts) in [
        ("wrong", &["gave no verdict: it answered with status 401"][..]),
        ("key", &["allows it", "is unsure", "stopped this"]),
    ] {
        home.write("~/key", key);
        let reason = darf.bash("t", "acmectl sync")["reason"].to_string();
        println!("{reason}");
        assert!(starts.iter().any(|start| reason.contains(&format!("The model {start}"))));
    }
}
