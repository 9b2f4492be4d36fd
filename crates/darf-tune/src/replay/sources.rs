//! Finding the files of past work.

use std::fs;
use std::path::{Path, PathBuf};

use darf::{Error, Options};

/// How deep a folder is searched.
const DEPTH: usize = 8;

/// Files that are read one after the other, as one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recording {
    pub(super) files: Vec<PathBuf>,
    pub(super) bytes: u64,
}

/// Where Claude Code keeps the transcripts of `project`, or of all projects.
pub fn project_transcripts(options: &Options, project: Option<&Path>) -> PathBuf {
    let all = options.user_settings().with_file_name("projects");
    let name =
        |path: &Path| path.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    project.map_or(all.clone(), |project| all.join(name(project)))
}

/// darf's own log, if there is one.
pub fn own_log(options: &Options) -> Option<Recording> {
    let files = darf::audit_files(&options.state_folder).into_iter();
    let (sizes, files): (Vec<_>, Vec<_>) =
        files.filter_map(|file| Some((file.metadata().ok()?.len(), file))).unzip();
    (!files.is_empty()).then(|| Recording { files, bytes: sizes.iter().sum() })
}

/// These files, and the `.jsonl` files in these folders. The largest come first, so that no thread
/// is left with one at the end.
pub fn recordings(paths: &[PathBuf]) -> Result<Vec<Recording>, Error> {
    let mut found = Vec::new();
    paths.iter().try_for_each(|path| collect(path, DEPTH, &mut found))?;
    found.sort_by(|a, b| b.bytes.cmp(&a.bytes).then_with(|| a.files.cmp(&b.files)));
    found.dedup();
    Ok(found)
}

fn collect(path: &Path, depth: usize, found: &mut Vec<Recording>) -> Result<(), Error> {
    let metadata = path.metadata().map_err(Error::at(path))?;
    if !metadata.is_dir() {
        found.push(Recording { files: vec![path.to_owned()], bytes: metadata.len() });
        return Ok(());
    }
    for entry in fs::read_dir(path).map_err(Error::at(path))? {
        let entry = entry.map_err(Error::at(path))?;
        let (inner, is_folder) = (entry.path(), entry.file_type().is_ok_and(|kind| kind.is_dir()));
        let is_transcript = inner.extension().is_some_and(|it| it == "jsonl") && inner.is_file();
        if is_transcript || (is_folder && depth > 0) {
            collect(&inner, depth.saturating_sub(1), found)?;
        }
    }
    Ok(())
}
