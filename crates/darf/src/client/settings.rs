//! The tables `[model]` and `[server]` of darf's configuration.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::read_text;

/// The protocol that a model speaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Api {
    /// Anthropic's Messages API.
    Anthropic,
    /// OpenAI's chat completions, which llama.cpp, Ollama and vLLM offer too.
    OpenAi,
}

/// The model that is asked about unsure calls.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct ModelSettings {
    /// Its protocol.
    pub api: Api,
    /// The base address, with or without `/v1`, or the endpoint's whole address.
    pub url: String,
    /// The model's name.
    pub name: String,
    /// The file that holds the API key.
    pub key_file: Option<PathBuf>,
    /// The environment variable that holds it.
    pub key_variable: Option<String>,
    /// Seconds for an answer, retries included.
    #[serde(default = "seconds::<15>")]
    pub timeout: u32,
    /// Plain HTTP may leave this machine.
    #[serde(default)]
    pub plain_http: bool,
}

/// What decides while the review server cannot be reached.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Unreachable {
    /// Local review.
    #[default]
    Local,
    /// Nothing: every call that reaches review is denied.
    Deny,
}

/// The review server.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct ServerSettings {
    /// Its address.
    pub url: String,
    /// The file that holds the agent's token.
    pub token_file: Option<PathBuf>,
    /// The environment variable that holds it.
    pub token_variable: Option<String>,
    /// Seconds for an answer, retries included.
    #[serde(default = "seconds::<2>")]
    pub timeout: u32,
    /// What decides while it cannot be reached.
    #[serde(default)]
    pub unreachable: Unreachable,
    /// Seconds for which an unattended ask waits for a person on the server's page.
    #[serde(default)]
    pub approval_wait: u32,
    /// Plain HTTP may leave this machine.
    #[serde(default)]
    pub plain_http: bool,
}

fn seconds<const COUNT: u32>() -> u32 {
    COUNT
}

/// The credential in a file or a variable, if either is named.
pub(super) fn credential(
    file: Option<&Path>,
    variable: Option<&str>,
    home: &Path,
) -> Result<Option<String>, String> {
    let text = match (file, variable) {
        (Some(file), _) => {
            let path = file.strip_prefix("~").map_or_else(|_| file.into(), |rest| home.join(rest));
            // A relative path would let the repository choose the credential.
            if !path.is_absolute() {
                return Err(format!("{} is not an absolute path", path.display()));
            }
            let text = read_text(&path).map_err(|error| error.to_string())?;
            text.ok_or_else(|| format!("{} does not exist", path.display()))?
        }
        // The credential itself may have been put in the name's place.
        (None, Some(name)) => std::env::var(name)
            .map_err(|_| format!("{} is not set", darf_effects::secrets::mask(name)))?,
        (None, None) => return Ok(None),
    };
    Ok(Some(text.trim().to_owned()))
}
