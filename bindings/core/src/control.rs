//! The person's controls over a session, as `darf boundaries` and `darf approve` offer them.

use darf::{Boundary, Engine, Error};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
struct Message {
    session: String,
    #[serde(flatten)]
    control: Control,
}

#[derive(Deserialize)]
#[serde(tag = "event", rename_all = "lowercase")]
enum Control {
    Boundaries,
    Lift { id: u32 },
    Approve { id: String },
}

pub(crate) fn answer(engine: &Engine, json: &str) -> Result<Value, Error> {
    let Message { session, control } = Engine::parse(json.as_bytes())?;
    let mut session = engine.session(&session)?;
    let describe = |boundary: &Boundary| json!({ "id": boundary.id, "words": boundary.words });
    Ok(match control {
        Control::Boundaries => {
            json!({ "boundaries": Vec::from_iter(session.boundaries().iter().map(describe)) })
        }
        Control::Lift { id } => json!({ "found": session.lift(id)?.is_some() }),
        Control::Approve { id } => json!({ "found": session.approve(&id)?.is_some() }),
    })
}
