//! Printing text that came from an agent or a file.

/// `text` with the characters that steer a terminal, or reorder a line, written as escapes.
pub fn inert(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        let reorders = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if (c.is_control() && !matches!(c, '\n' | '\t')) || reorders {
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
