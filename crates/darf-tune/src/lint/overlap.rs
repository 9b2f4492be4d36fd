//! Rules that other rules make idle.

use std::collections::{BTreeSet, HashMap};

use darf::effects::{MemoryFacts, analyse};
use darf::policy::{Extent, Form, Rule};
use darf::review::{Subject, review};
use darf::{Call, Scene, Verdict};

use super::repair::Repair;
use super::{Code, Flaw, Written};
use crate::document::Document;
use crate::listed;

/// A wildcard rule for one of these stops at the working directories, or at what they run, so a
/// narrower rule beside it can still add something.
const PARTLY_COVERED: &str = "find watch setsid ionice flock eval cd ls mkdir touch rm rmdir mv cp \
    tee cat head tail sed awk grep rg";

struct Entry<'a> {
    written: &'a Written,
    extent: Extent<'a>,
    /// The first rule of its list and file with the same text.
    original: &'a Written,
    /// It is a path rule in a list with `!` patterns, where order and repeats matter.
    has_exceptions: bool,
    /// Claude Code reads it as darf does.
    is_portable: bool,
}

pub(super) struct Overlaps<'a> {
    entries: Vec<Entry<'a>>,
    /// The entries with each stem, which spares comparing each shell rule with every other.
    by_stem: HashMap<&'a str, Vec<usize>>,
    stem_lengths: BTreeSet<usize>,
}

impl<'a> Overlaps<'a> {
    pub fn new(all: &'a [Written], documents: &[Document], scene: &Scene) -> Self {
        let list_of = |written: &Written| (written.document, written.rule.list as u8);
        let excepting: Vec<_> =
            all.iter().filter(|written| written.rule.text.contains("(!")).map(list_of).collect();
        let mut originals = HashMap::new();
        let entries = all.iter().filter_map(|written| {
            let rule = &written.rule;
            Some(Entry {
                written,
                extent: rule.extent(&documents.get(written.document)?.policy, scene),
                original: originals.entry((list_of(written), &rule.text)).or_insert(written),
                is_portable: rule.portable(scene).is_none(),
                has_exceptions: matches!(rule.form(), Form::Path(..))
                    && excepting.contains(&list_of(written)),
            })
        });
        let entries: Vec<_> = entries.collect();
        let mut by_stem: HashMap<_, Vec<_>> = HashMap::new();
        for (index, entry) in entries.iter().enumerate() {
            by_stem.entry(entry.extent.stem()).or_default().push(index);
        }
        let stem_lengths = by_stem.keys().map(|stem| stem.len()).collect();
        Self { entries, by_stem, stem_lengths }
    }

    /// The entries that may include `entry`, in order and with their indexes.
    fn candidates(&self, entry: &Entry<'a>) -> impl Iterator<Item = (usize, &Entry<'a>)> {
        let stem = entry.extent.stem();
        let starts = self.stem_lengths.range(..=stem.len()).filter_map(|end| stem.get(..*end));
        let mut indexes: Vec<_> =
            starts.filter_map(|start| self.by_stem.get(start)).flatten().collect();
        indexes.sort();
        indexes.into_iter().filter_map(|&index| Some((index, self.entries.get(index)?)))
    }

    pub fn repeat(&self, index: usize) -> Option<Flaw> {
        let entry = self.entries.get(index).filter(|entry| !entry.has_exceptions)?;
        (entry.original.span != entry.written.span).then(|| {
            let message = format!("this rule is already on line {}", entry.original.rule.line);
            Flaw { repair: Some(Repair::Remove), ..Code::Repeated.flaw(message, "remove it") }
        })
    }

    pub fn shadow(&self, index: usize) -> Option<Flaw> {
        let entry = self.entries.get(index)?;
        let others = self.candidates(entry).map(|(_, other)| other);
        let stricter = others.filter(|other| other.written.rule.list > entry.written.rule.list);
        let wider = stricter.filter(|other| other.includes(entry));
        let wider = wider.max_by_key(|other| other.written.rule.list)?;
        let message = format!("{} always decides first", wider.cited_from(entry));
        Some(Code::Shadowed.flaw(message, "remove this rule, or narrow that one"))
    }

    /// Files serve different people, so only a rule in the same file makes another needless.
    pub fn redundancy(&self, index: usize) -> Option<Flaw> {
        let entry = self.entries.get(index)?;
        let Written { rule, document, .. } = entry.written;
        let wider = self.candidates(entry).find(|&(at, other)| {
            other.written.document == *document
                && other.written.rule.list == rule.list
                && other.is_portable
                && other.includes(entry)
                && (at < index || !entry.includes(other))
                && (rule.list != Verdict::Allow || !adds_to(rule, &other.written.rule))
        });
        let message = format!("{} already covers this", wider?.1.cited_from(entry));
        Some(Code::Redundant.flaw(message, "remove it"))
    }
}

impl Entry<'_> {
    fn includes(&self, other: &Self) -> bool {
        !self.has_exceptions && self.extent.includes(&other.extent)
    }

    fn cited_from(&self, other: &Self) -> String {
        let rule = &self.written.rule;
        if self.written.document == other.written.document {
            format!("the {} rule `{}` on line {}", rule.list, rule.text, rule.line)
        } else {
            format!("the {} rule {}", rule.list, rule.reference())
        }
    }
}

/// Whether an allow rule does something that a wider one does not: stay in auto mode, reach
/// further, or clear a hazard by spelling it out.
fn adds_to(narrow: &Rule, wide: &Rule) -> bool {
    let Form::Command(pattern) = narrow.form() else {
        // `Edit` covers every tool that writes, and `Edit(*)` only the one.
        return wide.is_broad() || narrow.text == "Edit";
    };
    let spelled = pattern.split('*').next().unwrap_or_default().trim_end_matches([' ', ':']);
    let is_same = matches!(wide.form(), Form::Command(other)
        if other.trim_end_matches(['*', ' ', ':']) == spelled);
    let facts = &MemoryFacts::default();
    let call = &Call::bash(spelled);
    let analysis = &analyse(call, &facts.scene, facts);
    let subject = Subject {
        call,
        analysis,
        scene: &facts.scene,
        facts,
        memory: &Vec::new(),
        working_directories: std::slice::from_ref(&facts.scene.project),
        remotes: &[],
        environment: &[],
    };
    let reaches_further = listed(PARTLY_COVERED, spelled.split(' ').next().unwrap_or_default())
        || spelled.contains(['|', '&', ';', '>', '$', '`', '\n']);
    wide.is_broad()
        || (reaches_further && !pattern.contains('*'))
        || (!is_same && review(subject).iter().any(|finding| finding.hazard.is_some()))
}
