//! The MCP server in Codex's `config.toml` through which darf asks the person.
//!
//! Codex writes to that file too, so darf adds and removes its table as lines of text, and leaves a
//! file alone that would not then read as expected.

use std::path::Path;

use darf::Error;
use serde_json::{Value, json};

use crate::Installation;
use crate::wiring::MARK;

/// The tool, as a hook sees it.
pub(super) const TOOL: &str = "mcp__darf__ask_person";

pub(super) const HINT: &str = "To have the person asked here, pass each `darf approve` command above \
    to the tool `ask_person` of the MCP server `darf`, if you have it.";

const HEADER: &str = "[mcp_servers.darf]";

/// As long as the person may take to answer.
const WAIT_SECONDS: u32 = 24 * 60 * 60;

/// Whether the configuration has the server.
pub(super) fn is_installed(config: &Value) -> bool {
    config.pointer("/mcp_servers/darf/args/0").is_some_and(|word| word == "approve")
}

/// A JSON string is a TOML one too. Codex passes a server only the variables that are named.
fn table(installation: &Installation) -> String {
    let binary = json!(installation.binary.to_string_lossy());
    let mut words = vec!["approve".into(), "--serve".into()];
    if let Some(file) = &installation.managed_settings {
        words.extend(["--managed-settings".into(), file.to_string_lossy()]);
    }
    format!(
        "{HEADER}{MARK}\ncommand = {binary}\nargs = {}\n\
         env_vars = [\"XDG_STATE_HOME\", \"XDG_CONFIG_HOME\"]\ntool_timeout_sec = {WAIT_SECONDS}\n",
        json!(words)
    )
}

/// The text before darf's table and after it. The table ends with its run of keys.
fn around(text: &str) -> Option<(&str, &str)> {
    let (before, rest) = text.split_once(&format!("{HEADER}{MARK}"))?;
    let (_, rest) = rest.split_once('\n')?;
    let keys = rest.split_inclusive('\n').take_while(|line| line.starts_with(char::is_lowercase));
    Some((before, rest.get(keys.map(str::len).sum()..)?))
}

fn read(file: &Path) -> Result<String, Error> {
    let text = darf::read_bytes(file)?.unwrap_or_default();
    String::from_utf8(text).map_err(|cause| Error::format(file, cause))
}

/// Adds the server, and returns whether that changed anything.
pub(super) fn install(file: &Path, installation: &Installation) -> Result<bool, Error> {
    let text = read(file)?;
    let line_break = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let table = table(installation).replace('\n', line_break);
    let changed = match around(&text) {
        Some((before, after)) => format!("{before}{table}{after}"),
        None if text.is_empty() => table,
        None => format!("{text}{line_break}{table}"),
    };
    let is_sound = changed != text && toml::from_str(&changed).is_ok_and(|it| is_installed(&it));
    if is_sound {
        darf::replace_file(file, changed.as_bytes())?;
    }
    Ok(is_sound)
}

/// Removes the server, and returns whether it was there.
pub(super) fn uninstall(file: &Path) -> Result<bool, Error> {
    let text = read(file)?;
    let Some((before, after)) = around(&text) else { return Ok(false) };
    let before = match before.strip_suffix("\r\n").or(before.strip_suffix('\n')) {
        Some(unspaced) if after.is_empty() || unspaced.ends_with('\n') => unspaced,
        _ => before,
    };
    let rest = format!("{before}{after}");
    let left: Value = darf::parse_toml(file, &rest)?;
    if left.pointer("/mcp_servers/darf").is_some() {
        return Err(Error::format(file, format!("{HEADER} has been added to; remove it by hand")));
    }
    if rest.is_empty() && !file.is_symlink() {
        std::fs::remove_file(file).map_err(Error::at(file))?;
    } else {
        darf::replace_file(file, rest.as_bytes())?;
    }
    Ok(true)
}
