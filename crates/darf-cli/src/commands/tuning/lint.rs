//! `darf lint`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use clap::Args;
use darf::Engine;
use darf::effects::normalise;
use darf_tune::lint::{self, Finding};
use serde_json::json;

use super::counted;
use crate::failure::Outcome;
use crate::terminal::{inert, one_line, print_json, say};

#[derive(Args)]
pub struct Lint {
    /// Settings files [default: those of every scope here]
    files: Vec<PathBuf>,
    /// Make the repairs that allow nothing new; comments are kept
    #[arg(long)]
    fix: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Lint {
    pub fn run(self, engine: &Engine) -> Outcome {
        let (project, here) = (&super::project(engine)?, std::env::current_dir()?);
        let named = |path| lint::named_file(engine, project, normalise(&here.join(path)));
        let files = match self.files.as_slice() {
            [] => lint::files_in_force(engine, project)?,
            paths => paths.iter().map(named).collect(),
        };
        let repaired = if self.fix { lint::repair(engine, project, &files)? } else { Vec::new() };
        let findings = lint::lint(engine, project, &files)?;
        if self.json {
            let repairs: usize = repaired.iter().map(|(_, count)| count).sum();
            print_json(&json!({ "findings": findings, "repairs": repairs }))?;
        } else {
            findings.iter().try_for_each(print)?;
            for (file, count) in repaired {
                say!("Made {} in {}.", counted(count, "repair"), file.display())?;
            }
            let fixable = match findings.iter().filter(|finding| finding.fixable).count() {
                0 => String::new(),
                count => format!(" `darf lint --fix` repairs {count}."),
            };
            let (findings, files) =
                (counted(findings.len(), "finding"), counted(files.len(), "settings file"));
            say!("{findings} in {files}.{fixable}")?;
        }
        Ok(ExitCode::from(u8::from(!findings.is_empty())))
    }
}

fn print(finding: &Finding) -> io::Result<()> {
    let width = |end| inert(finding.excerpt.get(..end).unwrap_or_default()).len();
    let underline = width(finding.underline.start)..width(finding.underline.end);
    let snippet = Snippet::source(inert(&finding.excerpt))
        .line_start(finding.line)
        .path(one_line(&finding.file.to_string_lossy()))
        .annotation(AnnotationKind::Primary.span(underline));
    let help = Some(&finding.help).filter(|help| !help.is_empty());
    let group = Level::WARNING
        .primary_title(one_line(&finding.message))
        .id(finding.code.to_string())
        .element(snippet)
        .elements(help.map(|help| Level::HELP.message(one_line(help))));
    writeln!(anstream::stdout(), "{}\n", Renderer::styled().render(&[group]))
}
