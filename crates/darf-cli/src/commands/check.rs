//! `darf check`.

use std::io::Write;
use std::process::ExitCode;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use darf::review::briefing::effects;
use darf::{Call, Engine, Explanation, Start, Verdict};
use serde_json::json;

use super::place;
use crate::arguments::Check;
use crate::failure::{Failure, Outcome};
use crate::terminal::{inert, print_json, say};

/// How many effects are listed before the rest is counted.
const EFFECTS_SHOWN: usize = 12;

pub fn run(engine: &Engine, check: Check) -> Outcome {
    let call = match (check.tool, check.input) {
        (Some(tool), Some(input)) => {
            let bad = |cause| Failure::Usage(format!("--input is not JSON: {cause}"));
            Call::new(tool, serde_json::from_str(&input).map_err(bad)?)
        }
        _ => Call::bash(&check.command.unwrap_or_default()),
    };
    let cwd = std::env::current_dir()?;
    let start = Start { mode: check.mode, ..Start::new(place::project(engine, &cwd)) };
    let explanation = engine.check(&start, &cwd, call.clone())?;

    if check.show_request {
        show_request(engine, &explanation)?;
    } else if check.json {
        let mut answer = json!(explanation.decision);
        if let Some(fields) = answer.as_object_mut() {
            fields.insert("mode".into(), json!(explanation.mode));
            fields.insert("effects".into(), json!(effects(&explanation.analysis)));
            fields.insert("notices".into(), json!(explanation.notices));
        }
        print_json(&answer)?;
    } else {
        print(&call, &explanation, &format!("{}/", cwd.display()))?;
    }
    Ok(ExitCode::from(match explanation.decision.verdict {
        Verdict::Allow => 0,
        Verdict::Deny => 1,
        Verdict::Ask => 3,
    }))
}

fn show_request(engine: &Engine, explanation: &Explanation) -> Result<(), Failure> {
    match (&explanation.model_request, &engine.config().model) {
        (Some(request), _) => writeln!(std::io::stdout(), "{request}")?,
        (None, Some(_)) => writeln!(std::io::stderr(), "The model is not asked about this call.")?,
        (None, None) => {
            let cause = engine.config_fault().unwrap_or("no [model] is configured");
            return Err(Failure::Usage(cause.into()));
        }
    }
    Ok(())
}

fn print(call: &Call, explanation: &Explanation, here: &str) -> std::io::Result<()> {
    let decision = &explanation.decision;
    let level = match decision.verdict {
        Verdict::Allow => Level::NOTE,
        Verdict::Ask => Level::WARNING,
        Verdict::Deny => Level::ERROR,
    };
    let step = decision.hazard.clone().unwrap_or_else(|| decision.step.to_string());
    let title = format!("{step}, in {} mode", explanation.mode);
    let level = level.with_name(decision.verdict.to_string());
    let mut group = Group::with_title(level.primary_title(title));

    let command = call.field("command").zip(decision.span).and_then(|(command, span)| {
        let start = inert(command.get(..span.start)?).len();
        let end = start + inert(command.get(span.start..span.end)?).len();
        Some((inert(command), start..end))
    });
    if let Some((command, span)) = command {
        group =
            group.element(Snippet::source(command).annotation(AnnotationKind::Primary.span(span)));
    }
    let mut note = |name: &'static str, text: &str| {
        group = group.clone().element(Level::NOTE.with_name(name).message(inert(text)));
    };
    let mut effects = effects(&explanation.analysis);
    if effects.len() > EFFECTS_SHOWN {
        let more = effects.split_off(EFFECTS_SHOWN).len();
        effects.push(format!("and {more} more"));
    }
    if !effects.is_empty() {
        let shown = effects.join("; ");
        note("does", &if here == "//" { shown } else { shown.replace(&format!(" {here}"), " ") });
    }
    note("reason", &decision.reason.replace(". ", ".\n"));
    writeln!(anstream::stdout(), "{}", Renderer::styled().render(&[group]))?;
    explanation.notices.iter().try_for_each(|notice| say!("note: {notice}"))
}
