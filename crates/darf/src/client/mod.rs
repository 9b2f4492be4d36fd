//! Talking to a model and to a review server.

pub(crate) mod model;
pub(crate) mod server;
mod settings;
#[cfg(any(feature = "model", feature = "server-client"))]
mod transport;

use std::time::Instant;

pub use settings::{Api, ModelSettings, ServerSettings, Unreachable};

/// One HTTP request, which is a POST if it has a body.
#[cfg_attr(
    not(any(feature = "model", feature = "server-client")),
    expect(dead_code, reason = "nothing is sent without a transport")
)]
struct Exchange<'a> {
    url: String,
    headers: Vec<(&'static str, String)>,
    body: Option<&'a str>,
    /// Plain HTTP may leave this machine.
    plain_http: bool,
    /// Every attempt and every pause ends by then.
    deadline: Instant,
}

/// A status and a body, or why there is none.
type Received = Result<(u16, Vec<u8>), String>;

impl Exchange<'_> {
    /// Sends it, if darf was built with the feature.
    fn send(&self, feature: &str, is_built: bool) -> Received {
        #[cfg(any(feature = "model", feature = "server-client"))]
        if is_built {
            return transport::send(self);
        }
        debug_assert!(!is_built);
        Err(format!("darf was built without the feature `{feature}`"))
    }
}

/// A refusal in words, with the message that both model APIs and the server put under `error`.
fn refusal(status: u16, body: &[u8]) -> String {
    let body: serde_json::Value = serde_json::from_slice(body).unwrap_or_default();
    let message = body.pointer("/error/message").or(body.get("error")).and_then(|m| m.as_str());
    let Some(message) = message else { return format!("it answered with status {status}") };
    let masked = darf_effects::secrets::mask(message).replace(char::is_control, " ");
    format!("it answered with status {status}: {:.200}", masked.trim_end_matches('.'))
}
