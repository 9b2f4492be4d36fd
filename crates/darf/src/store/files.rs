//! Reading and writing files without hanging, tearing or leaking them.

use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, fchown};
use std::path::Path;
use std::string::FromUtf8Error;
use std::time::{Duration, Instant};

use darf_effects::secrets;
use rustix::fs::OFlags;
use serde::de::DeserializeOwned;

use crate::{Error, limits};

/// Opening a FIFO would otherwise wait for its other end.
fn without_blocking() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.custom_flags(OFlags::NONBLOCK.bits().cast_signed());
    options
}

pub(crate) fn is_missing(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

/// Opens a regular file and gives its size, or `None` if there is nothing at `path`.
pub fn open_regular(path: &Path) -> Result<Option<(File, u64)>, Error> {
    let file = match without_blocking().read(true).open(path) {
        Err(error) if is_missing(&error) => return Ok(None),
        opened => opened.map_err(Error::at(path))?,
    };
    let metadata = file.metadata().map_err(Error::at(path))?;
    if !metadata.is_file() {
        return Err(Error::format(path, "it is not a regular file"));
    }
    Ok(Some((file, metadata.len())))
}

/// Adds the rest of a file of this `size` to `bytes`.
pub(crate) fn read_rest(
    path: &Path,
    file: &File,
    size: u64,
    bytes: &mut Vec<u8>,
) -> Result<(), Error> {
    if size > limits::FILE_BYTES {
        let limit = limits::FILE_BYTES >> 20;
        return Err(Error::format(path, format!("it is larger than the limit of {limit} MB")));
    }
    let left = size.saturating_sub(bytes.len() as u64);
    bytes.reserve(left as usize);
    file.take(left).read_to_end(bytes).map(drop).map_err(Error::at(path))
}

/// The contents of a regular file, or `None` if there is nothing at `path`.
pub fn read_bytes(path: &Path) -> Result<Option<Vec<u8>>, Error> {
    let Some((file, size)) = open_regular(path)? else { return Ok(None) };
    let mut bytes = Vec::new();
    read_rest(path, &file, size, &mut bytes)?;
    Ok(Some(bytes))
}

/// The text of `bytes` without a byte-order mark.
pub(crate) fn decode(bytes: Vec<u8>) -> String {
    // Valid text is not copied, which matters for `~/.claude.json`.
    let lossy = |error: FromUtf8Error| String::from_utf8_lossy(error.as_bytes()).into_owned();
    let text = String::from_utf8(bytes).unwrap_or_else(lossy);
    text.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(text)
}

/// The text of a regular file without its byte-order mark, or `None` if there is nothing at `path`.
pub fn read_text(path: &Path) -> Result<Option<String>, Error> {
    Ok(read_bytes(path)?.map(decode))
}

/// Reads the `text` of the TOML file at `path`. The parser's own error would quote the line, which
/// may hold a key.
pub fn parse_toml<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T, Error> {
    toml::from_str(text).map_err(|cause| {
        let before = text.bytes().take(cause.span().map_or(0, |span| span.start));
        let line = before.filter(|byte| *byte == b'\n').count() + 1;
        Error::format(path, format!("line {line}: {}", secrets::mask(cause.message().trim())))
    })
}

/// Opens a file that only its owner can read for appending, and makes its folders if need be.
pub(crate) fn open_private(path: &Path) -> Result<File, Error> {
    let open = || without_blocking().read(true).append(true).create(true).mode(0o600).open(path);
    match (open(), path.parent()) {
        (Err(error), Some(folder)) if error.kind() == ErrorKind::NotFound => {
            DirBuilder::new().recursive(true).mode(0o700).create(folder).and_then(|()| open())
        }
        (opened, _) => opened,
    }
    .map_err(Error::at(path))
}

/// Opens and locks a private file, and gives its size. The lock ends with the process.
pub(crate) fn open_locked(path: &Path) -> Result<(File, u64), Error> {
    let begun = Instant::now();
    let mut pause = Duration::from_micros(50);
    loop {
        let file = open_private(path)?;
        match file.try_lock() {
            Ok(()) => {
                // The last holder may have put a new file in this one's place.
                let metadata = file.metadata().map_err(Error::at(path))?;
                if metadata.nlink() > 0 {
                    return Ok((file, metadata.len()));
                }
            }
            Err(TryLockError::WouldBlock) => std::thread::sleep(pause),
            Err(TryLockError::Error(error)) => return Err(Error::at(path)(error)),
        }
        if begun.elapsed() > limits::LOCK {
            return Err(Error::at(path)(io::Error::other("another process holds its lock")));
        }
        pause = (pause * 2).min(Duration::from_millis(2));
    }
}

/// Replaces a file in one step, so that nobody sees half of it. A symlink is written through, and
/// an existing file keeps its owner and permissions; a new one is readable by its owner alone.
pub fn replace_file(path: &Path, contents: &[u8]) -> Result<(), Error> {
    let present = fs::metadata(path).ok();
    if present.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        return Err(Error::at(path)(io::Error::other("it is not a regular file")));
    }
    let target = crate::disk::real_path(path).map_err(Error::at(path))?;
    let replace = || {
        let folder = target.parent().ok_or(ErrorKind::IsADirectory)?;
        fs::create_dir_all(folder)?;
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        draft.write_all(contents)?;
        if let Some(metadata) = &present {
            // Only root may give a file away, and only root would lock its owner out.
            let _ = fchown(draft.as_file(), Some(metadata.uid()), Some(metadata.gid()));
            draft.as_file().set_permissions(metadata.permissions())?;
        }
        draft.as_file().sync_data()?;
        draft.persist(&target).map(drop).map_err(|failed| failed.error)
    };
    replace().map_err(Error::at(path))
}
