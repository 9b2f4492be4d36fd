//! Checks `programs/*.toml` and compiles them into the two files that `programs::store` reads.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

#[path = "src/programs/schema.rs"]
#[expect(dead_code, reason = "the library reads the fields that checking does not")]
mod schema;
#[path = "src/programs/source.rs"]
mod source;
#[path = "src/model/vocabulary.rs"]
mod vocabulary;

use vocabulary::{Noun, Verb};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

#[derive(Default)]
struct Store {
    records: Vec<u8>,
    /// Each name with its program's offset and family.
    names: BTreeMap<String, (u32, String)>,
}

fn main() -> Outcome {
    println!("cargo::rerun-if-changed=programs");
    let entries = fs::read_dir("programs")?.map(|entry| entry.map(|entry| entry.path()));
    let mut paths = entries.collect::<Result<Vec<_>, _>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "toml"));
    paths.sort();
    let mut store = Store::default();
    for path in paths {
        if let Err(cause) = store.add(&path) {
            let cause = cause.to_string().replace('\n', " ");
            println!("cargo::error={}: {cause}", path.display());
        }
    }
    store.save(&PathBuf::from(env::var("OUT_DIR")?))
}

impl Store {
    fn add(&mut self, path: &Path) -> Outcome {
        let file = fs::read_to_string(path)?.parse::<toml::Table>()?;
        let family = path.file_stem().unwrap_or_default().to_string_lossy();
        for program in source::programs(&file, &family)? {
            let offset = self.append(&program)?;
            for name in program.names() {
                if let Some((_, other)) =
                    self.names.insert(name.into(), (offset, family.to_string()))
                {
                    return Err(format!("`{name}` is also described in {other}.toml").into());
                }
            }
        }
        Ok(())
    }

    fn append(&mut self, record: &impl serde::Serialize) -> Outcome<u32> {
        let offset = self.records.len().try_into()?;
        self.records.extend(postcard::to_allocvec(record).map_err(|cause| cause.to_string())?);
        Ok(offset)
    }

    fn save(mut self, folder: &Path) -> Outcome {
        let mut index = Vec::new();
        for (name, (offset, _)) in std::mem::take(&mut self.names) {
            index.extend(self.append(&(name, offset))?.to_le_bytes());
        }
        fs::write(folder.join("programs.index"), index)?;
        Ok(fs::write(folder.join("programs.records"), self.records)?)
    }
}
