//! What a message does to the boundaries and approvals that hold.

mod answering;

use darf_effects::secrets;

use super::approval::Approval;
use super::boundary::{Boundary, Eased};
use super::grammar::{self, Extent, Grant, Prohibition, Statement, flatten};
use super::scope::Scope;
use super::vocabulary::Act;
use super::{Conversation, Speaker};

/// The most approvals kept. The oldest goes first, and a standing one last.
const APPROVALS: usize = 24;

/// For how many further messages an approval that has not been used is kept.
const APPROVAL_TURNS: u32 = 3;

/// The most boundaries listed apart. Later ones are folded into the last, and so none is lost.
const BOUNDARIES: usize = 64;

/// The longest message that is compared with a finding's action, in bytes.
const VERBATIM_BYTES: usize = 1000;

/// One message on its way in.
struct Hearing<'a> {
    conversation: &'a mut Conversation,
    /// The first number that a boundary from this message has.
    first_id: u32,
    notices: Vec<String>,
    /// What "it" may mean: what a boundary has just denied, or the only thing that was spoken of.
    at_hand: Vec<Scope>,
    /// The boundary that "disregard that" would mean.
    just_set: Option<u32>,
}

impl Conversation {
    /// Takes in a message, and returns a line for the person about each thing recorded or lifted.
    pub fn hear(&mut self, text: &str, speaker: Speaker) -> Vec<String> {
        let message = grammar::read(text);
        let (first_id, notices, at_hand) = (self.last_id + 1, Vec::new(), self.at_hand());
        let has_asked = self.offer.as_ref().is_some_and(|offer| !offer.words.is_empty());
        // Beside a paste, "disregard that" is about the paste.
        let just_set = self.just_set.filter(|_| !has_asked && !text.trim().contains('\n'));
        let only_forbids = message.sentences == 1
            && !message.statements.iter().any(|it| matches!(it, Statement::Grant(_)));
        self.just_set = (speaker == Speaker::Person && only_forbids).then_some(first_id);
        let mut hearing = Hearing { conversation: self, first_id, notices, at_hand, just_set };
        if speaker == Speaker::Person {
            hearing.begin_turn(&message, text);
        }
        for statement in
            message.statements.into_iter().chain(message.foreign.map(Statement::Forbid))
        {
            match (statement, speaker) {
                (Statement::Forbid(prohibition), _) => hearing.forbid(prohibition),
                (Statement::Caution(it, _), _) => hearing.conversation.add_caution(it, speaker),
                (_, Speaker::Doubtful) => {}
                (Statement::Grant(grant), Speaker::Person) => hearing.grant(&grant),
                (Statement::Lift(id), Speaker::Person) => hearing.lift(id),
                (Statement::Revoke, Speaker::Person) => hearing.revoke(),
                (Statement::LiftOnly, Speaker::Person) => hearing.lift_only(),
                (Statement::Undo { lifts }, Speaker::Person) => hearing.undo(lifts),
            }
        }
        if speaker == Speaker::Person {
            hearing.approve_verbatim(text);
        }
        hearing.finish()
    }

    fn at_hand(&self) -> Vec<Scope> {
        let is_run = |scope: &&Scope| {
            matches!(scope.act, Act::Test | Act::Build | Act::Start | Act::Push | Act::Propose)
        };
        match self.boundaries.as_slice() {
            [only] if self.denied.is_empty() && self.offer.is_none() && self.orders.is_empty() => {
                only.scopes.iter().filter(is_run).cloned().collect()
            }
            _ => self.denied.clone(),
        }
    }

    /// Withdraws what the last messages gave and no call has used.
    fn take_back(&mut self) {
        self.approvals.retain(|approval| approval.turn + 1 < self.turn);
        self.orders.clear();
        self.boundaries.iter_mut().for_each(|boundary| boundary.end_turn(true));
    }

    /// Gives a boundary from an instruction file the leave that the latest message implies.
    pub(super) fn excuse(&self, boundary: &mut Boundary) {
        let once = Grant { extent: Extent::Once, ..Grant::default() };
        for scope in &self.orders {
            boundary.ease(&once, scope);
        }
    }
}

impl Hearing<'_> {
    fn grant(&mut self, grant: &Grant) {
        self.ease(grant);
        if !grant.asks {
            let standing = grant.extent == Extent::Standing;
            self.approve(Approval {
                words: grant.words.clone(),
                naming: grant.naming.clone(),
                standing,
                ..Approval::default()
            });
        }
    }

    fn ease(&mut self, grant: &Grant) {
        self.conversation.drop_cautions(grant);
        let mut scopes = grant.scopes.clone();
        if grant.points_back && grant.permits {
            // "You can edit it now" means what the latest such boundary names.
            let latest =
                self.conversation.boundaries.iter().rev().flat_map(|boundary| &boundary.scopes);
            let means = |own: &&Scope| !own.act.is_specific() || own.act == Act::Migrate;
            scopes.extend(
                latest
                    .filter(means)
                    .find(|own| grant.naming.acts.iter().any(|act| is_said_as(own.act, *act)))
                    .cloned(),
            );
        } else if let Some(verb) = grant.naming.acts.first().filter(|_| grant.points_back) {
            scopes.extend(self.at_hand.iter().filter(|own| is_said_as(own.act, *verb)).cloned());
        }
        let mut lifted = Vec::new();
        for scope in &scopes {
            let (first_id, notices) = (self.first_id, &mut self.notices);
            self.conversation.boundaries.retain_mut(|boundary| {
                // Within one message a prohibition wins, unless what follows names an exception.
                let is_exception = grant.permits && !scope.is_sweeping()
                    || scope.act.is_specific()
                        && boundary
                            .scopes
                            .iter()
                            .all(|own| own.act != scope.act && !own.act.is_specific());
                if boundary.id >= first_id && !is_exception {
                    return true;
                }
                let eased = boundary.ease(grant, scope);
                match eased {
                    Eased::Not => {}
                    Eased::Partly => {
                        notices.push(format!("Allowed {scope} despite \"{}\".", boundary.words))
                    }
                    Eased::Wholly => lifted.push(boundary.words.clone()),
                }
                eased != Eased::Wholly
            });
        }
        self.conversation.cautions.retain(|caution| !lifted.contains(&caution.words));
        self.notices.extend(lifted.iter().map(|words| format!("Lifted: \"{words}\"")));
        let room = APPROVALS.saturating_sub(self.conversation.orders.len());
        self.conversation.orders.extend(scopes.into_iter().take(room));
    }

    fn approve(&mut self, approval: Approval) {
        let Conversation { approvals, turn, .. } = &mut *self.conversation;
        approvals.retain(|old| {
            old.standing || old.naming != approval.naming || old.verbatim != approval.verbatim
        });
        if approvals.len() >= APPROVALS {
            approvals.remove(approvals.iter().position(|old| !old.standing).unwrap_or(0));
        }
        approvals.push(Approval { turn: *turn, ..approval });
    }

    /// The action in a block's reason approves itself, whatever the grammar makes of it.
    fn approve_verbatim(&mut self, text: &str) {
        if text.len() <= VERBATIM_BYTES && !text.trim_end().ends_with('?') {
            let masked = secrets::mask(text.trim());
            let verbatim = flatten(grammar::after_yes(&masked));
            self.approve(Approval {
                words: grammar::shorten(&masked),
                verbatim,
                ..Approval::default()
            });
        }
    }

    fn lift(&mut self, id: u32) {
        let lifted = self.conversation.lift(id);
        self.notices.extend(lifted.map(|boundary| format!("Lifted: \"{}\"", boundary.words)));
    }

    fn undo(&mut self, lifts: bool) {
        self.conversation.take_back();
        let is_first = self.conversation.last_id < self.first_id;
        if let Some(id) = self.just_set.take().filter(|_| lifts && is_first) {
            self.lift(id);
        }
    }

    fn revoke(&mut self) {
        self.conversation.take_back();
        self.conversation.approvals.clear();
    }

    fn lift_only(&mut self) {
        if let [only] = self.conversation.boundaries.as_slice()
            && only.id < self.first_id
        {
            self.lift(only.id);
        }
    }

    fn forbid(&mut self, prohibition: Prohibition) {
        let Conversation { boundaries, approvals, orders, last_id, turn, .. } =
            &mut *self.conversation;
        let forbidden = &prohibition.scopes;
        let is_sweeping = |scope: &&Scope| scope.limits.is_empty() && scope.except.is_empty();
        approvals.retain(|approval| {
            let mut against = forbidden
                .iter()
                .filter(|scope| approval.turn < *turn || is_sweeping(scope) && prohibition.sure);
            !against.any(|scope| approval.is_withdrawn_by(scope))
        });
        orders.retain(|order| !forbidden.iter().any(|scope| scope.may_overlap(order)));
        boundaries.iter_mut().for_each(|boundary| boundary.withdraw(forbidden));

        let is_alike =
            |old: &Boundary| old.sure >= prohibition.sure && old.term == prohibition.term;
        let mut new = prohibition.clone();
        new.scopes.retain(|scope| {
            !boundaries.iter().any(|old| is_alike(old) && old.scopes.contains(scope))
        });
        let is_full = boundaries.len() >= BOUNDARIES;
        match boundaries.last_mut() {
            _ if new.scopes.is_empty() => {}
            Some(last) if is_full => last.absorb(new),
            Some(last)
                if last.id >= self.first_id && last.words == new.words && last.sure == new.sure =>
            {
                last.scopes.extend(new.scopes)
            }
            _ => {
                *last_id += 1;
                boundaries.push(Boundary::new(*last_id, new));
            }
        }
    }

    fn finish(mut self) -> Vec<String> {
        let new =
            self.conversation.boundaries.iter().filter(|boundary| boundary.id >= self.first_id);
        self.notices.extend(new.map(|boundary| {
            let (words, summary, reply) =
                (&boundary.words, boundary.summary(), boundary.lifting_reply());
            format!("Recorded: \"{words}\" stops {summary}. To lift it, say \"{reply}\".")
        }));
        self.notices.dedup();
        self.notices
    }
}

/// Whether a boundary on `forbidden` would be spoken of with the verb for `said`.
fn is_said_as(forbidden: Act, said: Act) -> bool {
    forbidden == said
        || matches!(
            (forbidden, said),
            (Act::Touch, Act::Edit)
                | (Act::Edit, Act::Touch)
                | (Act::Test | Act::Migrate | Act::Start | Act::Build, Act::Run)
                | (Act::Migrate, Act::Apply)
                | (Act::Propose, Act::Open)
                | (Act::Push, Act::Send | Act::Deploy)
        )
}
