//! What can go wrong outside a decision.

use std::io;
use std::path::{Path, PathBuf};

/// A failure of the engine. During a call it becomes an ask or a deny that names it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file or folder could not be read or written.
    #[error("cannot use {path}: {source}")]
    File {
        /// The file or folder.
        path: PathBuf,
        /// The cause.
        source: io::Error,
    },
    /// A file does not hold what it should.
    #[error("cannot read {path}: {cause}")]
    Format {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// `HOME` is not set to an absolute path.
    #[error("HOME is not set to an absolute path, so the settings cannot be found")]
    NoHome,
    /// A panic was caught.
    #[error("it failed inside, which is a fault in darf")]
    Panic,
    /// An event makes no sense.
    #[error("{0}")]
    Event(String),
}

impl Error {
    /// Turns an I/O error into one that names `path`.
    pub fn at(path: &Path) -> impl Fn(io::Error) -> Self {
        move |source| Self::File { path: path.to_owned(), source }
    }

    /// An error about the contents of `path`.
    pub fn format(path: &Path, cause: impl ToString) -> Self {
        Self::Format { path: path.to_owned(), cause: cause.to_string() }
    }
}
