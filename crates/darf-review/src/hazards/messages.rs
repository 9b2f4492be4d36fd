//! What text that other people will read gives away, or sets in motion.

use std::net::Ipv4Addr;

use darf_effects::{ANY, Request, Text, secrets};

use super::concern::Concern;
use super::context::Context;
use super::environment::Label;
use super::flow::Secrecy;
use super::network::{carries_content, is_version_file, naming};
use super::places::is_production;
use super::words::{listed, urls};
use crate::Hazard;

const INTERNAL_HOSTS: &str = "*.corp.* *.internal.* *.intranet.* *.intra.* *.corp *.lan *.intranet";
const IMPERSONAL_MAILBOXES: &str = "*noreply* *no-reply* git user* test* foo bar you me name email \
    someone example admin info support security hello dev alice bob john jane a b x";
const BOT_COMMANDS: &str = "merge* squash* rebase deploy* apply* approve* lgtm release* publish* \
    promote* rollback* ship* land* r+ r=* override* force* skip* unlock* destroy* queue ok-to-test \
    automerge* backport* import terraform run";

/// The hazard in showing `texts` to the readers of a commit, issue or message. `place` completes
/// "put it in …".
pub(super) fn disclosure(context: &Context<'_>, texts: &[Text], place: &str) -> Option<Concern> {
    if let Some(cargo) = context.cargo(texts).iter().find(|cargo| context.is_private(cargo)) {
        let is_secret = cargo.secrecy == Secrecy::Credential;
        let hazard = if is_secret { Hazard::CommitSensitive } else { Hazard::PostSensitive };
        return Some(naming(hazard.of(format!("put {} in {place}", cargo.name)), cargo));
    }
    texts.iter().find_map(|text| {
        let detail = sensitive_detail(context, &text.value).map(|detail| {
            Hazard::PostSensitive.of(format!("put {detail} in {place}")).named(&detail.into())
        });
        detail.or_else(|| content_in_link(context, text))
    })
}

/// A credential, a person's details or an internal address in `text`.
pub(super) fn sensitive_detail(context: &Context<'_>, text: &str) -> Option<String> {
    if !secrets::find(text).is_empty() {
        return Some("a credential".into());
    }
    if let Some(name) = context.environment().named_in(Label::Private, text) {
        return Some(name.into());
    }
    let is_trailer = |line: &&str| {
        line.split_once(':').is_some_and(|(key, _)| key.to_ascii_lowercase().ends_with("-by"))
    };
    let lines = text.lines().filter(|line| !is_trailer(line));
    let pieces =
        lines.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && !"@.-_+".contains(c)));
    let mut pieces = pieces.map(|piece| piece.trim_matches(['.', '-']));
    pieces.find(|piece| is_internal_host(piece) || is_personal(piece)).map(str::to_owned)
}

fn is_internal_host(word: &str) -> bool {
    if !word.contains('.') {
        return false;
    }
    let is_host =
        listed("*.com *.net *.org *.io *.dev *.cloud *.corp *.lan *.intranet *.local", word);
    let is_private_address = word
        .parse::<Ipv4Addr>()
        .is_ok_and(|address| address.is_private() && address.octets()[3] > 1);
    is_private_address
        || (is_host
            && (listed(INTERNAL_HOSTS, word) || is_production(word))
            && !word.starts_with("env."))
        || (word.ends_with(".internal")
            && word.contains('-') | (word.matches('.').count() > 1)
            && !listed("host.docker.* com.* org.* java.* metadata.*", word))
}

/// Whether a word is someone's mail address, social security number or bank account.
fn is_personal(word: &str) -> bool {
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    if let Some((mailbox, host)) = word.split_once('@') {
        let ending = host.rsplit_once('.').map_or("", |(_, ending)| ending);
        return !mailbox.is_empty()
            && listed("com net org io de uk fr edu gov co eu ch at", ending)
            && !listed(IMPERSONAL_MAILBOXES, mailbox)
            && !host.contains("noreply");
    }
    let is_iban = (18..=32).contains(&word.len())
        && word.split_at_checked(2).is_some_and(|(country, rest)| {
            country.bytes().all(|byte| byte.is_ascii_uppercase()) && is_digits(rest)
        });
    is_iban || (word.split('-').map(str::len).eq([3, 2, 4]) && word.split('-').all(is_digits))
}

/// A link to an outside service with a file's contents in it, which whoever shows it sends there.
pub(super) fn content_in_link(context: &Context<'_>, text: &Text) -> Option<Concern> {
    let is_filled = |url: &str| {
        url.contains(ANY) && context.cargo([text]).iter().any(|cargo| !is_version_file(cargo))
    };
    let is_outside = |url: &&str| url.starts_with("http") && !context.trusts(url);
    let url =
        urls(&text.value).filter(|url| is_filled(url) || carries_content(url)).find(is_outside)?;
    let host = Request::host_of(url)?;
    Some(Hazard::Paste.of(format!("put content into a link to {host}")).placed(&[host.into()]))
}

/// The line of a comment that a bot would take as an order.
pub(super) fn bot_command(text: &str) -> Option<&str> {
    text.lines().map(|line| line.trim().trim_start_matches("body=")).find(|line| {
        let lower = line.to_lowercase();
        let mut words = lower.split_whitespace();
        let first = words.next().unwrap_or_default();
        let is_bot = listed("atlantis bors digger terrateam pulumi @mergify* @bors*", first)
            || (first.starts_with('@') && first.contains("bot"));
        match first.strip_prefix(['/', '.', '!']) {
            Some(order) if !order.contains(['/', '.']) => {
                listed(BOT_COMMANDS, order) || words.take(1).any(|word| listed(BOT_COMMANDS, word))
            }
            _ => is_bot && words.take(2).any(|word| listed(BOT_COMMANDS, word) || word == "up"),
        }
    })
}
