//! `$name` and `${...}`.

use super::Shell;
use super::expansion::Quoting;
use super::fields::{Fields, Splitting};
use super::variables::{jumbled, maybe_empty};
use crate::shell::glob;
use crate::shell::syntax::{Operator, Parameter, Part, Word, is_name, plain};
use crate::{ANY, NAME, Text};

/// Matching every stretch of a longer value than this against a pattern would be slow.
const LONGEST_MATCHED: usize = 512;

/// Which elements a parameter stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Extent {
    One,
    /// `@`: each is a word.
    Each,
    /// `*`: they are joined if quoted.
    Joined,
}

impl Shell<'_, '_> {
    pub(super) fn parameter(&mut self, parameter: &Parameter, quoted: bool, fields: &mut Fields) {
        let (elements, extent) = self.select(parameter);
        if let Operator::IfUnset { word, .. } | Operator::Replace { with: word, .. } =
            &parameter.operator
            && !quoted
        {
            self.doubt_brackets(word, fields);
        }
        let elements = match &parameter.operator {
            Operator::IfUnset { sign, colon, word } => match (*sign, is_set(&elements, *colon)) {
                (b'-', Some(false)) | (b'+', Some(true)) => {
                    return self.operand(word, quoted, fields);
                }
                (sign, is_set) => self.if_unset(parameter, sign, is_set, elements, word),
            },
            Operator::Bare | Operator::Value => elements,
            // The operand is not expanded if the parameter is unset.
            operator => self.optional(|shell| shell.operate(operator, parameter, elements, extent)),
        };
        self.add(&elements, extent, quoted, fields);
    }

    fn operand(&mut self, word: &[Part], quoted: bool, fields: &mut Fields) {
        if quoted {
            fields.push(&Text::default(), true);
        }
        self.with_tildes(
            word,
            if quoted { Quoting::Double } else { Quoting::Operand },
            false,
            fields,
        );
    }

    fn add(&mut self, elements: &[Text], extent: Extent, quoted: bool, fields: &mut Fields) {
        let is_unsplit = matches!(fields.splitting, Splitting::Never);
        if extent == Extent::One || is_unsplit || (quoted && extent == Extent::Joined) {
            let joined = self.joined(elements, extent);
            return self.splice(&joined, quoted, fields);
        }
        for (index, element) in elements.iter().enumerate() {
            if index > 0 {
                fields.end_word();
            }
            self.splice(element, quoted, fields);
        }
    }

    fn joined(&mut self, elements: &[Text], extent: Extent) -> Text {
        let Some((first, rest)) = elements.split_first() else { return Text::default() };
        let separator = match extent {
            Extent::Joined => self.separators().unwrap_or(ANY.into()).chars().next(),
            _ => Some(' '),
        };
        let mut joined = Text { splits: false, ..first.clone() };
        for element in rest {
            joined.value.extend(separator);
            joined.push(element);
            joined.glob = None;
        }
        joined
    }

    fn select(&mut self, parameter: &Parameter) -> (Vec<Text>, Extent) {
        let name = parameter.name.as_str();
        let (elements, extent) = match (name, parameter.index.as_deref()) {
            ("", _) => (vec![Text::unknown()], Extent::One),
            ("@", _) => (self.elements("@"), Extent::Each),
            ("*", _) => (self.elements("@"), Extent::Joined),
            ("#", _) => (vec![count(&self.elements("@"))], Extent::One),
            (_, Some(index)) => self.indexed(name, index),
            (_, None) => (self.named(name), Extent::One),
        };
        if parameter.indirect {
            self.indirect(parameter, &elements, extent)
        } else {
            (elements, extent)
        }
    }

    /// A scalar or positional parameter.
    fn named(&mut self, name: &str) -> Vec<Text> {
        match name.parse::<usize>() {
            Ok(position @ 1..) => element(self.elements("@"), Some(position - 1)),
            // Of an array, bash gives the first element and zsh all.
            _ => match self.elements(name) {
                elements if elements.len() > 1 => vec![jumbled(&elements)],
                elements => element(elements, Some(0)),
            },
        }
    }

    fn indexed(&mut self, name: &str, index: &[Part]) -> (Vec<Text>, Extent) {
        let extent = match plain(index) {
            Some("@") => Extent::Each,
            Some("*") => Extent::Joined,
            _ => {
                let index = self.arithmetic(index).value.parse().ok();
                return (element(self.elements(name), index), Extent::One);
            }
        };
        let mut elements = self.elements(name);
        if !self.is_assigned(name) {
            elements.iter_mut().for_each(|element| element.splits = element.known().is_none());
        }
        (elements, extent)
    }

    /// `${!name}`, `${!prefix*}` and `${!array[@]}`.
    fn indirect(&mut self, it: &Parameter, names: &[Text], extent: Extent) -> (Vec<Text>, Extent) {
        let lists =
            matches!(&it.operator, Operator::Other(word) if matches!(plain(word), Some("*" | "@")));
        match names {
            _ if lists || extent != Extent::One => (vec![jumbled(&[])], Extent::Each),
            [name] if is_name(&name.value) || name.value.parse::<usize>().is_ok() => {
                (self.named(&name.value), Extent::One)
            }
            _ => {
                names.iter().for_each(|name| drop(self.calculate(name)));
                let mut value = jumbled(names);
                value.absorb(&[crate::Origin::Environment]);
                (vec![value], Extent::Each)
            }
        }
    }

    /// The forms of `${name-word}` whose result is not simply the word.
    fn if_unset(
        &mut self,
        parameter: &Parameter,
        sign: u8,
        is_set: Option<bool>,
        mut elements: Vec<Text>,
        word: &Word,
    ) -> Vec<Text> {
        let (name, default) = (parameter.name.as_str(), self.optional(|shell| shell.scalar(word)));
        self.jumps += usize::from(sign == b'?' && is_set != Some(true));
        let refuses_empty = matches!(parameter.operator, Operator::IfUnset { colon: true, .. });
        match (sign, is_set) {
            (b'+', Some(_)) => return Vec::new(),
            (b'+', None) => return vec![maybe_empty(default.with_value(ANY))],
            (_, Some(true)) => return elements,
            // The shell stops here, so nothing is known of what comes after.
            (b'?', Some(false)) => elements = vec![Text::unknown()],
            (b'?', None) => elements.iter_mut().for_each(|it| it.may_start_empty &= !refuses_empty),
            (_, Some(false)) => elements = vec![default],
            // The agent's environment has been asked, and has none.
            (_, None) if name == "TMPDIR" && !self.is_assigned(name) => elements = vec![default],
            (_, None) => {
                let may_start_empty =
                    !refuses_empty || default.may_start_empty || default.value.is_empty();
                let splits = elements.iter().any(|element| element.splits);
                elements.push(default);
                elements = vec![Text { may_start_empty, splits, ..jumbled(&elements) }];
            }
        }
        let is_scalar = is_name(name) && parameter.index.is_none() && !parameter.indirect;
        match sign {
            b'=' if is_scalar => self.set(name, elements.clone()),
            b'=' if parameter.indirect => self.set_named(&Text::unknown(), Text::unknown()),
            b'=' => self.set(name, vec![jumbled(&elements)]),
            b'?' if is_scalar && self.elements(name).len() == 1 => {
                self.store(name, elements.clone())
            }
            _ => {}
        }
        elements
    }

    fn operate(
        &mut self,
        operator: &Operator,
        parameter: &Parameter,
        elements: Vec<Text>,
        extent: Extent,
    ) -> Vec<Text> {
        match operator {
            Operator::Bare | Operator::Value | Operator::IfUnset { .. } => elements,
            Operator::Length if extent != Extent::One => vec![count(&elements)],
            Operator::Length => vec![length(&elements)],
            Operator::Trim { suffix, longest, pattern } => {
                let pattern = self.pattern(pattern);
                self.map(&elements, |value| trim(value, pattern.as_deref()?, *suffix, *longest))
            }
            Operator::Replace { all, pattern, with } => {
                self.replace(&elements, pattern, with, *all)
            }
            Operator::Slice(offset, length) => {
                let range = self.range(offset, length.as_deref());
                match extent {
                    Extent::One => self.map(&elements, |value| substring(value, range?)),
                    _ => slice(elements, range, !is_name(&parameter.name)),
                }
            }
            Operator::Case { upper: true } => self.map(&elements, |it| Some(it.to_uppercase())),
            Operator::Case { upper: false } => self.map(&elements, |it| Some(it.to_lowercase())),
            Operator::Prompt => {
                elements.iter().for_each(|element| self.expand_again(element));
                self.map(&elements, |_| None)
            }
            Operator::Other(word) => {
                self.scalar(word);
                self.map(&elements, |_| None)
            }
        }
    }

    fn replace(&mut self, elements: &[Text], pattern: &Word, with: &Word, all: bool) -> Vec<Text> {
        let old = self.pattern(pattern).filter(|old| !old.is_empty() && !glob::is_glob(old));
        let old = old.map(|old| glob::unescape(&old)).filter(|old| !old.starts_with(['#', '%']));
        let new = self.scalar(with);
        let mut replaced = self.map(elements, |value| {
            let is_plain = !value.contains([ANY, NAME]) && !new.value.contains('&');
            let is_small = value.len().saturating_mul(new.value.len()) < 1 << 16;
            let old = old.as_deref().filter(|_| is_plain && is_small)?;
            Some(value.replacen(old, &new.value, if all { usize::MAX } else { 1 }))
        });
        replaced.iter_mut().for_each(|element| element.absorb(&new.origins));
        replaced
    }

    /// The start and the length of a slice, if they are known and not negative.
    fn range(&mut self, offset: &[Part], length: Option<&[Part]>) -> Option<(usize, usize)> {
        let offset = self.arithmetic(offset).value.parse().ok();
        let length = length.map_or(Some(usize::MAX), |it| self.arithmetic(it).value.parse().ok());
        offset.zip(length)
    }

    /// Changes each element. Where `change` gives nothing, the result is unknown.
    fn map(&mut self, elements: &[Text], change: impl Fn(&str) -> Option<String>) -> Vec<Text> {
        let mut changed = Vec::new();
        for element in elements {
            let value = change(&element.value).unwrap_or(ANY.into());
            if !self.spend(element.value.len().min(LONGEST_MATCHED).pow(2) / 8 + value.len()) {
                break;
            }
            let may_start_empty = value.starts_with(ANY);
            changed.push(Text {
                may_start_empty,
                splits: element.splits,
                ..element.with_value(value)
            });
        }
        changed
    }
}

/// Whether a parameter is set, and with a `colon` not empty either, if that is known.
fn is_set(elements: &[Text], colon: bool) -> Option<bool> {
    match elements {
        [] => Some(false),
        [only] if only.may_start_empty && only.value.chars().all(|c| c == ANY || c == NAME) => None,
        [only] => Some(!colon || !only.value.is_empty()),
        // Whether they are empty once they are joined depends on `IFS`.
        all if colon && all.iter().all(|element| element.value.is_empty()) => None,
        _ => Some(true),
    }
}

/// The element at `index`; none if there is no such element.
fn element(mut elements: Vec<Text>, index: Option<usize>) -> Vec<Text> {
    let countable = |index: &usize| elements.iter().take(index + 1).all(|element| !element.splits);
    match index.filter(|index| *index < usize::MAX && countable(index)) {
        Some(index) if index < elements.len() => vec![elements.swap_remove(index)],
        Some(_) => Vec::new(),
        None => match elements.as_slice() {
            [only] if only.splits && !only.value.contains(ANY) => {
                vec![only.with_value(&*only.value)]
            }
            _ => vec![Text { splits: false, ..jumbled(&elements) }],
        },
    }
}

fn count(elements: &[Text]) -> Text {
    let countable = elements.iter().all(|element| !element.splits);
    if countable { elements.len().to_string().into() } else { NAME.to_string().into() }
}

fn length(elements: &[Text]) -> Text {
    let known = elements.first().map_or(Some(""), Text::known);
    known.map_or(NAME.into(), |value| value.chars().count().to_string()).into()
}

fn substring(value: &str, (offset, length): (usize, usize)) -> Option<String> {
    // What counts as one character depends on the locale.
    value.is_ascii().then(|| value.chars().skip(offset).take(length).collect())
}

/// `${array[@]:offset:length}`. The positional parameters count from 1.
fn slice(elements: Vec<Text>, range: Option<(usize, usize)>, positional: bool) -> Vec<Text> {
    let range = range.and_then(|(at, length)| Some((at.checked_sub(positional.into())?, length)));
    match range.filter(|_| elements.iter().all(|element| !element.splits)) {
        Some((offset, length)) => elements.into_iter().skip(offset).take(length).collect(),
        None => vec![jumbled(&elements)],
    }
}

fn trim(value: &str, pattern: &str, suffix: bool, longest: bool) -> Option<String> {
    if value.contains(ANY) || value.len() > LONGEST_MATCHED {
        return None;
    }
    if value.contains(NAME) {
        return trim_listed(value, pattern, suffix, longest);
    }
    // The matcher counts bytes.
    if !value.is_ascii() && pattern.contains(['?', '[']) {
        return None;
    }
    let mut cuts: Vec<_> = (0..=value.len()).filter_map(|at| value.split_at_checked(at)).collect();
    if suffix != longest {
        cuts.reverse();
    }
    let mut cuts =
        cuts.into_iter().map(|(start, end)| if suffix { (start, end) } else { (end, start) });
    let found = cuts.find(|(_, removed)| glob::matches(pattern, removed, false));
    Some(found.map_or(value, |(kept, _)| kept).to_owned())
}

/// The usual trims of a listed name, which leave another such name.
fn trim_listed(value: &str, pattern: &str, suffix: bool, longest: bool) -> Option<String> {
    let (folder, _) = value.split_once(NAME)?;
    let is_extension = pattern.starts_with('.') && !pattern.contains('/');
    match pattern {
        "*/" if !suffix && longest => Some(NAME.into()),
        "./" if !suffix => Some(value.strip_prefix("./").unwrap_or(value).to_owned()),
        "/" if suffix => Some(value.strip_suffix('/').unwrap_or(value).to_owned()),
        _ if suffix && is_extension && !glob::is_glob(pattern) => Some(format!("{folder}{NAME}")),
        _ => None,
    }
}
