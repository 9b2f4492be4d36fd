//! All that the server keeps, in SQLite or PostgreSQL.

mod approvals;
mod audit;
mod migrations;
mod pool;
mod postgresql;
mod sessions;
mod sql;
mod sqlite;
mod tokens;

use std::fs::File;
use std::time::{Duration, SystemTime};

pub(crate) use approvals::Waiting;
pub(crate) use audit::{Entry, PAGE_ROWS, Record, Retry};
use pool::{Connect, Pool};
pub(crate) use sessions::{Change, SessionKey};
use sha2::{Digest, Sha256};
use sql::Parameter::Number;
pub(crate) use tokens::SIGN_IN_SECONDS;
pub use tokens::{Role, Token};

use crate::Error;

const POSTGRES_CONNECTIONS: usize = 8;
const DAY: i64 = 24 * 60 * 60 * 1000;
const BATCH_PAUSE: Duration = Duration::from_millis(10);

/// The server's database.
pub struct Store {
    pool: Pool,
    /// For searches and checkpoints, which may be slow and must not hold up decisions.
    aside: Pool,
    /// It is dropped last, since closing a file lifts every lock that the process has on it.
    sqlite_file: Option<File>,
}

impl Store {
    /// Opens a `postgres://` URL, or else an SQLite file that is made if need be, and migrates it.
    pub fn open(database: &str) -> Result<Self, Error> {
        let (connect, size, sqlite_file): (Connect, _, _) = match database.split_once("://") {
            Some(("postgres" | "postgresql", _)) => {
                (postgresql::connect, POSTGRES_CONNECTIONS, None)
            }
            Some((scheme, _)) => {
                let cause = format!("give a file's path or a postgres:// URL, not {scheme}://");
                return Err(Error::Database(cause));
            }
            // It would become a file's name, password and all, and each replica would have its own.
            None if database
                .split(' ')
                .any(|word| word.starts_with("host=") || word.starts_with("dbname=")) =>
            {
                let cause = "give PostgreSQL as a postgres:// URL, not as keywords";
                return Err(Error::Database(cause.into()));
            }
            None => {
                let file = sqlite::create_private(database.as_ref())
                    .map_err(|cause| Error::Database(format!("{database}: {cause}")))?;
                // It has one writer, and a second connection would lose its cache at every commit.
                (sqlite::connect, 1, Some(file))
            }
        };
        let pool = |size| Pool::new(size, connect, database);
        let store = Self { pool: pool(size), aside: pool(1), sqlite_file };
        migrations::apply(&store.pool)?;
        Ok(store)
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        self.pool.run("SELECT version FROM migrations", &[]).map(drop)
    }

    /// Removes what is older than `days`. The trail goes in batches, between which others get a turn.
    pub(crate) fn sweep(&self, days: u32) -> Result<(), Error> {
        let limit = &[Number(now() - DAY * i64::from(days))];
        let oldest = "DELETE FROM events WHERE time < $1 \
                      AND id IN (SELECT id FROM events ORDER BY id LIMIT 500) RETURNING id";
        while self.pool.first(oldest, limit)?.is_some() {
            std::thread::sleep(BATCH_PAUSE);
        }
        let swept = self.pool.transact(|connection| {
            for sql in [
                "DELETE FROM notes WHERE (owner, session) IN \
                 (SELECT owner, id FROM sessions WHERE active < $1)",
                "DELETE FROM sessions WHERE active < $1",
                "DELETE FROM approvals WHERE expires < $1",
                "DELETE FROM sign_ins WHERE expires < $1",
            ] {
                connection.run(sql, limit)?;
            }
            Ok(true)
        });
        swept.map(drop)
    }
}

/// Milliseconds since 1970.
pub(crate) fn now() -> i64 {
    let since = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    i64::try_from(since.as_millis()).unwrap_or(i64::MAX)
}

/// The SHA-256 of several parts, in hexadecimal.
pub(crate) fn digest(parts: &[&[u8]]) -> String {
    let hash = parts.iter().fold(Sha256::new(), |hash, part| {
        hash.chain_update((part.len() as u64).to_le_bytes()).chain_update(part)
    });
    format!("{:x}", hash.finalize())
}

/// 256 random bits, in hexadecimal.
pub(crate) fn random() -> Result<String, Error> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(Error::Random)?;
    Ok(digest(&[&bytes]))
}
