//! Traffic to a host.

use serde::{Deserialize, Serialize};

use super::{ANY, NAME, Text};

/// A connection that a command makes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Request {
    /// A URL, or `host[:port]`, or `[user@]host:path`. Its origins are data carried in the address.
    pub url: Text,
    /// It may change something there: an upload, or a method that is not known to only ask.
    pub changes: bool,
    /// The HTTP method in capitals, if this is HTTP.
    pub method: Option<String>,
    /// Bodies and uploads. A file's contents are unknown text with that file as origin.
    pub body: Vec<Text>,
    /// Headers, cookies and logins.
    pub headers: Vec<Text>,
}

impl Request {
    /// A request that only fetches `url`.
    pub fn fetch(url: Text) -> Self {
        Self { url, ..Self::default() }
    }

    /// The host in lower case, without user, port or closing dot, if it is known.
    pub fn host(&self) -> Option<String> {
        Self::host_of(&self.url.value)
    }

    /// The host of a URL, of `host:port` or of `user@host:path`.
    pub fn host_of(address: &str) -> Option<String> {
        let is_scheme = |s: &str| s.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
        let is_web = |s: &str| crate::listed("http https ws wss ftp", &s.to_ascii_lowercase());
        let rest = match address.trim().split_once(':') {
            Some((scheme, rest)) if is_scheme(scheme) && rest.starts_with("//") => rest.get(2..)?,
            // Browsers and curl supply the slashes that are missing.
            Some((scheme, rest)) if is_web(scheme) => rest.trim_start_matches('/'),
            _ => address.trim(),
        };
        let authority = rest.split(['/', '?', '#']).next()?;
        // Browsers end the host at a backslash and curl does not, so neither reading is certain.
        // An unresolved stretch before the `@` may likewise hold a `/`.
        if authority.contains([ANY, '\\', '{']) {
            return None;
        }
        let host_and_port = authority.rsplit('@').next()?;
        let host = match host_and_port.strip_prefix('[') {
            Some(bracketed) => bracketed.split(']').next()?,
            None => host_and_port.split(':').next()?,
        };
        // Browsers drop tabs and newlines, and decode the rest.
        let plain = !host.is_empty()
            && host.is_ascii()
            && !host.contains([NAME, '%', '[', '\t', '\n', '\r']);
        plain.then(|| host.trim_end_matches('.').to_ascii_lowercase())
    }
}
