//! The tool with which an agent has darf ask the person about a call that was held back.

use darf::{Engine, Error};
use serde_json::{Value, json};

use super::elicitation::Questions;
use super::server::{self, Tool};
use crate::pointer::text;
use crate::relay::{Message, Outbox};
use crate::{question, wording};

const TOOL: &str = "ask_person";

const YES: &str = "The person said yes. Repeat the call, unchanged.";
const NO: &str = "The person did not say yes here. Do not ask again, and do not work around it. If \
    they saw no prompt, they can run the `darf approve` command in another terminal.";
const NOTHING: &str = "There is nothing to ask: give the `darf approve ID` of a call that needs \
    the person's yes. Any other block is theirs to clear in another terminal.";

/// What a question is about.
struct Subject {
    session: String,
    /// The agent's text, which names the calls.
    commands: String,
}

pub(super) struct AskingTool {
    engine: Engine,
    questions: Questions<Subject>,
}

impl AskingTool {
    pub fn new(engine: Engine) -> Self {
        Self { engine, questions: Questions::new() }
    }

    /// The session that has held back these calls, and its question.
    fn pose(&self, commands: &str) -> Result<Option<(String, String)>, Error> {
        Ok(self.engine.sessions()?.into_iter().find_map(|listing| {
            let words = question::pose(&self.engine.session(&listing.id).ok()?, commands)?;
            Some((listing.id, words))
        }))
    }

    fn take_yes(&self, Subject { session, commands }: &Subject) -> Result<(), Error> {
        question::take_yes(&mut self.engine.session(session)?, commands)
    }
}

impl Tool for AskingTool {
    /// Only the person's answer changes anything, and without the hint Codex would prompt twice.
    fn describe() -> Value {
        let about = "Each `darf approve ID` in the reason that darf gave, word for word.";
        let fields = json!({ "commands": { "type": "string", "description": about } });
        json!({
            "name": TOOL,
            "description": "Asks the person about a call that darf held back because it needs their yes.",
            "inputSchema": { "type": "object", "properties": fields, "required": ["commands"] },
            "annotations": { "readOnlyHint": true },
        })
    }

    fn notice(&mut self, message: &Message<'_>, out: &mut Outbox) -> Result<(), Error> {
        self.questions.notice(message, out)
    }

    fn call(&mut self, message: &Message<'_>, out: &mut Outbox) -> Result<(), Error> {
        let params = message.params()?;
        let (Some(TOOL), Some(commands)) =
            (text(&params, "/name"), text(&params, "/arguments/commands"))
        else {
            return Err(Error::Event(format!("the only tool is `{TOOL}`, which takes `commands`")));
        };
        match self.pose(commands)? {
            Some((session, words)) if self.questions.can_ask => {
                let (id, subject) =
                    (self.questions.new_id(), Subject { session, commands: commands.into() });
                self.questions.ask(id, &wording::marked(&words), message.id(), subject, out);
            }
            Some(_) => out.answer(message.id(), server::result(NO)),
            None => out.answer(message.id(), server::result(NOTHING)),
        }
        Ok(())
    }

    fn take_answer(&mut self, message: &Message<'_>, out: &mut Outbox) {
        let Some((request, subject, is_yes)) = self.questions.take_answer(message) else { return };
        let said = match is_yes.then(|| self.take_yes(&subject)) {
            Some(Ok(())) => YES.into(),
            Some(Err(error)) => format!("The person said yes, but darf {error}."),
            None => NO.into(),
        };
        out.answer(&request, server::result(&said));
    }
}
