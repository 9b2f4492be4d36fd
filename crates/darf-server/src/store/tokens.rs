//! Tokens and sign-ins. Both are random, so a fast hash is enough to store them.

use serde::{Deserialize, Serialize};

use super::sql::Parameter::{Number, Text};
use super::sql::Row;
use super::{Store, digest, now, random};
use crate::Error;

pub(crate) const SIGN_IN_SECONDS: i64 = 12 * 60 * 60;

const NAME_BYTES: usize = 64;

/// What a token may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// Sends the events of its own sessions, and asks for approvals.
    Agent,
    /// Answers approvals, and searches the audit trail.
    Approver,
    /// Reads the metrics.
    Monitor,
}

impl std::fmt::Display for Role {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

impl std::str::FromStr for Role {
    type Err = serde_json::Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        serde_json::from_value(name.into())
    }
}

/// A token, without its secret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    /// Whose it is. The audit trail shows this.
    pub name: String,
    /// What it may do.
    pub role: Role,
    /// It no longer works.
    pub revoked: bool,
}

fn token(row: Row) -> Option<Token> {
    Some(Token { name: row.text(0), role: row.text(1).parse().ok()?, revoked: row.number(2) != 0 })
}

impl Store {
    /// Makes a token and returns its secret, which is not kept. A name is never used twice.
    pub fn create_token(&self, name: &str, role: Role) -> Result<String, Error> {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.@".contains(c);
        if name.is_empty() || name.len() > NAME_BYTES || !name.chars().all(is_plain) {
            let rule = format!("a token's name is 1 to {NAME_BYTES} letters, digits and `-_.@`");
            return Err(Error::Name(rule));
        }
        let secret = format!("darf_{}", random()?);
        let made = self.pool.first(
            "INSERT INTO tokens (name, digest, role, created) VALUES ($1, $2, $3, $4) \
             ON CONFLICT DO NOTHING RETURNING name",
            &[
                Text(name),
                Text(&digest(&[secret.as_bytes()])),
                Text(&role.to_string()),
                Number(now()),
            ],
        )?;
        made.map(|_| secret).ok_or_else(|| Error::Name(format!("the name `{name}` is taken")))
    }

    /// Ends a token and its sign-ins, at once on every replica.
    pub fn revoke_token(&self, name: &str) -> Result<(), Error> {
        let sql = "UPDATE tokens SET revoked = $1 WHERE name = $2 RETURNING name";
        let revoked = self.pool.first(sql, &[Number(now()), Text(name)])?;
        revoked.map(drop).ok_or_else(|| Error::Name(format!("no token is called `{name}`")))
    }

    /// Every token, by name.
    pub fn tokens(&self) -> Result<Vec<Token>, Error> {
        let rows = self.pool.run("SELECT name, role, revoked FROM tokens ORDER BY name", &[])?;
        Ok(rows.into_iter().filter_map(token).collect())
    }

    pub(crate) fn token(&self, secret: &str) -> Result<Option<Token>, Error> {
        let sql = "SELECT name, role, revoked FROM tokens WHERE digest = $1 AND revoked IS NULL";
        Ok(self.pool.first(sql, &[Text(&digest(&[secret.as_bytes()]))])?.and_then(token))
    }

    /// Returns the secret for a cookie.
    pub(crate) fn sign_in(&self, token: &Token) -> Result<String, Error> {
        let (secret, expires) = (random()?, now() + SIGN_IN_SECONDS * 1000);
        let values = [Text(&digest(&[secret.as_bytes()])), Text(&token.name), Number(expires)];
        self.pool.run("INSERT INTO sign_ins VALUES ($1, $2, $3)", &values)?;
        Ok(secret)
    }

    pub(crate) fn sign_out(&self, secret: &str) -> Result<(), Error> {
        let sql = "DELETE FROM sign_ins WHERE digest = $1";
        self.pool.run(sql, &[Text(&digest(&[secret.as_bytes()]))]).map(drop)
    }

    pub(crate) fn signed_in(&self, secret: &str) -> Result<Option<Token>, Error> {
        let sql = "SELECT name, role, revoked FROM sign_ins JOIN tokens USING (name) \
                   WHERE sign_ins.digest = $1 AND expires > $2 AND revoked IS NULL";
        let values = [Text(&digest(&[secret.as_bytes()])), Number(now())];
        Ok(self.pool.first(sql, &values)?.and_then(token))
    }
}
