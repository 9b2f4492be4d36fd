//! Bringing a database up to this version's schema.

use super::pool::Pool;
use super::sql::Parameter::Number;
use crate::Error;

/// In order. One that has been released is never changed.
const MIGRATIONS: [&str; 2] =
    [include_str!("migrations/1-sessions.sql"), include_str!("migrations/2-approvals.sql")];

/// Applies what is missing in one transaction, so replicas may start together.
pub(super) fn apply(pool: &Pool) -> Result<(), Error> {
    let migrated = pool.transact(|connection| {
        let dialect = connection.dialect();
        connection.run_script(dialect.exclude_others)?;
        connection
            .run_script("CREATE TABLE IF NOT EXISTS migrations (version BIGINT PRIMARY KEY)")?;
        let applied = connection.run("SELECT version FROM migrations", &[])?.len();
        if applied > MIGRATIONS.len() {
            return Err(Error::Database("a newer version of darf has migrated it".into()));
        }
        for (version, script) in (1..).zip(MIGRATIONS).skip(applied) {
            connection.run_script(&script.replace("{serial}", dialect.serial))?;
            connection.run("INSERT INTO migrations VALUES ($1)", &[Number(version)])?;
        }
        Ok(true)
    });
    migrated.map(drop)
}
