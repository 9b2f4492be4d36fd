//! Patterns for hosts.

use super::wildcard;

/// Whether `pattern` matches `host`, which is in lower case and has no closing dot.
pub fn matches(pattern: &str, host: &str) -> bool {
    if pattern == "*" {
        return true;
    }
    let pattern = pattern.trim_end_matches('.').to_ascii_lowercase();
    let parent = pattern.strip_prefix("*.");
    let mut labels = host.rsplit('.');
    let agrees = |part| labels.next().is_some_and(|label| wildcard::matches(part, label));
    parent.unwrap_or(&pattern).rsplit('.').all(agrees)
        && labels.next().is_some() == parent.is_some()
}

/// The host of `example.com`, `example.com:8080` or `https://example.com/*`: an address that names
/// a site and no page on it.
pub(super) fn whole_site(address: &str) -> Option<&str> {
    let rest = address.split_once("://").map_or(address, |(_, rest)| rest);
    let (authority, page) = rest.split_once('/').unwrap_or((rest, ""));
    let (host, port) = authority.split_once(':').unwrap_or((authority, ""));
    let is_port = port.chars().all(|c| c.is_ascii_digit());
    (is_port && page.chars().all(|c| c == '*')).then_some(host)
}
