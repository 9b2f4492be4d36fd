//! `darf decide`.

use std::io::{self, Write};
use std::process::ExitCode;

use darf::Engine;

use crate::failure::Outcome;

pub fn run(engine: &Engine) -> Outcome {
    let (mut input, mut output) = (io::stdin().lock(), io::stdout().lock());
    let mut line = Vec::new();
    while darf::read_event(&mut input, &mut line)? {
        let mut reply = serde_json::to_vec(&engine.handle_json(&line)).map_err(io::Error::from)?;
        reply.push(b'\n');
        output.write_all(&reply)?;
        output.flush()?;
    }
    Ok(ExitCode::SUCCESS)
}
