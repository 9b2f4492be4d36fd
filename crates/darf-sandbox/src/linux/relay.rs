//! Answering a confined agent's hook from outside, where the boundaries are kept.
//!
//! The agent can send anything over this way that its hook can. So the hook outside is run with
//! `--relayed`, under which nothing that it hears can lift a boundary or approve.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use darf::{Mode, Options};

use super::{VARIABLE, proxy};

/// Starts a hook's request, and no HTTP or SOCKS one. A line of flags and the payload follow.
pub const MARK: u8 = 0;

const FLAG_BYTES: u64 = 8 << 10;

/// In a confined agent, has darf outside answer this hook's `payload`.
pub fn relay_hook(payload: &[u8]) -> Option<io::Result<String>> {
    std::env::var_os(VARIABLE).filter(|holds| holds == "agent")?;
    let ask = || {
        let words: Vec<_> = std::env::args_os().map(|w| w.to_string_lossy().into_owned()).collect();
        let mut outside = TcpStream::connect(proxy::ADDRESS)?;
        outside.write_all(&[&[MARK], &*serde_json::to_vec(&words)?, b"\n", payload].concat())?;
        outside.shutdown(Shutdown::Write)?;
        let answer = io::read_to_string(outside)?;
        let whole = answer.strip_suffix('\n').ok_or(io::ErrorKind::UnexpectedEof)?;
        Ok(whole.to_owned())
    };
    Some(ask())
}

pub struct Relay {
    binary: PathBuf,
    managed_settings: Option<PathBuf>,
    project: PathBuf,
}

impl Relay {
    pub fn new(binary: &Path, options: &Options, project: &Path) -> Self {
        let managed_settings = options.managed_settings.clone();
        Self { binary: binary.to_owned(), managed_settings, project: project.to_owned() }
    }

    pub fn answer(&self, mut client: BufReader<TcpStream>) -> io::Result<()> {
        client.consume(1);
        let mut line = String::new();
        client.by_ref().take(FLAG_BYTES).read_line(&mut line)?;
        let mut hook = self.hook(&serde_json::from_str::<Vec<String>>(&line)?).spawn()?;
        let sent = hook.stdin.take().map(|mut input| io::copy(&mut client, &mut input));
        let output = hook.wait_with_output()?;
        sent.transpose()?;
        client.get_mut().write_all(&output.stdout)
    }

    /// The hook's command. Of the `words` from inside, only the flags that name no file count.
    fn hook(&self, words: &[String]) -> Command {
        let mut hook = Command::new(&self.binary);
        hook.args(["hook", "claude-code", "--relayed"]).env("CLAUDE_PROJECT_DIR", &self.project);
        let mut from_mode = words.iter().skip_while(|word| *word != "--mode");
        if let Some(mode) = from_mode.nth(1).and_then(|name| name.parse::<Mode>().ok()) {
            hook.arg("--mode").arg(mode.to_string());
        }
        hook.args(
            words.iter().filter(|word| ["--unattended", "--observe"].contains(&word.as_str())),
        );
        if let Some(file) = &self.managed_settings {
            hook.arg("--managed-settings").arg(file);
        }
        hook.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        hook
    }
}
