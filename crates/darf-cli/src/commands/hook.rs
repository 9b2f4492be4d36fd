//! `darf hook`.

use std::io::{self, Read, Write};
use std::path::PathBuf;

use darf::{Reply, limits};
use darf_hosts::{HookOptions, Host};

use crate::last_resort;

/// Enough for nearly every payload to be read in one go.
const USUAL_BYTES: usize = 8 << 10;

pub struct Hook {
    pub host: &'static dyn Host,
    pub options: HookOptions,
    pub managed_settings: Option<PathBuf>,
}

impl Hook {
    /// The hook that the process was started as, if its arguments are as `darf install` writes
    /// them. Any other spelling, and every mistake, is left to the full parser.
    pub fn from_process() -> Option<Self> {
        let mut words = std::env::args_os().skip(1);
        words.next().filter(|word| word == "hook")?;
        let host = darf_hosts::find(words.next()?.to_str()?)?;
        let mut hook = Self { host, options: HookOptions::default(), managed_settings: None };
        while let Some(word) = words.next() {
            match word.to_str()? {
                "--mode" => hook.options.mode = Some(words.next()?.to_str()?.parse().ok()?),
                "--unattended" => hook.options.unattended = true,
                "--observe" => hook.options.observe = true,
                "--sandbox" => hook.options.sandbox = true,
                "--relayed" => hook.options.relayed = true,
                "--managed-settings" => hook.managed_settings = Some(words.next()?.into()),
                _ => return None,
            }
        }
        Some(hook)
    }

    /// Answers the event on standard input, and returns the exit status.
    pub fn run(self) -> u8 {
        let refuse = |cause: String| {
            self.host.write(None, &self.options.disclose(None, Reply::failure(cause)))
        };
        let late = |limit| refuse(limits::too_slow(limit));
        let crashed = "it crashed, or ran out of memory or stack".to_owned();
        last_resort::arm(limits::DECISION, late(limits::DECISION), refuse(crashed));

        let answer = match (read_payload(), super::engine(self.managed_settings)) {
            (Ok(json), Ok(mut engine)) => {
                let limit = engine.fit_into(limits::HOOK);
                if limit > limits::DECISION {
                    last_resort::extend(limit, late(limit));
                }
                match darf_sandbox::relay_hook(&json) {
                    None => darf_hosts::answer(self.host, &engine, self.options, &json),
                    Some(Ok(answer)) => answer,
                    Some(Err(error)) => {
                        refuse(format!("darf outside the sandbox is silent: {error}"))
                    }
                }
            }
            (Err(error), _) => refuse(format!("the event cannot be read: {error}")),
            (_, Err(error)) => refuse(error.to_string()),
        };
        last_resort::disarm();
        match io::stdout().write_all((answer + "\n").as_bytes()) {
            Err(_) if !self.options.observe => last_resort::BLOCKING_STATUS,
            _ => 0,
        }
    }
}

fn read_payload() -> io::Result<Vec<u8>> {
    let mut json = Vec::with_capacity(USUAL_BYTES);
    io::stdin().take(limits::EVENT_BYTES as u64 + 1).read_to_end(&mut json)?;
    if json.len() > limits::EVENT_BYTES {
        // A host that cannot finish writing may never read the answer.
        io::copy(&mut io::stdin(), &mut io::sink())?;
    }
    Ok(json)
}
