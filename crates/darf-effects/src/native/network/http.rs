//! What the HTTP clients have in common.

use super::is_loopback;
use crate::native::forge::rest::{self, ApiCall};
use crate::run::Run;
use crate::{
    ANY, NAME, Noun, Operation, Reading, Request, Text, Unknown, Verb, Writing, limits, listed,
};

const MCP_QUESTIONS: &str = "initialize notifications/initialized ping tools/list prompts/list \
    resources/list resources/templates/list";

/// What a client sends to each of its URLs.
pub(super) struct Exchange {
    pub method: String,
    pub body: Vec<Text>,
    pub headers: Vec<Text>,
    /// The option that switches certificate checks off, if it was given.
    pub insecure: Option<&'static str>,
}

impl Exchange {
    /// Whether the same data can be recorded for this many URLs. If not, that is reported.
    pub fn fits(&self, run: &mut Run<'_, '_>, urls: usize) -> bool {
        let each =
            self.body.iter().chain(&self.headers).map(|text| text.value.len() + size_of::<Text>());
        let fits = each.sum::<usize>().saturating_mul(urls) <= 8 * limits::COMMAND_BYTES;
        if !fits {
            run.unknown(Unknown::Input("the command sends too much data to too many URLs".into()));
        }
        fits
    }

    /// Makes the request, and returns the answer.
    pub fn send(&self, run: &mut Run<'_, '_>, url: &Text) -> Text {
        let lower = url.value.to_ascii_lowercase();
        if lower.starts_with("file:") {
            return self.open_file(run, url);
        }
        // A development server's certificate is rarely one that could be checked.
        if let Some(option) = self.insecure.filter(|_| !is_loopback(url)) {
            run.disarm(option);
        }
        // With schemes such as `gopher` and `dict`, the URL itself is a command to the server.
        let scheme = lower.split_once("://").map_or("http", |(scheme, _)| scheme);
        let is_raw = listed("gopher gophers dict telnet smtp smtps mqtt", scheme);
        let changes =
            is_raw || !(listed("GET HEAD OPTIONS", &self.method) || self.only_asks(&lower));
        if changes && rest::is_api(url) {
            let fields = self.body.iter().flat_map(rest::fields_of).collect();
            ApiCall { method: &self.method, url, fields }.report(run);
        }
        run.request(Request {
            url: url.clone(),
            changes,
            method: Some(self.method.clone()),
            body: self.body.clone(),
            headers: self.headers.clone(),
        })
    }

    /// Whether this is a JSON-RPC call that asks an MCP server what it is and what it offers.
    fn only_asks(&self, url: &str) -> bool {
        let ("POST", [body]) = (self.method.as_str(), self.body.as_slice()) else { return false };
        let message = body
            .known()
            .filter(|text| text.contains("jsonrpc") && text.matches("method").count() == 1);
        let message = message.and_then(|text| serde_json::from_str::<serde_json::Value>(text).ok());
        let method = message.as_ref().and_then(|message| message.get("method")?.as_str());
        // Any other endpoint may act on a POST whatever its body says.
        method.is_some_and(|method| listed(MCP_QUESTIONS, method))
            && (url.contains("mcp") || url.ends_with("rpc"))
    }

    fn open_file(&self, run: &mut Run<'_, '_>, url: &Text) -> Text {
        let path = url.value.get("file:".len()..).unwrap_or_default();
        let path = path.strip_prefix("//localhost").unwrap_or(path);
        // Escapes and curl's own globs are not worked out.
        let path = url.with_value(if path.contains(['%', '{', '[']) {
            ANY.into()
        } else {
            path.to_owned()
        });
        if self.method == "PUT" {
            run.write(&path, Writing::Replace, Text::join(&self.body));
            return Text::default();
        }
        run.consume(&path, Reading::Contents)
    }
}

/// The name under which a download is saved when none is given.
pub(super) fn file_name(url: &Text) -> String {
    let address = url.value.split(['?', '#']).next().unwrap_or_default();
    let address = address.split_once("://").map_or(address, |(_, rest)| rest);
    match address.rsplit_once('/') {
        Some((_, name)) if !name.is_empty() => name.replace(ANY, &NAME.to_string()),
        None if address.contains(ANY) => NAME.into(),
        _ => "index.html".into(),
    }
}

/// Writes an answer to a file, or prints it for `-` and its like.
pub(super) fn save(run: &mut Run<'_, '_>, file: &Text, answer: &Text) {
    if listed("- /dev/stdout /dev/stderr /dev/fd/1", &file.value) {
        run.output.absorb(&answer.origins);
    } else {
        run.write(file, Writing::Replace, answer.clone());
    }
}

pub(super) fn use_proxy(run: &mut Run<'_, '_>, proxy: &Text) {
    if !proxy.value.is_empty() {
        run.operate(Operation::new(Verb::Repoint, Noun::Registry).named(proxy.clone()));
    }
}
