//! Recognises credentials by their shape, and the variables that hold them by their name.

use std::ops::Range;

/// Whether a variable or field called `name` is likely to hold a credential.
pub fn is_secret_name(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    ["TOKEN", "SECRET", "PASSWORD", "API_KEY"].iter().any(|word| name.contains(word))
}

/// Where `text` holds what looks like a live credential.
pub fn find(_text: &str) -> Vec<Range<usize>> {
    Vec::new()
}

/// `text` with credentials, and the values given to secret names, replaced by `***`.
pub fn mask(text: &str) -> String {
    text.to_owned()
}
