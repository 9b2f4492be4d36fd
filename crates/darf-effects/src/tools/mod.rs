//! The effects of each tool that a host offers.

use crate::analyser::Analyser;
use crate::{Call, Kind, Text, Unknown, shell};

pub(crate) fn analyse(analyser: &mut Analyser<'_>, call: &Call) {
    let context = analyser.context();
    if let ("Bash", Some(command)) = (call.tool.as_str(), call.field("command")) {
        shell::interpret_call(analyser, &Text::from(command), context);
        return;
    }
    let id = analyser.record(Vec::new(), None, &context);
    let cause = format!("darf does not know the tool `{}`", call.tool);
    analyser.emit(id, false, Kind::Unknown(Unknown::Program(cause)));
}
