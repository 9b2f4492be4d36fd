//! The mock model, for tests in other languages: `model CUE COMMAND...` calls `Bash` with each
//! command in answer to requests that hold the cue. It prints its address, and ends with its input.

use darf_testkit::{Model, Turn};
use serde_json::json;

fn main() -> std::io::Result<()> {
    let mut arguments = std::env::args().skip(1);
    let (model, cue) = (Model::start(), arguments.next().unwrap_or_default());
    for (number, command) in arguments.enumerate() {
        let input = json!({ "command": command });
        model.push(&cue, Turn::Call(format!("toolu_{number}"), "Bash".into(), input));
    }
    println!("{}", model.url());
    std::io::read_to_string(std::io::stdin()).map(drop)
}
