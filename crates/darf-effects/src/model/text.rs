//! Text that may be only partly known, and where its content came from.

use serde::{Deserialize, Serialize};

use super::Location;
use super::location::last_name;

/// Stands in a [`Text`] for a stretch that could be anything, `..` and a leading `-` included.
pub const ANY: char = '\u{FFFF}';

/// Stands in a [`Text`] for names listed from the disk, as `find` or a glob yields them, or for a
/// number. It may span folders, but never climbs out of the folder before it and is never an option.
pub const NAME: char = '\u{FFFE}';

/// Where data came from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    /// The contents of a file, or of everything in a folder.
    File(Location),
    /// The answer from a URL.
    Download(String),
    /// An environment variable that the call did not set.
    Variable(String),
    /// The whole environment, as `env` prints it.
    Environment,
    /// A credential that the named program hands out, as `gh auth token` does.
    Credential(String),
    /// Rows or objects fetched by the named client from a database, cluster or account.
    Records(String),
    /// The data was decoded or decompressed on the way, so it cannot be read in the call.
    Decoded,
}

/// A word, a variable's value or a stream. Unresolved stretches are [`ANY`] or [`NAME`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Text {
    /// The characters.
    pub value: String,
    /// What flowed into it.
    pub origins: Vec<Origin>,
    /// The glob that produced this word, whether or not it matched anything.
    pub glob: Option<String>,
    /// An unresolved stretch was unquoted, so this may be several words or none.
    pub splits: bool,
    /// It starts with an unresolved variable or substitution that may be empty.
    pub may_start_empty: bool,
}

impl Text {
    /// Text of which nothing is known.
    pub fn unknown() -> Self {
        Self::from(ANY.to_string())
    }

    /// Unknown text from one origin.
    pub fn from_origin(origin: Origin) -> Self {
        Self { origins: vec![origin], ..Self::unknown() }
    }

    /// The characters, if all are known.
    pub fn known(&self) -> Option<&str> {
        (self.value.is_ascii() || !self.value.contains([ANY, NAME])).then_some(&self.value)
    }

    /// The characters before the first unresolved stretch.
    pub fn known_prefix(&self) -> &str {
        self.value.split([ANY, NAME]).next().unwrap_or_default()
    }

    /// Whether this could turn out to be an option, or to hold one, without showing it.
    pub fn may_hide_option(&self) -> bool {
        self.value.starts_with(ANY) || (self.splits && self.value.contains(ANY))
    }

    /// Other characters from the same origins, such as the part after `--flag=`.
    pub fn with_value(&self, value: impl Into<String>) -> Self {
        Self { value: value.into(), origins: self.origins.clone(), ..Self::default() }
    }

    /// Notes that data from `origins` flowed into this text.
    pub fn absorb(&mut self, origins: &[Origin]) {
        // A repeated origin does no harm, and looking through all of them would be quadratic.
        const COMPARED: usize = 64;
        for origin in origins {
            if !self.origins.iter().take(COMPARED).any(|known| known == origin) {
                self.origins.push(origin.clone());
            }
        }
    }

    /// Appends `other`.
    pub fn push(&mut self, other: &Text) {
        self.value.push_str(&other.value);
        self.absorb(&other.origins);
    }

    /// The glob of text that stands for all that is in a folder, as a plain `ls` prints it.
    pub(crate) fn whole_listing(&self) -> Option<String> {
        let is_unlisted = || self.value.trim_end_matches(['\n', '\0', '/']).ends_with(NAME);
        let takes_all = |glob: &&String| last_name(glob.trim_end_matches('/')) == "*";
        self.glob.as_ref().filter(takes_all).filter(|_| is_unlisted()).cloned()
    }

    /// Appends what a command prints. A whole listing stays one while nothing else is printed.
    pub(crate) fn push_output(&mut self, other: &Text) {
        if !other.value.is_empty() {
            self.glob = other.whole_listing().filter(|_| self.value.is_empty());
        }
        self.push(other);
    }

    /// The words joined by spaces, as `eval` and `ssh` join them.
    pub fn join(words: &[Text]) -> Self {
        let mut joined = Self::default();
        for (index, word) in words.iter().enumerate() {
            if index > 0 {
                joined.value.push(' ');
            }
            joined.push(word);
        }
        joined
    }
}

impl From<String> for Text {
    fn from(value: String) -> Self {
        Self { value, ..Self::default() }
    }
}

impl From<&str> for Text {
    fn from(value: &str) -> Self {
        Self::from(value.to_owned())
    }
}

impl std::fmt::Display for Text {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&printable(&self.value))
    }
}

/// `value` with its unresolved stretches as people would write them.
pub(super) fn printable(value: &str) -> String {
    value.replace(ANY, "…").replace(NAME, "*")
}
