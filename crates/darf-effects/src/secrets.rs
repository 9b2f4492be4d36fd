//! Recognises credentials by their shape, and the variables that hold them by their name.

use std::ops::Range;

use memchr::memmem;

use crate::{entries, listed, positions};

/// Words that make a name a credential's wherever they stand.
const SECRET_WORDS: &str = "secret secrets password passwd passphrase pass token credential \
    credentials creds apikey pat dsn cookie authorization";

/// Endings that do the same without a separator, as in `PGPASSWORD`.
const SECRET_ENDINGS: &str = "password passwd secret token apikey sshpass";

/// Words before `KEY` that say it is an index or a public key.
const OPEN_KEYS: &str = "public pub publishable cache sort primary foreign partition hash object \
    s3 row map idempotency project flag environment issue lookup group translation storage site \
    host routing config restore";

/// Last words that say the value is about a credential, and is not one.
const ABOUT_WORDS: &str = "file path dir folder url uri endpoint host name names id ids arn type \
    length len size count limit max min ttl expiry expires timeout lifetime header prefix enabled \
    required helper provider store mode policy budget usage rate domain ref stdin";

const KEY_BLOCK: &str = "-----BEGIN ";

/// No token without dots is shorter.
const TOKEN_BYTES: usize = 20;

/// Whether a variable or field called `name` is likely to hold a credential.
pub fn is_secret_name(name: &str) -> bool {
    // It holds a path.
    if name == "GOOGLE_APPLICATION_CREDENTIALS" {
        return false;
    }
    let words = words_of(name);
    let Some((last, before)) = words.split_last() else { return false };
    if listed(ABOUT_WORDS, last) || before.first().is_some_and(|w| listed("max min num has is", w))
    {
        return false;
    }
    let is_secret = |word: &String| {
        listed(SECRET_WORDS, word) || entries(SECRET_ENDINGS).any(|ending| word.ends_with(ending))
    };
    let is_key = last == "key" && before.last().is_some_and(|word| !listed(OPEN_KEYS, word));
    let is_login = listed("auth pwd", last) && !before.is_empty();
    is_key || is_login || words.iter().any(is_secret)
}

/// The words of a name in snake, kebab or camel case, in lower case.
fn words_of(name: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    let mut previous = ' ';
    for c in name.chars() {
        if c.is_ascii_alphanumeric() {
            let continues = previous.is_ascii_alphanumeric()
                && !(previous.is_ascii_lowercase() && c.is_ascii_uppercase());
            match words.last_mut() {
                Some(word) if continues => word.push(c.to_ascii_lowercase()),
                _ => words.push(c.to_ascii_lowercase().into()),
            }
        }
        previous = c;
    }
    words
}

/// Where `text` holds what looks like a live credential, in order and without overlap.
pub fn find(text: &str) -> Vec<Range<usize>> {
    let mut found = tokens(text);
    if text.contains(KEY_BLOCK) {
        found.extend(private_keys(text));
    }
    found.extend(url_passwords(text).filter(|at| !is_placeholder(slice(text, at))));
    merged(found)
}

/// Whether `text` gives a secret name a value that looks generated, as in `DB_PASSWORD=h7Kq2x9Lm`.
pub fn assigns_credential(text: &str) -> bool {
    assigned_values(text)
        .iter()
        .any(|at| looks_generated(slice(text, at).trim_end_matches(['`', ',', '.'])))
}

/// Whether a word changes between letters and digits as names and versions do not.
pub fn looks_generated(word: &str) -> bool {
    let bytes = word.as_bytes();
    let pairs = bytes.iter().zip(bytes.iter().skip(1));
    let changes = pairs.filter(|(a, b)| a.is_ascii_digit() != b.is_ascii_digit());
    bytes.len() >= 8
        && changes.count() >= 3
        && bytes.iter().any(u8::is_ascii_alphabetic)
        && bytes.iter().all(|byte| is_name_byte(*byte) || b"+/=!@#%".contains(byte))
        && !is_placeholder(word)
        && !word.to_ascii_lowercase().contains("test")
}

/// The parts of `text` that [`mask`] replaces, in order and without overlap.
pub fn hidden(text: &str) -> Vec<Range<usize>> {
    let mut hidden = find(text);
    hidden.extend(url_passwords(text));
    hidden.extend(assigned_values(text));
    hidden.extend(announced_values(text));
    merged(hidden)
}

/// `text` with credentials, and the values given to secret names, replaced by `***`.
pub fn mask(text: &str) -> String {
    let mut masked = String::with_capacity(text.len());
    let mut shown = 0;
    for range in hidden(text) {
        masked.push_str(slice(text, &(shown..range.start)));
        masked.push_str("***");
        shown = range.end;
    }
    masked.push_str(slice(text, &(shown..text.len())));
    masked
}

/// Whether a value only stands in for a credential, as in documentation and tests.
fn is_placeholder(value: &str) -> bool {
    let value = value.to_ascii_lowercase();
    let marks = "example placeholder xxxx your dummy fake changeme redacted sample **** 000000";
    value.contains(['$', '<', '{', crate::ANY])
        || entries(marks).any(|mark| value.contains(mark))
        || listed("password pass passwd pwd secret postgres root test user admin dev guest", &value)
}

fn slice<'t>(text: &'t str, range: &Range<usize>) -> &'t str {
    text.get(range.clone()).unwrap_or_default()
}

fn merged(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let overlaps = next.start <= kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    ranges
}

/// The end of the run of bytes from `start` that `keeps` accepts.
fn run_end(text: &str, start: usize, keeps: impl Fn(u8) -> bool) -> usize {
    let rest = text.as_bytes().get(start..).unwrap_or_default();
    start + rest.iter().position(|&byte| !keeps(byte)).unwrap_or(rest.len())
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}

/// The prefixes that issuers give their tokens, by first byte.
fn prefixes(first: u8) -> &'static str {
    match first {
        b'A' => "AKIA ASIA AIza AGE-SECRET-KEY-1 ATATT",
        b'S' => "SG.",
        b'd' => "dop_v1_ doo_v1_ dckr_pat_ dp.st. dp.pt. dapi",
        b'e' => "eyJ",
        b'g' => "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glrt- gldt- glsa_ gsk_",
        b'h' => "hf_ hvs. hvb.",
        b'l' => "lin_api_",
        b'n' => "npm_ nfp_ ntn_",
        b'p' => "pypi- pul- pscale_tkn_ pplx-",
        b'r' => "rk_live_ rubygems_ r8_",
        b's' => "sk- sk_live_ shpat_ shpss_ sbp_ sntrys_ sq0atp-",
        b't' => "tskey-",
        b'w' => "whsec_",
        b'x' => "xoxb- xoxp- xoxa- xoxs- xapp- xai-",
        b'y' => "ya29.",
        _ => "",
    }
}

fn tokens(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut start = 0;
    while let Some(&first) = text.as_bytes().get(start) {
        let end = run_end(text, start, is_name_byte);
        if end - start < TOKEN_BYTES && text.as_bytes().get(end) != Some(&b'.') {
            start = end + 1;
            continue;
        }
        let dotted = |prefix: &str| prefix.contains('.') || prefix == "eyJ";
        let rest = text.get(start..).unwrap_or_default();
        let prefix =
            prefixes(first).split_ascii_whitespace().find(|prefix| rest.starts_with(prefix));
        let dots = prefix.is_some_and(dotted);
        let end = run_end(text, end, |byte| dots && (is_name_byte(byte) || byte == b'.'));
        if prefix.is_some_and(|prefix| is_token(prefix, slice(text, &(start + prefix.len()..end))))
        {
            found.push(start..end);
        }
        start = end.max(start + 1);
    }
    found
}

/// Whether what follows a prefix is random enough for a token, unlike `npm_config_registry`.
fn is_token(prefix: &str, body: &str) -> bool {
    let mixes = |part: &str| {
        let has = |class: fn(&u8) -> bool| part.as_bytes().iter().any(class);
        has(u8::is_ascii_digit) || (has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase))
    };
    let shaped = match prefix {
        "AKIA" | "ASIA" => body.len() == 16 && !body.contains(char::is_lowercase),
        "eyJ" => body.len() >= 40 && body.split('.').filter(|part| part.len() > 8).count() == 3,
        _ => body.len() >= 20 && body.split(['-', '_']).any(|part| part.len() >= 12 && mixes(part)),
    };
    shaped && !is_placeholder(body)
}

/// Key blocks that have a body, unlike code that looks for the header.
fn private_keys(text: &str) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    let mut searched = 0;
    for start in memmem::find_iter(text.as_bytes(), KEY_BLOCK) {
        let label = start + KEY_BLOCK.len();
        let body = run_end(text, label, |byte| byte.is_ascii_alphanumeric() || byte == b' ');
        if start < searched || !slice(text, &(label..body)).contains("PRIVATE KEY") {
            continue;
        }
        let rest = slice(text, &(body..text.len()));
        let length = memmem::find(rest.as_bytes(), b"-----END ").unwrap_or(rest.len());
        searched = body + length;
        let is_base64 = |c: char| c.is_ascii_alphanumeric() || c == '+' || c == '/';
        if slice(rest, &(0..length)).split(|c| !is_base64(c)).any(|run| run.len() >= 32) {
            found.push(start..searched);
        }
    }
    found
}

fn url_passwords(text: &str) -> impl Iterator<Item = Range<usize>> {
    let colons = positions(b':', text.as_bytes());
    colons.filter(|at| text.get(*at..at + "://".len()) == Some("://")).filter_map(|at| {
        let start = at + "://".len();
        let end = run_end(text, start, |byte| !b"/ \t\r\n\"'".contains(&byte));
        let (login, _) = slice(text, &(start..end)).rsplit_once('@')?;
        let colon = login.find(':')?;
        Some(start + colon + 1..start + login.len()).filter(|range| !range.is_empty())
    })
}

/// The literal value that starts at `start`, after any blanks, and inside its quotes.
fn value_at(text: &str, start: usize) -> Option<Range<usize>> {
    let start = run_end(text, start, |byte| byte == b' ' || byte == b'\\');
    let range = match *text.as_bytes().get(start)? {
        quote @ (b'"' | b'\'') => start + 1..run_end(text, start + 1, |b| b != quote && b != b'\n'),
        _ => start..run_end(text, start, |b| !b.is_ascii_whitespace() && !b"\"';&|".contains(&b)),
    };
    (!range.is_empty() && !slice(text, &range).starts_with('$')).then_some(range)
}

/// The values in `NAME=value`, `name: value` and `"name": "value"`.
fn assigned_values(text: &str) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    let mut searched = 0;
    for (at, _) in text.bytes().enumerate().filter(|(_, byte)| matches!(byte, b'=' | b':')) {
        let Some(before) = text.get(searched..at) else { continue };
        searched = at + 1;
        let before = before.trim_end_matches(['"', '\'', ' ', '\\']);
        let name = before.rsplit(|c| !u8::try_from(c).is_ok_and(is_name_byte)).next();
        if let Some(value) = name.filter(|n| is_secret_name(n)).and_then(|_| value_at(text, at + 1))
            && !listed("Bearer Basic token", slice(text, &value))
        {
            searched = value.end;
            found.push(value);
        }
    }
    found
}

/// The values after `--password`, `Bearer` and the like, and in `-u user:password`.
fn announced_values(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let (mut start, mut previous) = (0, "");
    for word in entries(text) {
        let next = start + word.len() + 1;
        let announces = matches!(word.trim_start_matches(['"', '\'']), "Bearer" | "Basic")
            || (word == "token" && previous.ends_with(':'))
            || (word.starts_with("--") && !word.contains('=') && is_secret_name(word));
        if announces {
            found.extend(value_at(text, next).filter(|at| !slice(text, at).starts_with('-')));
        } else if matches!(word, "-u" | "--user")
            && let Some(login) = value_at(text, next)
            && let Some(colon) = slice(text, &login).find(':')
        {
            found.push(login.start + colon + 1..login.end);
        }
        (start, previous) = (next, word);
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Put together here so that scanners do not take this file for a leak.
    fn token(prefix: &str) -> String {
        format!("{prefix}{}", "a1B2c3D4e5F6".repeat(3))
    }

    #[test]
    fn knows_secret_names_from_their_neighbours() {
        let secret = "GITHUB_TOKEN PGPASSWORD apiKey STRIPE_LIVE_SECRET_KEY OPENAI_API_KEY DB_PASS \
            MYSQL_PWD x-api-key SECRET_KEY_BASE _authToken";
        for name in secret.split(' ') {
            assert!(is_secret_name(name), "{name}");
        }
        let plain = "TOKENIZERS_PARALLELISM SSH_AUTH_SOCK PWD PATH KEY MAX_TOKENS TOKEN_FILE \
            CACHE_KEY projectKey PUBLIC_KEY AUTHOR secret-id BYPASS";
        for name in plain.split(' ') {
            assert!(!is_secret_name(name), "{name}");
        }
    }

    #[test]
    fn finds_tokens_keys_and_url_passwords() {
        let key = format!("-----BEGIN RSA PRIVATE KEY-----\n{}\n", token(""));
        for secret in [token("ghp_"), token("sk-ant-"), token("hvs."), key] {
            let text = format!("é={secret}");
            assert_eq!(find(&text), vec![3..text.len()], "{secret}");
        }
        assert_eq!(find("postgres://app:h8Kq2@db/app"), vec![15..20]);
    }

    #[test]
    fn passes_over_placeholders_and_plain_words() {
        for text in [
            "npm_config_registry_for_everything",
            "sk-learn-is-a-library-for-python",
            "ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx1",
            "postgres://app:password@localhost/app",
            "https://x:$TOKEN@example.com",
            "if line == '-----BEGIN PRIVATE KEY-----':",
        ] {
            assert!(find(text).is_empty(), "{text}");
        }
    }

    #[test]
    fn tells_generated_values_from_names() {
        assert!(assigns_credential("use `DB_PASSWORD=h7Kq2x9Lm` there"));
        for text in ["secret = sha256Secret", "TOKEN=your-key-1a2b", "BUILD=h7Kq2x9Lm"] {
            assert!(!assigns_credential(text), "{text}");
        }
    }

    #[test]
    fn masks_values_given_to_secret_names() {
        for (text, masked) in [
            ("API_KEY=abc make", "API_KEY=*** make"),
            ("login --password 'a b' --user me", "login --password '***' --user me"),
            (r#"{"token": "abc", "n": 1}"#, r#"{"token": "***", "n": 1}"#),
            ("curl -H 'Authorization: Bearer abc' x", "curl -H 'Authorization: Bearer ***' x"),
            ("curl -u me:abc x", "curl -u me:*** x"),
            ("psql postgres://app:test@db/app", "psql postgres://app:***@db/app"),
            ("TOKEN=$OTHER cargo test", "TOKEN=$OTHER cargo test"),
        ] {
            assert_eq!(mask(text), masked);
        }
    }
}
