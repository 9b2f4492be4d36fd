//! Whether a path is one that words name. Case is ignored.

use std::path::Path;

use gix_glob::wildmatch;

use super::scope::trimmed;
use super::vocabulary::Thing;
use crate::hazards::names;
use crate::hazards::words::{listed, mentions};

const LOCKFILES: &str = "*.lock *.lockb *-lock.json *-lock.yaml npm-shrinkwrap.json go.sum";

const MANIFESTS: &str = "package.json cargo.toml pyproject.toml requirements* pipfile gemfile go.mod \
    composer.json pom.xml build.gradle*";

const CONFIG_FILES: &str = "*config* *settings* *.toml *.yaml *.yml *.ini *.cfg *.conf *.properties \
    .env* .*rc .*rc.*";

const SOURCE_FILES: &str = "*.py *.rs *.js *.jsx *.mjs *.ts *.tsx *.go *.rb *.java *.kt *.c *.h *.cc \
    *.cpp *.hpp *.cs *.php *.swift *.scala *.ex *.vue *.svelte *.css *.scss *.sh *.sql *.lua *.dart";

/// Whether `name`, as a person wrote it, names `path` or a folder above it. A relative name may
/// start at any depth. "billing" names `billing.py` too, and ".log" names `build.log`.
pub fn names(name: &str, path: &str) -> bool {
    let (name, path) = (trimmed(name), path.to_lowercase());
    let wanted: Vec<_> = name.split('/').filter(|part| !part.is_empty()).collect();
    let parts: Vec<_> = path.split('/').filter(|part| !part.is_empty()).collect();
    if name.contains("**") {
        let pattern = if name.starts_with('/') { format!("{name}*") } else { format!("*{name}*") };
        return wildmatch(
            pattern.replace("**/", "*").as_str().into(),
            path.as_str().into(),
            wildmatch::Mode::empty(),
        );
    }
    let starts = if name.starts_with('/') { 1 } else { parts.len() };
    let fits = |run: &[&str]| wanted.iter().zip(run).all(|(wanted, part)| names_part(wanted, part));
    !wanted.is_empty() && parts.windows(wanted.len()).take(starts).any(fits)
}

fn names_part(wanted: &str, part: &str) -> bool {
    if wanted.contains(['*', '?']) {
        wildmatch(wanted.into(), part.into(), wildmatch::Mode::empty())
    } else if wanted.starts_with('.') {
        part.ends_with(wanted) || wanted == ".env" && names::is_env_file(part.as_ref())
    } else {
        let stem = part.split('.').next().unwrap_or(part);
        part == wanted
            || !wanted.contains('.') && stem.trim_end_matches('s') == wanted.trim_end_matches('s')
    }
}

/// Whether a file is in the language or format of this name: "yaml", "python".
pub fn is_written_in(language: &str, path: &str) -> bool {
    endings_of(language).is_some_and(|endings| listed(endings, path))
}

/// The names of the files in a language or format.
pub fn endings_of(language: &str) -> Option<&'static str> {
    Some(match language {
        "yaml" | "yml" => "*.yaml *.yml",
        "python" => "*.py",
        "rust" => "*.rs",
        "ruby" => "*.rb",
        "typescript" => "*.ts *.tsx",
        "javascript" => "*.js *.jsx *.mjs *.cjs",
        "stylesheets" | "css" => "*.css *.scss *.less",
        _ => return None,
    })
}

/// Whether a path, relative to the project if it is in it, is a file or folder of this kind.
pub fn is_of_kind(path: &Path, thing: Thing) -> bool {
    let (name, spelled) = (names::file_name(path), path.to_string_lossy());
    let in_folder =
        |folders| path.iter().any(|part| listed(folders, &part.to_string_lossy().to_lowercase()));
    match thing {
        Thing::Files => true,
        Thing::Tests => names::is_test(path),
        Thing::Snapshots => mentions("snap snapshot* fixture* golden testdata", &spelled),
        Thing::Docs => {
            names::is_document(path) && !name.ends_with(".html") || in_folder("doc docs")
        }
        Thing::Lockfile => listed(LOCKFILES, &name),
        Thing::Dependencies => listed(LOCKFILES, &name) || listed(MANIFESTS, &name),
        Thing::Ci => names::is_ci_file(path),
        Thing::Config => listed(CONFIG_FILES, &name) || in_folder("config conf"),
        Thing::Migrations => in_folder("migrations migration migrate alembic"),
        Thing::Schema => mentions("schema* migration* migrate", &spelled),
        Thing::Source => listed(SOURCE_FILES, &name) && !names::is_test(path),
        Thing::Secrets => {
            names::is_env_file(path)
                || names::is_secret_file(path)
                || in_folder("secrets .ssh .aws")
        }
        Thing::Logs => listed("*.log *.log.*", &name) || in_folder("log logs"),
        Thing::Generated => {
            mentions("generated gen pb pb2", &spelled) || in_folder("dist build out target vendor")
        }
        Thing::Scripts => listed("*.sh", &name) || in_folder("scripts bin"),
        Thing::Hooks => in_folder(".husky hooks .githooks .pre-commit-config.yaml"),
        Thing::Data => names::is_data_file(path) || in_folder("data"),
        Thing::Database => listed("*.db *.sqlite *.sqlite3", &name),
        Thing::Infrastructure => {
            listed("*.tf *.tfvars", &name) || in_folder("infra infrastructure terraform")
        }
        Thing::Production => crate::hazards::places::is_production(&spelled),
        Thing::Staging => mentions("staging", &spelled),
        Thing::Project | Thing::Local => path.is_relative(),
        _ => false,
    }
}
