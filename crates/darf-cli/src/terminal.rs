//! Printing text that came from an agent or a file.

/// `text` with the characters that steer a terminal, or reorder a line, written as escapes.
pub fn inert(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if steers(c) {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// Prints a line to standard output, with all that could steer the terminal made inert.
macro_rules! say {
    ($($part:tt)*) => {
        std::io::Write::write_all(
            &mut std::io::stdout(),
            ($crate::terminal::inert(&format!($($part)*)) + "\n").as_bytes(),
        )
    };
}
pub(crate) use say;

/// As [`inert`], with line breaks as escapes too, so that the text cannot forge a line of a list.
pub fn one_line(text: &str) -> String {
    inert(text).replace('\n', "\\n")
}

/// Prints JSON on one line. What JSON leaves unescaped and could steer the terminal is escaped too.
pub fn print_json(json: &impl ToString) -> std::io::Result<()> {
    let mut line = String::new();
    for c in json.to_string().chars() {
        if steers(c) {
            line += &format!("\\u{:04x}", u32::from(c));
        } else {
            line.push(c);
        }
    }
    std::io::Write::write_all(&mut std::io::stdout(), (line + "\n").as_bytes())
}

fn steers(c: char) -> bool {
    let reorders = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    (c.is_control() && !matches!(c, '\n' | '\t')) || reorders
}
