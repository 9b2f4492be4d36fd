//! What Claude Code needs when it runs wholly inside the sandbox.

use std::ffi::OsString;

use darf::Options;

use super::entries;
use super::layout::{Grant, Layout, real};
use super::mounts::Action;
use super::store::make_private;
use crate::Error;

/// The model, and signing in.
const HOSTS: &str = "api.anthropic.com claude.ai platform.claude.com console.anthropic.com";

/// What the agent writes to its folder as it works. It gets these afresh, since a session outside
/// would run a shell snapshot, and has no need of other projects' transcripts.
const FRESH: &str = "projects shell-snapshots session-env sessions todos tasks plans debug statsig \
    file-history paste-cache cache backups telemetry ide history.jsonl";

const LOGIN: &str = ".credentials.json";
const STATE: &str = ".claude.json";

/// The hosts that it must reach.
pub fn hosts() -> impl Iterator<Item = String> {
    let gateway = std::env::var("ANTHROPIC_BASE_URL").ok().and_then(|url| {
        let authority = url.split_once("://")?.1.split('/').next()?;
        authority.rsplit('@').next().map(str::to_owned)
    });
    HOSTS.split(' ').map(str::to_owned).chain(gateway)
}

/// Gives the agent a folder in memory that shows its real configuration read-only. Only its login
/// and the transcripts of this folder are written through. Returns the variables that it needs.
pub fn furnish(
    options: &Options,
    layout: &mut Layout,
) -> Result<[(&'static str, OsString); 2], Error> {
    let folder = options.user_settings().with_file_name("");
    let cwd = std::env::current_dir()?;
    let name = cwd.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let transcripts = folder.join("projects").join(name);
    make_private(&transcripts).map_err(Error::at(&transcripts))?;
    layout.grant(&folder, Grant::Replaced(None));
    layout.grant(&transcripts, Grant::Writable);
    let folder = real(&folder);
    for path in entries(&folder) {
        if path.ends_with(LOGIN) {
            layout.grant(&path, Grant::Writable);
        } else if path.ends_with(STATE) {
            continue;
        } else if let Ok(target) = path.read_link() {
            layout.put(path, Action::Link(target));
        } else if !FRESH.split(' ').any(|name| path.ends_with(name)) {
            layout.grant(&path, Grant::Readable);
        }
    }

    // The agent keeps rewriting this file, which also holds trust and MCP servers. It gets a copy,
    // which it looks for in its folder once that is named.
    let state = options.claude_folder.as_ref().unwrap_or(&options.home).join(STATE);
    if let Ok(bytes) = std::fs::read(state) {
        layout.put(folder.join(STATE), Action::File(bytes));
    }
    // It refuses bypass mode as root without the second.
    Ok([("CLAUDE_CONFIG_DIR", folder.into()), ("IS_SANDBOX", "1".into())])
}
