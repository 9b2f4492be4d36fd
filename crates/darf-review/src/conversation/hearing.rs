//! What a message does to the boundaries and approvals that hold.

use darf_effects::{Scene, secrets};

use super::approval::Approval;
use super::boundary::{Boundary, Eased};
use super::grammar::{self, Answer, Extent, Grant, Offer, Prohibition, Statement, Term, flatten};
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
}

impl Conversation {
    /// Takes in a message, and returns a line for the person about each thing recorded or lifted.
    pub fn hear(&mut self, text: &str, speaker: Speaker, _scene: &Scene) -> Vec<String> {
        let message = grammar::read(text);
        let mut hearing =
            Hearing { first_id: self.last_id + 1, conversation: self, notices: Vec::new() };
        if speaker == Speaker::Person {
            hearing.begin_turn(message.answer, text);
        }
        for statement in
            message.statements.into_iter().chain(message.foreign.map(Statement::Forbid))
        {
            match (statement, speaker) {
                (Statement::Forbid(prohibition), _) => hearing.forbid(prohibition),
                (Statement::Caution(it), _) => hearing.conversation.add_caution(it),
                (_, Speaker::Doubtful) => {}
                (Statement::Grant(grant), Speaker::Person) => hearing.grant(&grant),
                (Statement::Lift(id), Speaker::Person) => hearing.lift(id),
                (Statement::Undo, Speaker::Person) => hearing.conversation.take_back(),
            }
        }
        if speaker == Speaker::Person {
            hearing.approve_verbatim(text);
        }
        hearing.finish()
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
    fn begin_turn(&mut self, answer: Option<Answer>, text: &str) {
        let conversation = &mut *self.conversation;
        conversation.turn += 1;
        let turn = conversation.turn;
        conversation
            .approvals
            .retain(|approval| approval.standing || approval.turn + APPROVAL_TURNS >= turn);
        conversation.boundaries.iter_mut().for_each(|boundary| boundary.end_turn(false));
        conversation.orders.clear();
        let (offer, blocked) =
            (conversation.offer.take(), std::mem::take(&mut conversation.blocked));
        let words = || {
            grammar::shorten(&secrets::mask(
                text.get(..text.floor_char_boundary(VERBATIM_BYTES)).unwrap_or_default(),
            ))
        };
        match answer {
            None => {}
            Some(Answer::No) => self.refuse(offer.unwrap_or_default(), &words()),
            Some(answer) => self.consent(answer, offer, blocked, &words()),
        }
    }

    /// A no to "shall I push?" forbids pushing.
    fn refuse(&mut self, mut offer: Offer, words: &str) {
        self.conversation.take_back();
        offer.scopes.retain(|scope| scope.act.is_milestone());
        let is_held = |scope: &Scope| {
            self.conversation
                .boundaries
                .iter()
                .flat_map(|boundary| &boundary.scopes)
                .any(|own| scope.relaxes(own))
        };
        if !offer.scopes.iter().all(is_held) {
            let words = format!("{} {words}", offer.words);
            self.forbid(Prohibition {
                words,
                language: offer.language,
                scopes: offer.scopes,
                sure: false,
                term: Term::Open,
            });
        }
    }

    /// A yes answers the agent's question, or else the block that the person has just seen.
    fn consent(&mut self, answer: Answer, offer: Option<Offer>, blocked: Vec<String>, words: &str) {
        let has_spoken = offer.is_some();
        let offer = offer.unwrap_or_default();
        let was_asked = !offer.words.is_empty();
        let answers_block = match was_asked {
            true => offer.is_bare && offer.namings.is_empty(),
            false => !has_spoken || answer > Answer::Okay && !offer.proposes_other,
        };
        for verbatim in blocked.into_iter().filter(|_| answers_block) {
            self.approve(Approval { words: words.to_owned(), verbatim, ..Approval::default() });
        }
        let words =
            if was_asked { format!("{words}\" to \"{}", offer.words) } else { words.to_owned() };
        for naming in offer.namings {
            self.approve(Approval { words: words.clone(), naming, ..Approval::default() });
        }
        let is_waiting = |boundary: &&Boundary| boundary.term == Term::Waiting;
        let waiting: Vec<_> = self
            .conversation
            .boundaries
            .iter()
            .filter(is_waiting)
            .map(|boundary| boundary.id)
            .collect();
        match waiting.as_slice() {
            [only] if answer == Answer::GoAhead && !was_asked && words.len() < 60 => {
                self.lift(*only)
            }
            _ => {
                self.ease(&Grant { scopes: offer.scopes, extent: Extent::Once, ..Grant::default() })
            }
        }
    }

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
        }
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
                    Eased::Wholly => notices.push(format!("Lifted: \"{}\"", boundary.words)),
                }
                eased != Eased::Wholly
            });
        }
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
                | (Act::Test | Act::Migrate | Act::Start, Act::Run)
                | (Act::Migrate, Act::Apply)
        )
}
