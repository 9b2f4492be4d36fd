//! MCP tools that drive a browser.

use super::Tool;
use crate::run::Run;
use crate::tools::files;
use crate::{Noun, Operation, Reading, Request, Text, Unknown, Verb, Writing};

const BROWSERS: &str = "browser playwright puppeteer chrome chromium firefox selenium devtools";

pub(super) fn serves(tool: &Tool<'_>) -> bool {
    tool.server.has(BROWSERS) || tool.name.has(BROWSERS)
}

pub(super) fn describe(run: &mut Run<'_, '_>, tool: &Tool<'_>) {
    for url in tool.values("url") {
        match url.value.strip_prefix("file://") {
            Some(file) => files::read(run, file),
            None if matches!(url.value.as_str(), "back" | "forward" | "about:blank") => {}
            None if url.value.starts_with("javascript:") => evaluate(run, &url),
            None => drop(run.request(Request::fetch(url))),
        }
    }
    if tool.name.has("evaluate eval javascript js script code") {
        let code = tool.value("function script code expression text javascript");
        evaluate(run, &code.unwrap_or_else(Text::unknown));
    }
    let mut operation = Operation::new(Verb::Drive, Noun::Desktop);
    operation.payload = tool.values("text value values fields");
    for file in tool.values("path paths filepath filename") {
        let file = files::path(run, &file.value);
        if tool.name.has("upload") {
            operation.payload.push(run.consume(&file, Reading::Contents));
        } else {
            run.write(&file, Writing::Replace, Text::unknown());
        }
    }
    if tool.name.has("cookie") {
        run.operate(Operation::new(Verb::Reveal, Noun::Secret).named("cookies"));
    }
    run.operate(operation);
}

/// A page's script acts with the person's logins, so one that can send anything is never plain.
fn evaluate(run: &mut Run<'_, '_>, code: &Text) {
    const SENDERS: &str = "fetch XMLHttpRequest sendBeacon WebSocket EventSource Image import eval \
        Function atob submit open cookie localStorage sessionStorage require setAttribute \
        createElement postMessage constructor";
    crate::code::run_in_browser(run, code);
    let mut words = code.value.split(|c: char| !c.is_alphanumeric());
    let sends = words.any(|word| crate::native::arguments::listed(SENDERS, word));
    if sends || code.known().is_none() || code.value.contains("//") {
        run.unknown(Unknown::Code("the script may send the page's data somewhere".into()));
    }
}
