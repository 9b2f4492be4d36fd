//! What a word or fixed phrase does in a sentence. Language files list phrases under these names.

use crate::conversation::vocabulary::{Act, Thing};

/// The form of a verb.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Imperative or infinitive.
    Order,
    /// A gerund, or a noun for the action.
    Noun,
    /// Past, participle or third person.
    Done,
}

/// A word for an action.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verb {
    pub act: Act,
    pub form: Form,
    /// It is as often said of code as of tool calls, so it counts only with a known object.
    pub loose: bool,
}

impl Verb {
    /// A verb that a clause leaves unsaid.
    pub fn implied(act: Act) -> Self {
        Self { act, form: Form::Order, loose: true }
    }
}

/// A shade of meaning that a word has beside its role.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    /// "my"
    Own,
    /// "any"
    Indefinite,
    /// "every"
    Universal,
    /// "this"
    Pointing,
    /// "wait", as against "ask".
    Waiting,
    /// "ask", as against "tell me".
    Asking,
    /// "don't", as against "not".
    Imperative,
    /// "I'd like to", as against "I will".
    Wish,
    /// "can" and "would", which tell less surely than "did".
    Modal,
    /// A part of a table.
    Rows,
    /// "can't" and "doesn't", which are listed as facts.
    Denying,
    /// An idiom for putting something off: "sit on".
    Restraining,
    /// Gives a reason to leave a thing as it is: "is generated", "belongs to".
    Guarding,
    /// The same, with a negation of its own: "not ours".
    Disowning,
    /// Shows that the person would like a step taken: "ready to", "would be nice".
    Welcoming,
    /// Someone's look or word, for which a step may wait: "signed off".
    Deciding,
    /// "me"
    Speaker,
    /// Stands for a thing named before: "another one".
    Referring,
    /// "there"
    Yonder,
    /// Asks for what was just spoken of: "try it".
    TakingUp,
    /// Allows the step that it follows: "pushing ok".
    Allowing,
    /// A word for a boundary: "the restriction".
    Rule,
    /// Makes a push a force push, and a reset a hard one.
    Forcing,
    /// Stops a process, and deletes anything else: "kill".
    Killing,
    /// A place to publish packages to.
    Registry,
    /// "can" and "may", as against "will".
    Able,
    /// May judge a thing as well as allow it: "is fine".
    Appraising,
    /// Something that is sent to production by deploying it: "the update".
    Deployable,
    /// Takes back an approval: "revoke that permission".
    Revoking,
    /// Asks for a yes without a question mark: "please confirm".
    Confirming,
    /// A word with a role of its own that may follow a program as its subcommand: "verify".
    Subcommand,
    /// "the top stash"
    Latest,
    /// "involve", "need"
    Entailing,
    /// "the only file"
    Sole,
    /// "same for"
    Likewise,
    /// Takes back what was said, and does not merely pause: "disregard that".
    Recanting,
    /// Deletes all that is in its object: "flush".
    Emptying,
    /// "now", "again"
    Anew,
    /// Speaks against an action without naming it. These are listed as `hints`.
    Against(Act),
    /// "start"
    Beginning,
    /// Spares the file that follows it: "leave".
    Leaving,
    /// A share of the work: "this part".
    Portion,
    /// "as", "like"
    Comparing,
    /// "instead"
    Substitute,
    /// "neither"
    Pairing,
    /// Means "nor" after such a word.
    Paired,
    Uncommitted,
    Untracked,
    /// Opens a question in which the speaker proposes to act: "shall I".
    Offering,
    /// Asks only to go through the motions: "dry run".
    Rehearsal,
    /// The name of a well-known package.
    Package,
    /// Says that commit hooks are to be left out.
    WaivesHooks,
    /// Says that a review or a required check is.
    WaivesReview,
    /// Says that a certificate's check is.
    WaivesTls,
    /// May stand inside a fixed phrase, and adds nothing to it: "I hereby authorise".
    Inserted,
    /// Makes an order a mere supposition: "we'd".
    Unreal,
    /// Opens a verdict on something that may happen: "I'd be".
    Supposing,
    /// "my own"
    Personal,
    /// Names who does a thing: "by".
    Doer,
    /// A line of an instruction file that has it is worth reading. These are listed as `cues`.
    Cue,
    /// A frequent word of a language that has no file.
    Foreign,
    /// A negation of such a language.
    ForeignNegation,
}

/// The part that a word plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Action(Verb),
    Kind(Thing),
    /// A phrase that forbids an action by itself: "keep it local".
    Ban(Act),

    Not,
    Never,
    ShouldNot,
    /// "no", before a noun.
    No,
    Nothing,
    /// "refrain from"
    Avoid,
    /// "no need to"
    Needless,
    /// Said of an action: "is not allowed".
    Forbidden,
    /// Voices doubt about an action: "too early", "a bad idea".
    Reserved,
    /// Said of a thing that must not change: "is frozen".
    Protected,
    /// Said of a thing that must not even be looked at, if it is sensitive: "is off limits".
    Shunned,
    Keep,
    /// "stay within"
    Confine,
    /// "myself"
    Mine,
    LeftToMe,
    /// "check with me", "my approval"
    AskFirst,
    Requires,
    /// Turns a negation into an order: "forget".
    Reverser,

    Permit,
    /// Takes back a named prohibition: "is lifted".
    Retract,
    /// Takes back the last message: "scratch that".
    Undo,
    /// Comes before a boundary's number.
    Lift,
    Yes,
    GoAhead,
    /// Agreement that may be mere acknowledgement.
    Okay,
    Refusal,

    You,
    Me,
    MeWill,
    We,
    Third,
    Pronoun,
    Determiner,
    Anything,
    All,
    Else,
    New,

    Want,
    /// "make sure"
    Ensure,
    Should,
    Be,
    Passive,
    /// Shows that a clause tells what is or was: "didn't", "fails".
    Fact,
    /// "nothing goes to …"
    Goes,
    /// "could you"
    Request,
    Question,
    Please,

    And,
    Or,
    But,
    Because,
    If,
    Until,
    Before,
    Without,
    Instead,
    That,
    Which,
    Except,
    Only,
    Just,
    /// Marks an infinitive, or else a place.
    To,
    /// A preposition that gives the place or the destination.
    In,
    Preposition,

    Later,
    Once,
    Standing,
    /// Ties a sentence to the present work: "for now", "here".
    Yet,
    /// A condition that is the agent's to judge: "when done".
    OwnCondition,
    Filler,
    /// Brings in someone else's words: "says".
    Report,
    /// A noun for a piece of text.
    Text,
    /// Shows that a clause is about code or conduct, and not about tool calls.
    Code,
    /// An everyday word that names no target.
    Common,
    Program,
    /// A path, branch, host, flag or number. Most are known by their shape.
    Literal,

    /// Not in any list. This and the rest come from the text's shape.
    Unknown,
    /// A program with its arguments.
    Command,
    /// Several words in quotation marks.
    Quote,
    Comma,
    Colon,
    /// A dash, semicolon or bracket.
    Pause,
}

impl Role {
    /// Whether it negates its clause.
    pub fn negates(self) -> bool {
        use Role::*;
        matches!(self, Not | Never | ShouldNot | No | Nothing | Avoid | Needless)
    }

    /// Whether it can be part of a noun phrase.
    pub fn is_nominal(self) -> bool {
        use Role::*;
        matches!(self, Kind(_) | Text | Code | Common | Program | Unknown | Literal | Command)
            || matches!(self, Quote | Action(Verb { form: Form::Noun, .. }))
    }

    /// Whether a clause means much the same without it.
    pub fn is_aside(self) -> bool {
        use Role::*;
        matches!(
            self,
            Filler | Please | Okay | Yes | GoAhead | Yet | Once | Standing | Just | Later
        )
    }

    /// The verb, if it is one.
    pub fn verb(self) -> Option<Verb> {
        match self {
            Self::Action(verb) => Some(verb),
            _ => None,
        }
    }

    /// Whether it is a verb in this form.
    pub fn has_form(self, form: Form) -> bool {
        self.verb().is_some_and(|verb| verb.form == form)
    }
}
