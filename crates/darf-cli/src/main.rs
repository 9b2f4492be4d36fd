//! The `darf` command.

fn main() {}
