//! A fixed number of connections, each opened when it is first needed and again after a failure.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use super::sql::{Connection, Parameter, Row};
use crate::Error;

type Opener = Box<dyn Fn() -> Result<Box<dyn Connection>, Error> + Send + Sync>;

pub(super) struct Pool {
    open: Opener,
    slots: Vec<Mutex<Option<Box<dyn Connection>>>>,
    turn: AtomicUsize,
}

impl Pool {
    pub fn new(size: usize, open: Opener) -> Self {
        Self { open, slots: (0..size).map(|_| Mutex::new(None)).collect(), turn: 0.into() }
    }

    /// Lends a connection. One whose work fails or panics is closed, which also rolls it back.
    pub fn with<T>(
        &self,
        work: impl FnOnce(&mut dyn Connection) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let wait = || {
            let turn = self.turn.fetch_add(1, Ordering::Relaxed) % self.slots.len().max(1);
            Some(self.slots.get(turn)?.lock().unwrap_or_else(PoisonError::into_inner))
        };
        let free = self.slots.iter().find_map(|slot| slot.try_lock().ok());
        let mut slot = free.or_else(wait).ok_or_else(|| Error::Database("no connection".into()))?;
        let mut connection = slot.take().map_or_else(&self.open, Ok)?;
        let outcome = work(&mut *connection)?;
        *slot = Some(connection);
        Ok(outcome)
    }

    pub fn run(&self, sql: &'static str, values: &[Parameter<'_>]) -> Result<Vec<Row>, Error> {
        self.with(|connection| connection.run(sql, values))
    }

    pub fn first(&self, sql: &'static str, values: &[Parameter<'_>]) -> Result<Option<Row>, Error> {
        Ok(self.run(sql, values)?.into_iter().next())
    }

    /// Commits what `work` did if it returns true, and otherwise undoes it.
    pub fn transact(
        &self,
        work: impl FnOnce(&mut dyn Connection) -> Result<bool, Error>,
    ) -> Result<bool, Error> {
        self.with(|connection| {
            connection.run(connection.dialect().begin, &[])?;
            let is_wanted = work(connection)?;
            connection.run(if is_wanted { "COMMIT" } else { "ROLLBACK" }, &[])?;
            Ok(is_wanted)
        })
    }
}
