//! darf's modes in the place of the agent's, which would let it stop asking.

use darf::Mode;
use serde_json::{Value, json};

use crate::pointer::{items, text};

/// The id of the configuration option that holds the mode.
pub(super) const OPTION: &str = "mode";

/// Each mode with its name and description, under the key that holds its id.
fn choices(key: &str) -> Vec<Value> {
    let modes = [
        (Mode::Default, "Default", "Reads and allow rules run; the rest asks."),
        (Mode::AcceptEdits, "Accept edits", "Edits in the project run too."),
        (Mode::Plan, "Plan", "Reads run, and edits wait for the plan's approval."),
        (Mode::Auto, "Auto", "Review replaces the prompts. It does not guarantee safety."),
        (Mode::DontAsk, "Don't ask", "Whatever would ask is denied."),
        (Mode::BypassPermissions, "Bypass permissions", darf::BYPASS_WARNING),
    ];
    modes.map(|(mode, name, about)| json!({ key: mode, "name": name, "description": about })).into()
}

/// The `modes` of a session.
pub(super) fn state(current: Mode) -> Value {
    json!({ "currentModeId": current, "availableModes": choices("id") })
}

/// The agent's configuration options in `holder` other than its mode, if it has any.
pub(super) fn other_options(holder: &Value) -> Option<Vec<Value>> {
    let is_mode =
        |option| text(option, "/category") == Some("mode") || text(option, "/id") == Some(OPTION);
    holder.get("configOptions")?.as_array()?;
    Some(items(holder, "/configOptions").filter(|option| !is_mode(option)).cloned().collect())
}

/// The `configOptions` of a session.
pub(super) fn options(current: Mode, others: &[Value]) -> Value {
    let own = json!({
        "id": OPTION, "name": "Mode", "category": "mode", "type": "select", "currentValue": current,
        "options": choices("value"),
    });
    std::iter::once(own).chain(others.iter().cloned()).collect()
}
