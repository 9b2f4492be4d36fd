//! Links the binary statically on Linux with glibc, which nearly halves the start of a hook.
//!
//! The usual way is `-C target-feature=+crt-static` in `.cargo/config.toml`, but `cargo install
//! --git` reads no such file. So this script gives the linker a folder in which each shared library
//! that Rust asks for is a linker script that names the static one.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const SHARED: [&str; 7] = ["c", "dl", "gcc_s", "m", "pthread", "rt", "util"];
const STATIC: [&str; 4] = ["libc.a", "libm.a", "libgcc_eh.a", "libgcc.a"];

/// Where the C compiler keeps a static library, if it is installed.
fn locate(library: &str) -> Option<String> {
    let linker = env::var("RUSTC_LINKER").unwrap_or_else(|_| "cc".into());
    let output = Command::new(linker).arg(format!("-print-file-name={library}")).output().ok()?;
    let path = String::from_utf8(output.stdout).ok()?.trim().to_owned();
    Path::new(&path).is_absolute().then(|| format!("\"{path}\""))
}

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let variable = |name| env::var(name).unwrap_or_default();
    let is_dynamic_glibc = variable("TARGET").ends_with("-linux-gnu")
        && !variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static");
    if !is_dynamic_glibc || variable("HOST") != variable("TARGET") {
        return Ok(());
    }
    let Some(archives) = STATIC.into_iter().map(locate).collect::<Option<Vec<_>>>() else {
        println!("cargo::warning=static glibc is not installed, so darf will start more slowly");
        return Ok(());
    };
    let folder = PathBuf::from(variable("OUT_DIR"));
    for name in SHARED {
        fs::write(folder.join(format!("lib{name}.so")), format!("GROUP({})", archives.join(" ")))?;
    }
    println!("cargo::rustc-link-arg-bins=-L{}", folder.display());
    println!("cargo::rustc-link-arg-bins=-static-pie");
    Ok(())
}
