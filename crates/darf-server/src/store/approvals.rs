//! Asks that wait for a person.

use darf::AuditEntry;
use darf::remote::{Petition, Receipt, Standing};
use darf::{Decision, Step, Verdict};
use serde::Serialize;
use serde_json::json;

use super::audit::Entry;
use super::sql::Parameter::{Number, Text};
use super::{SessionKey, Store, now};
use crate::Error;

/// A petition that nobody has answered yet.
#[derive(Serialize)]
pub(crate) struct Waiting {
    pub id: String,
    pub agent: String,
    pub expires: i64,
    #[serde(flatten)]
    pub petition: Petition,
}

/// The trail shows a petition's call as it does any other: masked, and without files' contents.
fn entry(petition: &Petition, standing: Standing, reason: &str) -> Entry {
    let ask = Decision::new(Verdict::Ask, Step::Approval, reason);
    let entry = Entry::of_event("", &[AuditEntry::call(&petition.call, &petition.cwd, &ask)]);
    Entry { outcome: standing.to_string(), ..entry }
}

impl Store {
    /// Lets a petition wait, unless one with this id already does.
    pub(crate) fn file(&self, id: &str, owner: &str, petition: &Petition) -> Result<(), Error> {
        let expires = now() + i64::from(petition.seconds) * 1000;
        let filed = self.pool.transact(|connection| {
            let added = connection.run(
                "INSERT INTO approvals VALUES ($1, $2, $3, $4, 'waiting', NULL) \
                 ON CONFLICT DO NOTHING RETURNING id",
                &[Text(id), Text(owner), Number(expires), Text(&json!(petition).to_string())],
            )?;
            let session = SessionKey { owner, id: &petition.session };
            let entry = entry(petition, Standing::Waiting, &petition.reason);
            Ok(!added.is_empty() && entry.insert(connection, session, None)?)
        });
        filed.map(drop)
    }

    pub(crate) fn receipt(&self, id: &str, owner: &str) -> Result<Option<Receipt>, Error> {
        let sql =
            "SELECT standing, expires, answered_by FROM approvals WHERE id = $1 AND owner = $2";
        Ok(self.pool.first(sql, &[Text(id), Text(owner)])?.map(|row| {
            let standing = match serde_json::from_value(row.text(0).into()) {
                Ok(Standing::Waiting) if row.number(1) <= now() => Standing::Expired,
                stored => stored.unwrap_or(Standing::Expired),
            };
            Receipt { id: id.into(), standing, by: row.optional(2) }
        }))
    }

    pub(crate) fn count_waiting(&self, owner: &str) -> Result<i64, Error> {
        let sql = "SELECT COUNT(*) FROM approvals WHERE expires > $1 AND standing = 'waiting' AND owner = $2";
        Ok(self.pool.first(sql, &[Number(now()), Text(owner)])?.map_or(0, |row| row.number(0)))
    }

    /// The petitions that wait, the first to expire first.
    pub(crate) fn waiting(&self) -> Result<Vec<Waiting>, Error> {
        let sql = "SELECT id, owner, expires, petition FROM approvals \
                   WHERE expires > $1 AND standing = 'waiting' ORDER BY expires LIMIT 200";
        let rows = self.pool.run(sql, &[Number(now())])?;
        let waiting = rows.iter().filter_map(|row| {
            let petition = serde_json::from_str(&row.text(3)).ok()?;
            Some(Waiting { id: row.text(0), agent: row.text(1), expires: row.number(2), petition })
        });
        Ok(waiting.collect())
    }

    /// Answers a petition, and returns false if it no longer waits.
    pub(crate) fn answer(&self, id: &str, approved: bool, by: &str) -> Result<bool, Error> {
        let standing = if approved { Standing::Approved } else { Standing::Denied };
        self.pool.transact(|connection| {
            let rows = connection.run(
                "UPDATE approvals SET standing = $1, answered_by = $2 \
                 WHERE id = $3 AND standing = 'waiting' AND expires > $4 RETURNING owner, petition",
                &[Text(&standing.to_string()), Text(by), Text(id), Number(now())],
            )?;
            let Some(row) = rows.first() else { return Ok(false) };
            let Ok(petition) = serde_json::from_str::<Petition>(&row.text(1)) else {
                return Ok(false);
            };
            let session = SessionKey { owner: &row.text(0), id: &petition.session };
            entry(&petition, standing, &format!("By {by}.")).insert(connection, session, None)
        })
    }
}
