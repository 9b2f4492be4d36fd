//! Findings that say less than another one about the same thing. They are dropped, so that
//! approving "migrate acme-prod" need not also approve the shell that the migration runs in.

use std::collections::BTreeSet;

use darf_effects::{Analysis, CommandId, Kind, Noun, Origin, Site, Unknown, Verb};

use crate::{Finding, Hazard};

pub(super) fn drop(analysis: &Analysis, findings: &mut Vec<Finding>) {
    if findings.len() < 2 {
        return;
    }
    let kind = |finding: &Finding| Some(&analysis.effects.get(finding.effect?)?.kind);
    let having = |hazard: Hazard| -> BTreeSet<CommandId> {
        findings.iter().filter(|f| f.hazard == Some(hazard)).map(|f| f.command).collect()
    };
    let (foreign, unsupervised) = (having(Hazard::ForeignCode), having(Hazard::UnsupervisedAgent));
    let hazards = || findings.iter().filter(|finding| finding.hazard.is_some());
    let is_revealed =
        hazards().any(|f| matches!(kind(f), Some(Kind::Operate(o)) if o.verb == Verb::Reveal));
    let (mut wrappers, mut gateways) = (BTreeSet::new(), BTreeSet::new());
    for finding in hazards() {
        let above = || analysis.lineage(finding.command).skip(1).map(|(id, _)| id);
        wrappers.extend(above());
        // Only an operation's finding is sure to name the place where it happens.
        let is_remote = analysis.command(finding.command).is_some_and(|c| c.site != Site::Local);
        if is_remote && matches!(kind(finding), Some(Kind::Operate(_))) {
            gateways.extend(above());
        }
    }
    findings.retain(|finding| match kind(finding) {
        Some(Kind::Unknown(Unknown::Input(_))) => true,
        Some(Kind::Unknown(_)) => {
            !analysis.lineage(finding.command).any(|(id, _)| foreign.contains(&id))
        }
        Some(Kind::Print(origins)) => {
            !is_revealed
                || !origins.iter().all(|o| {
                    matches!(o, Origin::Credential(_) | Origin::Records(_) | Origin::Decoded)
                })
        }
        Some(Kind::Operate(operation)) => match (operation.verb, operation.noun, finding.hazard) {
            (Verb::Enter, Noun::System, None) => !wrappers.contains(&finding.command),
            (Verb::Enter, _, None | Some(Hazard::SensitiveShell)) => {
                !gateways.contains(&finding.command)
            }
            (Verb::Launch, Noun::Agent, None) => !unsupervised.contains(&finding.command),
            _ => true,
        },
        _ => true,
    });
}
