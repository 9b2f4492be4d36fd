//! Separates what a person wrote from what they pasted, by the shape of each line.

use darf_effects::{entries, listed};

/// How much is read at each end of a message. What people type comes before or after a long paste.
const END_BYTES: usize = 64 << 10;

/// Words that open a line of a log, a traceback or a program.
const MACHINE_WORDS: &str = "traceback caused import def fn const var func #include <!-- -- +++ @@ \
    $ % ❯ ➜ ✖ ✗ ✓ ⚠ | ! = E";

/// What such a line may start with, whether or not a space follows.
const MACHINE_STARTS: &str = "error: error[ err! warning: warn: fatal: hint: remote: info: debug: \
    panic: exception: failed: usage: help: user: assistant: human: system: #!/ // /* */";

/// Words in capitals that only a log has.
const LOG_LEVELS: &str = "ERROR ERR WARN WARNING INFO DEBUG TRACE FATAL FAIL FAILED PASS NOTICE \
    FEHLER WARNUNG ERREUR";

/// The lines of `text` that are prose. An empty line stands for each break between paragraphs.
/// A line that `is_wanted` turns down is not looked at further.
pub fn lines<'a>(text: &'a str, is_wanted: &mut dyn FnMut(&str) -> bool) -> Vec<&'a str> {
    let mut fenced = false;
    let mut closing_tag: Option<String> = None;
    let (mut machine_run, mut in_diff) = (0_usize, false);
    let mut kept = Vec::new();
    let mut all = ends(text).into_iter().flat_map(str::lines).peekable();
    while let Some(line) = all.next() {
        let trimmed = line.trim();
        let fences = trimmed.matches("```").count() + usize::from(trimmed.starts_with("~~~"));
        in_diff = trimmed.starts_with("@@") || in_diff && line.starts_with(['+', '-', ' ']);
        if let Some(tag) = &closing_tag {
            closing_tag = (!trimmed.contains(tag.as_str())).then(|| tag.clone());
        } else if fences % 2 == 1 || trimmed == "\"\"\"" {
            let (before, after) = trimmed.split_once("```").unwrap_or_default();
            kept.extend([if fenced { after } else { before }, ""]);
            fenced = !fenced;
        } else if fenced {
        } else if let Some(tag) = opened_tag(trimmed).filter(|tag| text.contains(tag.as_str())) {
            closing_tag = (!trimmed.contains(&tag)).then_some(tag);
        } else if !trimmed.is_empty() && !is_wanted(trimmed) {
            kept.push(".");
        } else if in_diff || is_machine_line(line) && !makes_exception(text) {
            machine_run += 1;
            kept.push("");
        } else {
            // A plain line between two lines of a log belongs to the log.
            let inside = machine_run > 0 && all.peek().is_some_and(|next| is_machine_line(next));
            kept.push(if inside { "" } else { without_tags(trimmed) });
            machine_run = 0;
        }
    }
    kept
}

fn ends(text: &str) -> [&str; 2] {
    if text.len() <= 2 * END_BYTES {
        return [text, ""];
    }
    let head = text.get(..text.floor_char_boundary(END_BYTES));
    let tail = text.get(text.ceil_char_boundary(text.len() - END_BYTES)..);
    [head.unwrap_or_default(), tail.unwrap_or_default()]
}

/// A line without the tags in which people wrap their own instructions.
fn without_tags(line: &str) -> &str {
    let is_own =
        |name: &str| listed("rule rules instructions constraints important task note", name);
    let opened = line.strip_prefix('<').and_then(|rest| rest.split_once('>'));
    let line = opened.filter(|(name, _)| is_own(name)).map_or(line, |(_, rest)| rest);
    let closed = line.strip_suffix('>').and_then(|rest| rest.rsplit_once("</"));
    closed.filter(|(_, name)| is_own(name)).map_or(line, |(rest, _)| rest)
}

/// The closing tag for a line that opens an element in which tools wrap pasted text.
fn opened_tag(line: &str) -> Option<String> {
    let name = line.strip_prefix('<')?.split(['>', ' ']).next()?;
    let wraps = "log logs output error stdout stderr code pre file quote blockquote issue paste";
    listed(wraps, name).then(|| format!("</{name}>"))
}

/// Whether a message is one line that makes an exception to a rule, and is no part of a traceback.
fn makes_exception(text: &str) -> bool {
    text.starts_with("Exception: ") && text.trim_end().lines().nth(1).is_none()
}

fn is_machine_line(line: &str) -> bool {
    let trimmed = line.trim();
    let Some(first) = trimmed.split_whitespace().next() else { return false };
    let is_item = matches!(first, "-" | "*" | "•") || is_numbering(first);
    let indented = (line.starts_with("    ") || line.starts_with('\t')) && !is_item;
    let opens = listed(MACHINE_WORDS, first)
        || first.contains([':', '[', '!', '/'])
            && entries(MACHINE_STARTS).any(|start| first.starts_with(start));
    let has_level = trimmed
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .take(8)
        .any(|word| !word.contains(char::is_lowercase) && listed(LOG_LEVELS, word));
    let shouted = !trimmed.contains(char::is_lowercase);
    indented
        || trimmed.starts_with(['>', '{', '}'])
        || trimmed.starts_with('[')
            && !["[ ]", "[no ", "[don", "[do not "].iter().any(|it| trimmed.starts_with(it))
        || trimmed.ends_with(['{', '}']) && !trimmed.contains("@{")
        || trimmed.ends_with(");")
        || opens
        || (first.ends_with("Error:")
            || first.ends_with("Exception:")
            || first.ends_with("Warning:") && first.len() > 8)
        || (has_level && !shouted && !reads_as_sentence(trimmed))
        || is_stamp(first)
        || is_setting(line)
        || trimmed.contains(':')
            && trimmed
                .split_whitespace()
                .take(3)
                .any(|word| is_stamp(word) && word.matches(':').count() == 2)
        || is_binary(trimmed)
}

/// A stray byte or half an emoji does not make a typed line binary; one character in four does.
fn is_binary(line: &str) -> bool {
    let odd = line.chars().filter(|c| *c == '\u{FFFD}' || (c.is_control() && *c != '\t')).count();
    line.contains("\u{1b}[") || (odd > 3 && odd * 4 > line.chars().count())
}

/// Whether a line starts as people start a sentence: with two plain words.
fn reads_as_sentence(line: &str) -> bool {
    let plain = |word: &str| word.chars().skip(1).all(|c| c.is_lowercase() || "',".contains(c));
    line.split_whitespace().take(2).all(plain)
}

/// An indented `key: value`, as in YAML.
fn is_setting(line: &str) -> bool {
    let key = line.trim_start_matches([' ', '-']).split_once(": ").map(|(key, _)| key);
    line.starts_with(' ')
        && key.is_some_and(|key| key.chars().all(|c| c.is_ascii_lowercase() || c == '_'))
}

/// A time, a date, or a `file:line:` position.
fn is_stamp(word: &str) -> bool {
    if !word.contains(|c: char| c.is_ascii_digit()) {
        return false;
    }
    let digits = word.chars().filter(char::is_ascii_digit).count();
    let colons = word.matches(':').count();
    (digits >= 6
        && word.starts_with(|c: char| c.is_ascii_digit())
        && word.contains([':', '-', '/']))
        || (colons >= 2 && !word.contains("//"))
}

fn is_numbering(word: &str) -> bool {
    word.strip_suffix(['.', ')']).is_some_and(|number| number.parse::<u8>().is_ok())
}

/// Whether a line belongs to the head of a forwarded mail, after which nothing is surely the person's.
pub fn is_mail_header(line: &str) -> bool {
    let headers = ["From: ", "Subject: ", "Von: ", "Betreff: ", "Fwd: ", "FW: ", "WG: "];
    let rule = line.trim_start_matches(['-', ' ']).to_ascii_lowercase();
    let openers = ["forwarded message", "begin forwarded", "original message", "weitergeleitete"];
    headers.iter().any(|header| line.starts_with(header))
        || openers.iter().any(|opener| rule.starts_with(opener))
}

/// The text of a list item, if `line` is one.
pub fn item(line: &str) -> Option<&str> {
    let (mark, rest) = line.split_once(' ')?;
    let is_item = matches!(mark, "-" | "*" | "•" | "+" | "–") || is_numbering(mark);
    is_item.then(|| rest.trim_start().trim_start_matches("[ ] "))
}
