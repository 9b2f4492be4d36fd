//! One way to run a statement on either database. Statements are written in the SQL that both know.

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use postgres::types::{ToSql, Type};
use rusqlite::types::{Value, ValueRef};

use crate::Error;

const WAIT: Duration = Duration::from_secs(5);

/// The value of a `$1`.
#[derive(Clone, Copy)]
pub(super) enum Parameter<'a> {
    Number(i64),
    Text(&'a str),
    /// Text or `NULL`.
    Optional(Option<&'a str>),
}

/// A row of numbers, texts and nulls.
pub(super) struct Row(Vec<Value>);

impl Row {
    pub fn number(&self, column: usize) -> i64 {
        if let Some(Value::Integer(number)) = self.0.get(column) { *number } else { 0 }
    }

    pub fn optional(&self, column: usize) -> Option<String> {
        if let Some(Value::Text(text)) = self.0.get(column) { Some(text.clone()) } else { None }
    }

    pub fn text(&self, column: usize) -> String {
        self.optional(column).unwrap_or_default()
    }
}

pub(super) trait Connection: Send {
    /// Runs one statement. Its parameters must first appear in the order of their numbers.
    fn run(&mut self, sql: &'static str, values: &[Parameter<'_>]) -> Result<Vec<Row>, Error>;

    /// Runs statements that have no parameters.
    fn run_script(&mut self, sql: &str) -> Result<(), Error>;

    fn dialect(&self) -> &'static Dialect;
}

/// What the two databases spell differently.
pub(super) struct Dialect {
    pub begin: &'static str,
    /// Keeps other replicas from migrating until the transaction ends.
    pub exclude_others: &'static str,
    /// The type of a key that counts up.
    pub serial: &'static str,
}

pub(super) fn sqlite(path: &Path) -> Result<Box<dyn Connection>, Error> {
    let connection = rusqlite::Connection::open(path)?;
    connection.busy_timeout(WAIT)?;
    connection.set_prepared_statement_cache_capacity(32);
    // A commit then survives a kill at once, and a power cut from the next checkpoint on.
    connection.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")?;
    Ok(Box::new(connection))
}

impl Connection for rusqlite::Connection {
    fn run(&mut self, sql: &'static str, values: &[Parameter<'_>]) -> Result<Vec<Row>, Error> {
        let values = values.iter().map(|value| match *value {
            Parameter::Number(number) => ValueRef::Integer(number),
            Parameter::Text(text) | Parameter::Optional(Some(text)) => text.into(),
            Parameter::Optional(None) => ValueRef::Null,
        });
        let mut statement = self.prepare_cached(sql)?;
        let columns = statement.column_count();
        let rows = statement.query_map(rusqlite::params_from_iter(values), |row| {
            (0..columns).map(|column| row.get(column)).collect::<Result<_, _>>().map(Row)
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    fn run_script(&mut self, sql: &str) -> Result<(), Error> {
        Ok(self.execute_batch(sql)?)
    }

    fn dialect(&self) -> &'static Dialect {
        &Dialect { begin: "BEGIN IMMEDIATE", exclude_others: "", serial: "INTEGER PRIMARY KEY" }
    }
}

struct Postgres {
    client: postgres::Client,
    prepared: HashMap<&'static str, postgres::Statement>,
}

pub(super) fn postgres(url: &str) -> Result<Box<dyn Connection>, Error> {
    let mut config: postgres::Config = url.parse()?;
    let mut client =
        config.connect_timeout(WAIT).tcp_user_timeout(WAIT).connect(postgres::NoTls)?;
    // A replica that freezes in a transaction must not hold a session's row for ever.
    client.batch_execute("SET idle_in_transaction_session_timeout = '5s'")?;
    Ok(Box::new(Postgres { client, prepared: HashMap::new() }))
}

impl Connection for Postgres {
    fn run(&mut self, sql: &'static str, values: &[Parameter<'_>]) -> Result<Vec<Row>, Error> {
        let statement = match self.prepared.get(sql) {
            Some(statement) => statement.clone(),
            None => {
                let statement = self.client.prepare(sql)?;
                self.prepared.entry(sql).or_insert(statement).clone()
            }
        };
        // PostgreSQL's text cannot hold a NUL.
        let storable = |text: &str| text.replace('\0', "\u{fffd}");
        let boxed = |value: &Parameter<'_>| -> Box<dyn ToSql + Sync> {
            match *value {
                Parameter::Number(number) => Box::new(number),
                Parameter::Text(text) => Box::new(storable(text)),
                Parameter::Optional(text) => Box::new(text.map(storable)),
            }
        };
        let values: Vec<_> = values.iter().map(boxed).collect();
        let values: Vec<_> = values.iter().map(|value| &**value).collect();
        self.client.query(&statement, &values)?.iter().map(postgres_row).collect()
    }

    fn run_script(&mut self, sql: &str) -> Result<(), Error> {
        Ok(self.client.batch_execute(sql)?)
    }

    fn dialect(&self) -> &'static Dialect {
        &Dialect {
            begin: "BEGIN",
            exclude_others: "SELECT pg_advisory_xact_lock(hashtext('darf migrations'))",
            serial: "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY",
        }
    }
}

fn postgres_row(row: &postgres::Row) -> Result<Row, Error> {
    let values = row.columns().iter().enumerate().map(|(index, column)| match *column.type_() {
        Type::INT8 => row.try_get::<_, Option<i64>>(index).map(Value::from),
        _ => row.try_get::<_, Option<String>>(index).map(Value::from),
    });
    Ok(Row(values.collect::<Result<_, _>>()?))
}
