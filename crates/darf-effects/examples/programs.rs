//! Checks the examples in the given files of program descriptions, without a rebuild.

use std::path::PathBuf;
use std::process::ExitCode;

use darf_effects::programs::check_examples;

fn main() -> ExitCode {
    let mut status = ExitCode::SUCCESS;
    for path in std::env::args_os().skip(1).map(PathBuf::from) {
        let text = std::fs::read_to_string(&path);
        let text = text.map_err(|cause| format!("{}: {cause}", path.display()));
        let faults = match text.and_then(|text| check_examples(&path, &text)) {
            Ok(mismatches) => mismatches.iter().map(ToString::to_string).collect(),
            Err(cause) => vec![cause],
        };
        for fault in faults {
            println!("{fault}");
            status = ExitCode::FAILURE;
        }
    }
    status
}
