//! Reads and checks the TOML form of program descriptions. The build script shares this module.

use toml::{Table, Value};

use super::schema::{Entry, Flag, Program, Role};

/// The programs in one file. An error names the program and the key.
pub fn programs<'t>(file: &'t Table, family: &'t str) -> Result<Vec<Program<'t>>, String> {
    let read = |(name, value): (&'t String, &'t Value)| {
        program(name, family, value).map_err(|cause| format!("program `{name}`: {cause}"))
    };
    file.iter().map(read).collect()
}

fn program<'t>(name: &'t str, family: &'t str, value: &'t Value) -> Result<Program<'t>, String> {
    let mut program = Program { name, family, ..Program::default() };
    let (mut does, mut operands, mut examples) = (None, None, 0);
    each(value, |key, value| {
        match key {
            "about" => program.about = text(value)?,
            "also" => program.also = text(value)?,
            "does" => does = Some(text(value)?),
            "operands" => operands = Some(text(value)?),
            "whole-words" => program.whole_words = switch(value)?,
            "abbreviates" => program.abbreviates = switch(value)?,
            "place-variables" => program.place_variables = text(value)?,
            "options" => program.options = flags(value)?,
            "commands" => each(value, |pattern, value| {
                program.entries.push(entry(pattern, value)?);
                Ok(())
            })?,
            "examples" => each(value, |_, value| text(value).map(|_| examples += 1))?,
            _ => return Err("there is no such key".into()),
        }
        Ok(())
    })?;
    match does {
        Some(does) => {
            program.entries.insert(0, checked(Entry { does, operands, ..Entry::default() })?);
        }
        None if operands.is_some() => return Err("`operands` needs `does`, even if empty".into()),
        None => {}
    }
    if program.about.is_empty() {
        return Err("`about` is missing".into());
    }
    if examples == 0 {
        return Err("it has no `examples`".into());
    }
    Ok(program)
}

fn entry<'t>(pattern: &'t str, value: &'t Value) -> Result<Entry<'t>, String> {
    let mut entry = Entry { pattern, ..Entry::default() };
    match value.as_str() {
        Some(does) => entry.does = does,
        None => each(value, |key, value| {
            match key {
                "does" => entry.does = text(value)?,
                "operands" => entry.operands = Some(text(value)?),
                "options" => entry.options = flags(value)?,
                _ => return Err("there is no such key".into()),
            }
            Ok(())
        })?,
    }
    checked(entry)
}

fn checked(entry: Entry<'_>) -> Result<Entry<'_>, String> {
    entry.deeds().map_err(|cause| format!("`does`: {cause}"))?;
    let slots = entry.slots().map_err(|cause| format!("`operands`: {cause}"))?;
    let is_switch = |role| {
        use Role::{All, Disarm, DryRun, Global, InPlace, IsPlace};
        matches!(role, DryRun | All | Global | InPlace | Disarm | IsPlace)
    };
    let fault = if slots.iter().filter(|slot| slot.repeats).count() > 1 {
        "only one role may end in `...`"
    } else if slots.iter().rev().skip(1).any(|slot| slot.role.takes_the_rest()) {
        "a command, tool or task must come last"
    } else if slots.iter().any(|slot| is_switch(slot.role)) {
        "one of these roles is for options only"
    } else {
        return Ok(entry);
    };
    Err(format!("`operands`: {fault}"))
}

fn flags(value: &Value) -> Result<Vec<Flag<'_>>, String> {
    let mut flags = Vec::new();
    each(value, |spellings, roles| {
        if !spellings.split_ascii_whitespace().all(|spelling| spelling.starts_with('-')) {
            return Err("an option starts with `-`".into());
        }
        let flag = Flag { spellings, roles: text(roles)? };
        flag.roles()?;
        flags.push(flag);
        Ok(())
    })?;
    Ok(flags)
}

/// Visits each key of a table, and names it in any error.
fn each<'t>(
    table: &'t Value,
    mut visit: impl FnMut(&'t str, &'t Value) -> Result<(), String>,
) -> Result<(), String> {
    let mut pairs = table.as_table().ok_or("expected a table")?.iter();
    pairs
        .try_for_each(|(key, value)| visit(key, value).map_err(|cause| format!("`{key}`: {cause}")))
}

fn text(value: &Value) -> Result<&str, String> {
    value.as_str().ok_or_else(|| "expected a string".into())
}

fn switch(value: &Value) -> Result<bool, String> {
    value.as_bool().ok_or_else(|| "expected true or false".into())
}
