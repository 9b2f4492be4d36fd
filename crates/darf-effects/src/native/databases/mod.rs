//! Database clients and the statements given to them.

mod clients;
mod files;
mod mongo;
mod psql;
mod redis;
mod sql;

use crate::analyser::Loaded;
use crate::native::Describe;
use crate::native::arguments::Arguments;
use crate::run::Run;
use crate::{Noun, Operation, Origin, Text, Verb};

pub(crate) use files::run_sql_on_file;
pub(crate) use sql::is_sql;

pub(crate) fn find(name: &str) -> Option<Describe> {
    Some(match name {
        "psql" | "pgcli" => psql::describe,
        "sqlite3" | "sqlite" | "duckdb" | "litecli" => files::describe,
        "redis-cli" | "valkey-cli" | "keydb-cli" => redis::describe,
        "clickhouse" => clients::clickhouse,
        "mongosh" | "mongo" => mongo::describe,
        "mysql" | "mariadb" | "mycli" | "clickhouse-client" | "cqlsh" | "sqlcmd" | "snowsql"
        | "trino" | "presto" | "usql" => clients::describe,
        _ => return None,
    })
}

/// Reports what SQL does to the database at `places`.
pub(crate) fn run_sql(run: &mut Run<'_, '_>, sql: &Text, places: &[Text]) {
    for operation in sql::operations(run, sql) {
        report(run, operation, places);
    }
}

fn report(run: &mut Run<'_, '_>, mut operation: Operation, places: &[Text]) {
    if operation.verb == Verb::Inspect {
        run.output.absorb(&[Origin::Records(client(run))]);
    }
    operation.places = places.to_vec();
    run.operate(operation);
}

/// Reports a client that is started with nothing to run.
fn enter(run: &mut Run<'_, '_>, places: &[Text]) {
    report(run, Operation::new(Verb::Enter, Noun::Database), places);
}

fn client(run: &Run<'_, '_>) -> String {
    let command = run.analyser.analysis.command(run.id);
    command.and_then(|command| command.program()).unwrap_or("database").to_owned()
}

/// Where a client connects: the values of these options and variables, separated by spaces.
fn places(run: &Run<'_, '_>, args: &Arguments, options: &str, variables: &str) -> Vec<Text> {
    let set = variables.split(' ').filter_map(|name| run.variable(name));
    args.values(options).chain(set).cloned().collect()
}

/// What is piped or redirected into a client.
fn input(run: &Run<'_, '_>) -> Option<Text> {
    let stdin = &run.context.stdin;
    let file = match stdin.origins.as_slice() {
        [Origin::File(file)] if stdin.known().is_none() => Some(file),
        _ => None,
    };
    // A redirect gives a file's text as it is. A pipe may have changed it.
    match file.filter(|_| run.context.piped_from.is_none()).map(|file| run.load(file)) {
        Some(Loaded::Text(text)) => Some(stdin.with_value(text.value)),
        Some(Loaded::Missing) => Some(Text::default()),
        _ => Some(stdin.clone()).filter(|text| !text.value.is_empty()),
    }
}

/// The statements in a file. A missing file has none.
fn script(run: &mut Run<'_, '_>, file: &Text) -> Text {
    let is_missing = file.value != "-" && matches!(run.load(&run.locate(file)), Loaded::Missing);
    let text = run.contents(file);
    if is_missing && !file.value.starts_with("/dev/") { Text::default() } else { text }
}

/// Splits a script into SQL and the client's own commands, which are lines that `is_own` picks.
fn split_script(script: &Text, is_own: impl Fn(&str) -> bool) -> (Text, Vec<Text>) {
    let (own, sql): (Vec<_>, Vec<_>) =
        script.value.lines().partition(|line| is_own(line.trim_start()));
    let own = own.into_iter().map(|line| script.with_value(line.trim()));
    (script.with_value(sql.join("\n")), own.collect())
}
