//! Where zsh does more with the same words than bash. An agent's shell may be either, so code is
//! followed as bash, and what zsh would add is reported as unknown.

use super::Shell;
use super::fields::{Fields, Splitting};
use super::simple::Invocation;
use super::variables::maybe_empty;
use crate::native::arguments::Syntax;
use crate::shell::syntax::{Operator, Parameter, Part, name_length, plain};
use crate::{ANY, Text, listed};

/// The arrays that hold the shell's own tables and search paths.
const TABLES: &str = "path cdpath fpath argv functions aliases galiases saliases commands \
    chpwd_functions zshexit_functions";

/// The letters that change a value when they follow `$name:`.
const MODIFIERS: &str = "aAcefFghlPqQrstuwW&";

/// Words after `$name:` that are too usual to be taken for a modifier: tags, refs and folders.
const USUAL_SUFFIXES: &str = "latest refs src app lib test tests";

impl Shell<'_, '_> {
    /// Reports a command with which zsh runs code or assigns variables, and bash does not.
    pub(super) fn doubt_zsh_command(&mut self, call: Invocation<'_>) {
        let has =
            |options| Syntax { ordered: true, ..Syntax::default() }.parse(call.args).has(options);
        let differs = match call.name {
            "autoload" | "zmodload" | "zstyle" | "zformat" | "zparseopts" | "zregexparse"
            | "getln" | "vared" | "integer" | "float" | "functions" | "sched" | "zpty" => true,
            "print" => has("-v -P"),
            "set" => has("-A") || call.args.iter().any(|word| word.value == "+A"),
            "declare" | "typeset" | "local" | "export" | "readonly" => {
                has("-T -L -R -Z -E") || (has("-f") && has("-u -U"))
            }
            // It is a keyword, so any syntax may follow its count.
            "repeat" => call.args.get(1).is_some_and(|next| {
                Self::is_builtin(&next.value)
                    || listed("{ do", &next.value)
                    || next.value.contains('=')
            }),
            // `{name}` is a group.
            name => name.starts_with('{'),
        };
        if differs {
            self.unknown_commands(&format!(
                "darf does not follow this use of `{}` in zsh",
                call.name
            ));
        }
        if self.analyser.holds_subscript_code {
            self.calculate_numbers(call);
        }
    }

    /// Where a builtin wants a number, zsh does arithmetic.
    fn calculate_numbers(&mut self, call: Invocation<'_>) {
        if listed("printf shift exit return break continue repeat test [", call.name)
            && call.args.first().is_some_and(|first| first.value != "-v")
        {
            for word in call.args.iter().filter(|word| name_length(&word.value) > 0) {
                self.perhaps(|shell| shell.calculate(word));
            }
        }
    }

    /// Reports an assignment to an array that is zsh's own.
    pub(super) fn doubt_zsh_array(&mut self, name: &str) {
        if self.may_be_zsh && listed(TABLES, name) {
            self.unknown_commands(&format!("in zsh, `{name}` changes which commands run"));
        }
    }

    /// Expands `$name` if zsh takes what comes `next` for a modifier or a subscript, as in
    /// `$PWD:h`, and says whether it did.
    pub(super) fn modified_in_zsh(
        &mut self,
        parameter: &Parameter,
        next: Option<&Part>,
        fields: &mut Fields,
    ) -> bool {
        let (Operator::Bare, Some(Part::Plain(next))) = (&parameter.operator, next) else {
            return false;
        };
        if let Some(subscript) = next.strip_prefix('[') {
            let subscript = subscript.split(']').next().unwrap_or_default();
            self.perhaps(|shell| shell.calculate(&subscript.into()));
        } else if !next.strip_prefix(':').is_some_and(is_modifier) {
            return false;
        }
        let name = if name_length(&parameter.name) > 0 { &parameter.name } else { "@" };
        let value = Text::join(&self.elements(name)).with_value(ANY);
        fields.push(&maybe_empty(value), true);
        true
    }

    /// Reports a word such as `=git`, which zsh replaces with the path of that program.
    pub(super) fn doubt_program_path(&mut self, word: &[Part]) {
        if let [Part::Plain(text), rest @ ..] = word
            && let Some(name) = text.strip_prefix('=')
            && self.may_be_zsh
            && (name_length(name) > 0
                || name.starts_with('/')
                || (name.is_empty() && !rest.is_empty()))
        {
            self.unknown_commands("in zsh, `=name` is the path of a program");
        }
    }

    /// Reports brackets after a glob that may be qualifiers which run code: `*(e:code:)`, `*(+name)`.
    pub(super) fn doubt_qualifiers(&mut self, inner: &[Part], expanded: &Text, fields: &Fields) {
        if !self.may_be_zsh || matches!(fields.splitting, Splitting::Never) {
            return;
        }
        let has_choice = unquoted(inner).any(|text| text.contains('|'));
        if (!has_choice || expanded.value.starts_with('#')) && may_run_code(&expanded.value) {
            self.unknown_commands("in zsh, a glob's qualifiers may run code");
        }
    }

    /// Reports brackets in the word of an unquoted `${name:-word}`. To zsh they are qualifiers, or
    /// the substitution `=(...)`.
    pub(super) fn doubt_brackets(&mut self, word: &[Part], fields: &Fields) {
        let opening = if matches!(fields.splitting, Splitting::Never) { "=(" } else { "(" };
        if self.may_be_zsh && unquoted(word).any(|text| text.contains(opening)) {
            self.unknown_commands("in zsh, brackets inside `${...}` may run code");
        }
    }
}

fn unquoted(word: &[Part]) -> impl Iterator<Item = &str> {
    word.chunks(1).filter_map(plain)
}

fn is_modifier(text: &str) -> bool {
    text.starts_with(|first| MODIFIERS.contains(first))
        && !listed(USUAL_SUFFIXES, text.split_at(name_length(text)).0)
}

/// Whether there is a `+` before a name, or an `e` before text between a pair of any delimiter.
fn may_run_code(qualifiers: &str) -> bool {
    // Each `e` is a search through the rest.
    const LONGEST: usize = 256;
    let runs = |(at, letter): (usize, &str)| {
        let mut rest = qualifiers.get(at + 1..).unwrap_or_default().chars();
        rest.next().is_some_and(|next| match letter {
            "+" => next.is_alphanumeric() || next == '_',
            _ => "[{(<".contains(next) || rest.as_str().contains(next),
        })
    };
    qualifiers.len() > LONGEST
        || qualifiers.contains(ANY)
        || qualifiers.match_indices(['e', '+']).any(runs)
}
