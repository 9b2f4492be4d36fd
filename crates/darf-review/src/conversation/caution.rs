//! Sentences that may forbid something, kept in case a call turns out to match them.
//!
//! Most are ordinary talk, so they are not announced and do not make unresolved calls ask. One comes
//! to light when a call shares a step or a word with it: that call asks, and quotes it.

use super::Conversation;
use super::boundary::Boundary;
use super::grammar::{Grant, Prohibition};
use super::names::is_akin;
use super::scope::{Scope, Target};
use super::vocabulary::Act;

/// The most cautions kept. The oldest goes first.
const CAUTIONS: usize = 32;

impl Conversation {
    /// Keeps what a sentence may forbid, unless that is held already.
    pub(super) fn add_caution(&mut self, mut suspicion: Prohibition) {
        let held = || self.boundaries.iter().chain(&self.cautions).flat_map(|it| &it.scopes);
        suspicion.scopes.retain(|scope| !held().any(|own| own.restores(scope)));
        if !suspicion.scopes.is_empty() {
            self.last_id += 1;
            self.cautions.push(Boundary::new(self.last_id, suspicion));
            self.cautions.drain(..self.cautions.len().saturating_sub(CAUTIONS));
        }
    }

    /// Drops the cautions that an order or a permission shows to be mistaken or over.
    pub(super) fn drop_cautions(&mut self, grant: &Grant) {
        self.cautions.retain(|caution| !caution.scopes.iter().any(|own| asks_for(grant, own)));
    }
}

fn asks_for(grant: &Grant, suspected: &Scope) -> bool {
    let naming = &grant.naming;
    let is_its_act = grant.permits
        || naming.acts.iter().any(|act| suspected.act.includes(*act) || *act == Act::Do);
    let is_said = |target: &Target| match target {
        Target::Name(word) => {
            is_akin(word, &naming.verb)
                || is_its_act && naming.names.iter().any(|name| is_akin(word, name))
        }
        Target::Command(_) | Target::Kind(_) => false,
    };
    grant.scopes.iter().any(|scope| scope.relaxes(suspected)) || suspected.targets().any(is_said)
}
