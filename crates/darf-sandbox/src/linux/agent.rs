//! What Claude Code needs when it runs wholly inside the sandbox.

use std::fs::File;
use std::path::Path;

use darf::Options;

use super::bubblewrap::Bubblewrap;
use super::entries;
use super::layout::{Grant, Layout, real};
use super::store::make_private;
use crate::Error;

/// The model, and signing in.
const HOSTS: &str = "api.anthropic.com claude.ai platform.claude.com console.anthropic.com";

/// What the agent writes to its folder as it works. It gets these afresh, since a session outside
/// would run a shell snapshot, and has no need of other projects' transcripts.
const FRESH: &str = "projects shell-snapshots session-env sessions todos tasks plans debug statsig \
    file-history paste-cache cache backups telemetry ide history.jsonl .claude.json";

const LOGIN: &str = ".credentials.json";

/// The hosts that it must reach.
pub fn hosts() -> impl Iterator<Item = String> {
    let gateway = std::env::var("ANTHROPIC_BASE_URL").ok().and_then(|url| {
        let authority = url.split_once("://")?.1.split('/').next()?;
        authority.rsplit('@').next().map(str::to_owned)
    });
    HOSTS.split(' ').map(str::to_owned).chain(gateway)
}

/// Gives the agent a folder in memory that shows its real configuration read-only. Only its login
/// and the transcripts of this folder are written through.
pub fn furnish(
    options: &Options,
    layout: &mut Layout,
    bubblewrap: &mut Bubblewrap,
) -> Result<(), Error> {
    let folder = options.user_settings().with_file_name("");
    let cwd = std::env::current_dir()?;
    let name = cwd.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let transcripts = folder.join("projects").join(name);
    make_private(&transcripts).map_err(Error::at(&transcripts))?;
    layout.grant(&folder, Grant::Replaced(None));
    layout.grant(&transcripts, Grant::Writable);
    for path in entries(&folder) {
        if path.ends_with(LOGIN) {
            layout.grant(&path, Grant::Writable);
        } else if let Ok(target) = path.read_link() {
            bubblewrap.finally("--symlink", [target, path]);
        } else if !FRESH.split(' ').any(|name| path.ends_with(name)) {
            layout.grant(&path, Grant::Readable);
        }
    }

    // The agent keeps rewriting this file, which also holds trust and MCP servers. It gets a copy,
    // which it looks for in its folder once that is named.
    let state = options.claude_folder.as_ref().unwrap_or(&options.home).join(".claude.json");
    if let Ok(file) = File::open(state) {
        let number = bubblewrap.pass(file.into())?.to_string();
        bubblewrap.finally("--file", [Path::new(&number), &real(&folder).join(".claude.json")]);
    }
    bubblewrap.set("CLAUDE_CONFIG_DIR", real(&folder));
    // It refuses bypass mode as root without this.
    bubblewrap.set("IS_SANDBOX", "1");
    Ok(())
}
