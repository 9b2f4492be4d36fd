//! Links the binary so that a hook starts quickly on Linux with glibc. Page faults are most of its
//! time, so it is linked statically, and what it runs is laid out to fit one huge page.
//!
//! The usual way to link statically is `-C target-feature=+crt-static` in `.cargo/config.toml`, but
//! `cargo install --git` reads no such file. So this script gives the linker a folder in which each
//! shared library that Rust asks for is a linker script that names the static one.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const HOOK_CODE: &str = "hook-code.txt";
const SHARED: [&str; 7] = ["c", "dl", "gcc_s", "m", "pthread", "rt", "util"];
const STATIC: [&str; 4] = ["libc.a", "libm.a", "libgcc_eh.a", "libgcc.a"];

/// Only LLD knows these. The first keeps all but the hook's segment off the boundaries of huge
/// pages, where each touch would map 2 MB. Since LLD 21 the second, despite its name, writes the
/// file in one piece, which the kernel caches in large pages.
const LLD_OPTIONS: &str = "-Wl,--image-base=0x210000,--mmap-output-file";

/// Where the C compiler keeps a static library, if it is installed.
fn locate(library: &str) -> Option<String> {
    let linker = env::var("RUSTC_LINKER").unwrap_or_else(|_| "cc".into());
    let output = Command::new(linker).arg(format!("-print-file-name={library}")).output().ok()?;
    let path = String::from_utf8(output.stdout).ok()?.trim().to_owned();
    Path::new(&path).is_absolute().then(|| format!("\"{path}\""))
}

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-changed={HOOK_CODE}");
    println!("cargo::rustc-check-cfg=cfg(hook_segment)");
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
    // At a fixed address there are no pointers to relocate, which would touch dozens of pages.
    let mut arguments = vec![format!("-L{}", folder.display()), "-static".into(), "-no-pie".into()];
    if variable("PROFILE") == "release" {
        let script = folder.join("hook.ld");
        fs::write(&script, linker_script(&fs::read_to_string(HOOK_CODE)?))?;
        if add_if_it_works(&mut arguments, format!("-T{}", script.display()), &folder)? {
            println!("cargo::rustc-cfg=hook_segment");
            add_if_it_works(&mut arguments, LLD_OPTIONS.into(), &folder)?;
        }
    }
    arguments.iter().for_each(|argument| println!("cargo::rustc-link-arg-bins={argument}"));
    Ok(())
}

/// Each line of the list, which `scripts/order-hook-code` writes, is a member of a C library or a
/// pattern for the name of a Rust function.
///
/// The functions go into a segment of their own, with the constants that have no name. Nothing may
/// touch it before `src/start.rs` has asked for a huge page, so the C library stays outside. The
/// variables that every process writes share a few pages, since each costs a copy.
fn linker_script(list: &str) -> String {
    let (members, functions): (Vec<_>, Vec<_>) = list.lines().partition(|it| it.ends_with(".o"));
    let library = |sections: &str| -> String {
        members.iter().map(|member| format!("*:{member}({sections})\n")).collect()
    };
    let sections = |name| format!("*(.text.{name} .text.unlikely.{name} .rodata.{name})\n");
    let functions: String = functions.into_iter().map(sections).collect();
    let (code, constants) = (library(".text .text.*"), library(".rodata .rodata.*"));
    let variables = library(".data .data.rel .data.rel.local .bss");
    format!(
        "SECTIONS {{ .rodata.start : {{ {constants} *libc.a:*(.rodata.str*) }} }} INSERT BEFORE .eh_frame;
         SECTIONS {{
           .text.hook : ALIGN(2M) {{
             darf_hook_start = .;
             *.rcgu.o(.rodata.cst* .rodata.str* .rodata..L*)
             {functions}
             . = MAX(ABSOLUTE(.), ABSOLUTE(darf_hook_start) + 2M);
             darf_hook_end = .;
           }}
           .text.start ALIGN(64K) + 64K : AT(ADDR(.text.start)) {{
             *crt*.o(.text) *(.text.start .iplt) {code}
           }}
         }} INSERT AFTER .eh_frame;
         SECTIONS {{
           .data.start : {{ {variables} *.rcgu.o(.data .data._* .bss._*) }}
         }} INSERT AFTER .data;"
    )
}

/// Linkers differ, so an argument is first tried on an empty program, which must also run.
fn add_if_it_works(arguments: &mut Vec<String>, new: String, folder: &Path) -> io::Result<bool> {
    fs::write(folder.join("probe.rs"), "fn main() {}")?;
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()));
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    rustc.args(flags.split_terminator('\u{1f}'));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.args(arguments.iter().chain([&new]).map(|argument| format!("-Clink-arg={argument}")));
    let works = rustc.arg("probe.rs").current_dir(folder).output()?.status.success()
        && Command::new(folder.join("probe")).status().is_ok_and(|status| status.success());
    arguments.extend(works.then_some(new));
    Ok(works)
}
