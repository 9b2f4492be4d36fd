//! How much input is analysed. Past a limit, the rest of the call is an unknown effect.

/// The longest command or script, in bytes.
pub const COMMAND_BYTES: usize = 1 << 20;

/// The deepest nesting of shell syntax, wrappers and scripts.
pub const NESTING: usize = 200;

/// The most commands followed in one call, each turn of a loop counted.
pub const COMMANDS: usize = 20_000;

/// The most words that one word may expand to.
pub const EXPANSION: usize = 10_000;

/// The most work done for one call, counted roughly in bytes that are built or copied. It stops
/// what is short to write and huge to expand, such as a variable that doubles a hundred times.
pub const WORK: usize = 64 << 20;

pub(crate) fn too_deep() -> String {
    format!("the call is nested more than {NESTING} deep")
}

pub(crate) fn too_much_work() -> String {
    format!("the call expands to more than {} MB", WORK >> 20)
}

/// The most paths of one command that each keep a copy of its filters. More are read unfiltered.
pub const FILTERED_PATHS: usize = 64;
