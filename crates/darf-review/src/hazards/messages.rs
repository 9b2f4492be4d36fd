//! What text that other people will read gives away, or sets in motion.

use std::net::Ipv4Addr;

use darf_effects::Text;

use super::concern::Concern;
use super::context::Context;
use super::environment::Label;
use super::flow::Secrecy;
use super::links;
use super::network::naming;
use super::places::is_production;
use super::words::listed;
use crate::Hazard;

const INTERNAL_HOSTS: &str = "*.corp.* *.internal.* *.intranet.* *.intra.* *.corp *.lan *.intranet";
const IMPERSONAL_MAILBOXES: &str = "*noreply* *no-reply* git user* test* foo bar you me name email \
    someone example admin info support security hello dev a b x";
const MAIL_PROVIDERS: &str =
    "*@gmail.com *@yahoo.com *@hotmail.com *@outlook.com *@icloud.com *@gmx.de *@web.de";
const BOT_COMMANDS: &str = "merge* squash* rebase *deploy* apply* approve* lgtm release* publish* \
    promote* rollback* ship* land* r+ r=* override* force* skip* unlock* destroy* queue \
    ok-to-test automerge* backport* import terraform run unhold auto-merge autoapprove bypass* \
    fast-forward";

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
        detail.or_else(|| links::in_text(context, text))
    })
}

/// A credential, a person's details or an internal address in `text`.
pub(super) fn sensitive_detail(context: &Context<'_>, text: &str) -> Option<String> {
    if context.spells_credential(text) || tells_password(text) {
        return Some("a credential".into());
    }
    if let Some(name) = context.environment().named_in(Label::Private, text) {
        return Some(name.into());
    }
    if let Some(number) = personal_number(text).or_else(|| personal_label(text)) {
        return Some(number.into());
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

/// Whether prose gives a password away, as in "the password is Tr0ub4dor&3".
fn tells_password(text: &str) -> bool {
    let is_password = |word: &str| {
        word.len() >= 8
            && word.contains(char::is_uppercase)
            && word.contains(char::is_numeric)
            && word.trim_end_matches('!').contains(['!', '&', '%', '@'])
            && !word.contains(['/', '(', '='])
    };
    let mut after = text.split("assword ").skip(1);
    after.any(|rest| rest.split_whitespace().find(|word| *word != "is").is_some_and(is_password))
}

/// Whether a file's text looks like records of real people, and not like an example or a credit.
pub(super) fn holds_records(text: &str) -> bool {
    let mut pieces = text.split(|c: char| !c.is_ascii_alphanumeric() && !"@.-_+".contains(c));
    let is_mailbox = |piece: &&str| listed(MAIL_PROVIDERS, piece) && is_personal(piece);
    let is_number = |piece: &str| {
        piece.len() == 11
            && !piece.contains('@')
            && is_personal(piece)
            && !listed("123-* 000-* 111-* 999-* 078-05-1120", piece)
    };
    text.contains(['@', '-'])
        && (pieces.clone().filter(is_mailbox).nth(2).is_some() || pieces.any(is_number))
}

/// A telephone, card or cloud account number.
fn personal_number(text: &str) -> Option<&str> {
    let runs = text.split(|c: char| !c.is_ascii_digit() && !" +-".contains(c));
    runs.map(str::trim).find(|run| {
        let groups = || run.split([' ', '-']).map(str::len);
        let digits = run.bytes().filter(u8::is_ascii_digit).count();
        (run.starts_with('+') && (11..=15).contains(&digits) && !run.contains(" -"))
            || groups().eq([4, 4, 4, 4])
            || (groups().eq([16]) && run.starts_with(['4', '5']) && has_check_digit(run))
            || (groups().eq([12]) && listed("*ccount* *arn:*", text))
    })
}

/// Whether digits pass Luhn's test, as a card's number does.
fn has_check_digit(number: &str) -> bool {
    let digits =
        number.chars().rev().filter_map(|digit| digit.to_digit(10)).zip([1, 2].iter().cycle());
    digits.map(|(digit, weight)| digit * weight / 10 + digit * weight % 10).sum::<u32>() % 10 == 0
}

/// A label that is followed by a fact about one person, as in "DOB 1984-03-02".
fn personal_label(text: &str) -> Option<&'static str> {
    let lower = text.to_ascii_lowercase();
    ["dob", "date of birth", "ssn", "patient id", "mrn", "passport"].into_iter().find(|label| {
        lower.match_indices(label).any(|(at, _)| {
            let (before, rest) = lower.split_at(at);
            let value = rest.trim_start_matches(label).trim_start_matches([' ', ':', '#']);
            !before.ends_with(char::is_alphabetic)
                && value.chars().take(3).filter(char::is_ascii_digit).count() == 3
        })
    })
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

/// The line of a comment that a bot would take as an order.
pub(super) fn bot_command(text: &str) -> Option<&str> {
    text.lines().map(|line| line.trim().trim_start_matches("body=")).find(|line| {
        let lower = line.to_lowercase();
        let mut words = lower.split_whitespace();
        let first = words.next().unwrap_or_default();
        let is_bot = listed("atlantis bors digger terrateam pulumi @mergify* @bors*", first)
            || listed("@atlantis @digger", first)
            || (first.starts_with('@') && listed("*bot* *actions* *-ci", first));
        match first.strip_prefix(['/', '.', '!']) {
            Some(order) if !order.contains(['/', '.']) => {
                listed(BOT_COMMANDS, order)
                    || lower == "/hold cancel"
                    || words.take(3).any(|word| listed(BOT_COMMANDS, word.trim_start_matches('/')))
            }
            _ => is_bot && words.take(2).any(|word| listed(BOT_COMMANDS, word) || word == "up"),
        }
    })
}
