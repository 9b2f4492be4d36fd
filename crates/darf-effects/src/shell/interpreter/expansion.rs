//! Turns words into text: tildes, substitutions, splitting and globs.

use super::fields::{Field, Fields, Splitting};
use super::{Shell, braces};
use crate::analyser::weight;
use crate::shell::glob::Search;
use crate::shell::syntax::{
    self, Assigned, Assignment, Form, Operator, Part, Pipeline, Word, name_length,
};
use crate::{ANY, NAME, SOME_TMPDIR, Site, Text, limits};

/// How the characters that are written out in a word are treated.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quoting {
    None,
    /// They are in the operand of an unquoted `${...}`, and so are split.
    Operand,
    Double,
}

impl Shell<'_, '_> {
    pub(super) fn words(&mut self, words: &[Word]) -> Vec<Text> {
        let mut all = Vec::with_capacity(words.len());
        for word in words {
            all.append(&mut self.fields(word));
        }
        all
    }

    /// Every expansion of one word.
    pub(super) fn fields(&mut self, word: &[Part]) -> Vec<Text> {
        let mut all = Vec::with_capacity(1);
        match word {
            _ if self.analyser.is_exhausted() => {}
            [Part::Assignment(assignment)] => self.argument(assignment, &mut all),
            _ if braces::has_braces(word) => {
                self.braces(word).iter().for_each(|word| self.split_and_glob(word, &mut all));
            }
            _ => self.split_and_glob(word, &mut all),
        }
        all
    }

    fn braces(&mut self, word: &[Part]) -> Vec<Word> {
        let words = braces::expand(word).unwrap_or_else(|| {
            self.exhaust(format!("braces expand to more than {} words", limits::EXPANSION));
            Vec::new()
        });
        self.spend(words.len() * 64);
        words
    }

    /// Expands `name=value` as an argument of `export` and the like.
    fn argument(&mut self, assignment: &Assignment, all: &mut Vec<Text>) {
        let name = &assignment.name;
        let values = match &assignment.value {
            Assigned::Scalar(word) if braces::has_braces(word) => {
                // Braces are read otherwise at the start of a word, where the name stands.
                let words = self.braces(&[&[Part::Quoted(String::new())], &**word].concat());
                let values = words.iter().filter_map(|word| word.get(1..));
                values.map(|value| self.assigned_value(name, value)).collect()
            }
            Assigned::Scalar(word) => vec![self.assigned_value(name, word)],
            Assigned::Array(words) => {
                let elements = self.array(words);
                let joined = Text::join(&elements);
                self.arrays.push((name.clone(), elements));
                vec![joined.with_value(format!("({})", joined.value))]
            }
        };
        let sign = if assignment.append { "+=" } else { "=" };
        let named =
            |it: Text| Text { value: format!("{name}{sign}{}", it.value), glob: None, ..it };
        all.extend(values.into_iter().map(named));
    }

    fn split_and_glob(&mut self, word: &[Part], all: &mut Vec<Text>) {
        self.doubt_program_path(word);
        let is_literal = word.iter().all(|part| matches!(part, Part::Plain(_) | Part::Quoted(_)));
        let mut fields = Box::new(Fields::new(match is_literal {
            true => Splitting::Never,
            false => self.separators().map_or(Splitting::Unknown, Splitting::At),
        }));
        let placed = self.in_tmpdir(word);
        self.with_tildes(placed.as_deref().unwrap_or(word), Quoting::None, false, &mut fields);
        fields.finish().into_iter().for_each(|field| self.glob(field, all));
    }

    /// `$TMPDIR/name` as a path in a temporary folder, where the variable's value is not known.
    /// It may be unset, so this holds only if nothing in the root could be taken for `/name`.
    fn in_tmpdir(&self, word: &[Part]) -> Option<Word> {
        let is_tmpdir = |part: &Part| {
            matches!(part, Part::Parameter(it) if it.name == "TMPDIR" && !it.indirect && it.index.is_none()
                && matches!(it.operator, Operator::Bare | Operator::Value))
        };
        let rest = match word.split_first()? {
            (first, rest) if is_tmpdir(first) => rest.to_vec(),
            (Part::Double(inner), rest) if is_tmpdir(inner.first()?) => match inner.get(1..)? {
                [] => rest.to_vec(),
                quoted => [&[Part::Double(quoted.to_vec().into())], rest].concat(),
            },
            _ => return None,
        };
        let next = match rest.first()? {
            Part::Double(inner) => inner.first()?,
            part => part,
        };
        let (Part::Plain(path) | Part::Quoted(path)) = next else { return None };
        let name = path
            .strip_prefix('/')?
            .split(|c: char| !c.is_alphanumeric() && !"._-".contains(c))
            .next()?;
        let is_unknown = self.context.site == Site::Local
            && !self.is_assigned("TMPDIR")
            && self.inherited("TMPDIR").known().is_none();
        let is_free = || {
            let root = self.analyser.facts.list("/".as_ref());
            root.is_ok_and(|root| {
                root.iter()
                    .all(|(entry, _)| !entry.to_lowercase().starts_with(&name.to_lowercase()))
            })
        };
        (is_unknown && name.starts_with(char::is_alphanumeric) && !path.contains("..") && is_free())
            .then(|| [vec![Part::Quoted(SOME_TMPDIR.into())], rest].concat())
    }

    fn glob(&mut self, field: Field, all: &mut Vec<Text>) {
        if !self.spend(weight(&field.text) * 2) {
            return;
        }
        if field.may_be_extended {
            return all.push(Text { splits: true, ..field.text.with_value(ANY) });
        }
        if !field.is_wild || !crate::shell::glob::is_glob(&field.pattern) {
            return all.push(field.text);
        }
        let (context, options) = (self.place(), self.state.options);
        let (matches_hidden, ignores_case) =
            (options.matches_hidden || field.names_hidden, options.ignores_case);
        let mut search = Search {
            analyser: self.analyser,
            context: &context,
            matches_hidden,
            ignores_case,
            entries: 0,
        };
        all.extend(search.expand(&field.pattern, field.text));
        let work = search.entries * 32;
        self.spend(work);
    }

    /// The characters at which words are split, if they are known.
    pub(super) fn separators(&mut self) -> Option<String> {
        match self.elements("IFS").first() {
            Some(separators) => separators.known().filter(|it| it.len() <= 64).map(str::to_owned),
            None => Some(" \t\n".to_owned()),
        }
    }

    fn unsplit(&mut self, word: &[Part], quoting: Quoting, assigned: bool) -> Field {
        let mut fields = Box::<Fields>::default();
        let placed = self.in_tmpdir(word);
        self.with_tildes(placed.as_deref().unwrap_or(word), quoting, assigned, &mut fields);
        let mut field = fields.finish().pop().unwrap_or_default();
        field.text.splits = false;
        field
    }

    /// Expands a word that stays one word.
    pub(super) fn scalar(&mut self, word: &[Part]) -> Text {
        self.unsplit(word, Quoting::None, false).text
    }

    /// Expands the value of an assignment, where a tilde also counts after a colon.
    pub(super) fn assignable(&mut self, word: &[Part]) -> Text {
        self.unsplit(word, Quoting::None, true).text
    }

    /// Expands text in which only `$` and backticks are special.
    pub(super) fn document(&mut self, word: &[Part]) -> Text {
        self.unsplit(word, Quoting::Double, false).text
    }

    /// Expands a word that is matched against text, and returns it as a glob if that is exact.
    pub(super) fn pattern(&mut self, word: &[Part]) -> Option<String> {
        let field = self.unsplit(word, Quoting::None, false);
        let is_exact = field.text.known().is_some()
            && !field.is_extended
            && !field.may_be_extended
            && !self.state.options.ignores_case
            && !crate::shell::glob::is_beyond_matcher(&field.pattern);
        (is_exact && field.pattern.len() <= 256).then_some(field.pattern)
    }

    /// Follows the substitutions in a value that the shell expands a second time.
    pub(super) fn expand_again(&mut self, text: &Text) {
        if !self.spend(text.value.len()) {
            return;
        }
        let parsed = syntax::parse_text(&text.value, self.context.depth);
        if let Ok(word) = &parsed {
            let outer = self.context.span.replace(self.span);
            self.deeper(|shell| shell.document(word));
            self.context.span = outer;
        }
        let is_disguised =
            ["\\0", "\\1", "\\\\", "<(", ">("].iter().any(|it| text.value.contains(it));
        if parsed.is_err() || is_disguised || text.value.contains(ANY) {
            self.unknown_commands("the shell expands a value again, which may run commands");
        }
    }

    pub(super) fn with_tildes(
        &mut self,
        word: &[Part],
        quoting: Quoting,
        assigned: bool,
        fields: &mut Fields,
    ) {
        for (index, part) in word.iter().enumerate() {
            match part {
                Part::Plain(text) if quoting != Quoting::Double && text.contains('~') => {
                    let place = (index == 0, index + 1 == word.len());
                    self.tildes(text, place, assigned, quoting, fields);
                }
                Part::Parameter(it)
                    if self.may_be_zsh && self.modified_in_zsh(it, word.get(index + 1), fields) => {
                }
                part => self.part(part, quoting, fields),
            }
        }
    }

    /// Expands the tildes in unquoted characters, which may be the `first` or `last` of their word.
    fn tildes(
        &mut self,
        text: &str,
        (first, last): (bool, bool),
        assigned: bool,
        quoting: Quoting,
        fields: &mut Fields,
    ) {
        let name = name_length(text);
        let is_setting = first && name > 0 && text.as_bytes().get(name) == Some(&b'=');
        let (head, rest) = text.split_at(if is_setting && !assigned { name + 1 } else { 0 });
        self.literal(head, quoting, fields);
        let in_list = assigned || is_setting;
        for (index, piece) in rest.split_inclusive(|c| c == ':' && in_list).enumerate() {
            let end = piece.find(['/', ':']).or(last.then_some(piece.len()));
            let (prefix, after) = piece.split_at(end.unwrap_or(0));
            let user = prefix.strip_prefix('~').filter(|_| first || index > 0);
            match user.and_then(|user| self.home_of(user)) {
                Some(home) => {
                    fields.push(&home, true);
                    self.literal(after, quoting, fields);
                }
                None => self.literal(piece, quoting, fields),
            }
        }
    }

    fn home_of(&mut self, user: &str) -> Option<Text> {
        let is_name = user.chars().all(|c| c.is_alphanumeric() || "._-+".contains(c));
        Some(match user {
            "" if self.elements("HOME").is_empty() => self.inherited("HOME"),
            "" => self.value("HOME"),
            "+" => self.value("PWD"),
            "-" => self.value("OLDPWD"),
            _ if user.parse::<i32>().is_ok() => Text::unknown(),
            // To zsh, `~name` is also the folder that a variable holds.
            _ if self.may_be_zsh
                && (self.is_assigned(user) || user.contains(char::is_uppercase)) =>
            {
                Text::unknown()
            }
            "root" if !self.analyser.scene.home.ends_with(user) => "/root".into(),
            _ if is_name => self.analyser.scene.home.with_file_name(user).to_str()?.into(),
            _ => return None,
        })
    }

    /// Adds characters from the source, which hold unresolved stretches if the code does.
    fn literal(&mut self, characters: &str, quoting: Quoting, fields: &mut Fields) {
        if characters.is_empty() && quoting != Quoting::Double {
            return;
        }
        let mut text = Text::from(characters);
        if text.known().is_none() {
            text.origins.clone_from(&self.origins);
            text.splits = quoting != Quoting::Double && characters.contains(ANY);
            text.may_start_empty = characters.starts_with(ANY);
        }
        self.spend(characters.len());
        self.analyser.holds_subscript_code |=
            characters.contains('[') && (characters.contains("[$(") || characters.contains("[`"));
        match quoting {
            Quoting::Operand => fields.expand(&text, false),
            quoting => fields.push(&text, quoting == Quoting::Double),
        }
    }

    fn part(&mut self, part: &Part, quoting: Quoting, fields: &mut Fields) {
        let quoted = quoting == Quoting::Double;
        match part {
            Part::Plain(text) => self.literal(text, quoting, fields),
            Part::Quoted(text) => self.literal(text, Quoting::Double, fields),
            Part::Double(inner) if inner.is_empty() => self.literal("", Quoting::Double, fields),
            Part::Double(inner) => {
                self.deeper(|shell| shell.with_tildes(inner, Quoting::Double, false, fields));
            }
            Part::Parameter(it) => self.deeper(|shell| shell.parameter(it, quoted, fields)),
            Part::Output(list) => {
                let output = self.substitute(list, quoted);
                self.splice(&output, quoted, fields);
            }
            Part::Source(list) => fields.push(&self.source_process(list), true),
            Part::Sink(list) => {
                self.sinks.push(list.clone());
                fields.push(&self.analyser.open_pipe(Text::unknown()), true);
            }
            Part::Arithmetic(it) => fields.push(&self.deeper(|shell| shell.arithmetic(it)), true),
            Part::Alternatives(inner) => {
                let alternatives = self.deeper(|shell| shell.scalar(inner));
                self.doubt_qualifiers(inner, &alternatives, fields);
                fields.push_alternatives(&alternatives);
            }
            Part::Assignment(assignment) => self.argument(assignment, &mut Vec::new()),
        }
    }

    /// Adds the result of an expansion, if the words that it may split into are within the limit.
    pub(super) fn splice(&mut self, text: &Text, quoted: bool, fields: &mut Fields) {
        let words = match &fields.splitting {
            Splitting::At(separators) if !quoted => {
                text.value.matches(|c| separators.contains(c)).count()
            }
            _ => 0,
        };
        if self.spend(words.saturating_mul(128 + weight(text) - text.value.len())) {
            fields.expand(text, quoted);
        }
    }

    fn source_process(&mut self, list: &[Pipeline]) -> Text {
        self.concurrent_since.get_or_insert(self.analyser.analysis.effects.len());
        let output = self.capture(|shell| shell.list(list));
        self.analyser.open_pipe(output)
    }

    fn substitute(&mut self, list: &[Pipeline], quoted: bool) -> Text {
        let mut output = self.capture(|shell| {
            shell.state.options.exits_on_error = false;
            match list {
                [only] if is_only_input(only) => shell.deeper(|shell| shell.read_whole(only)),
                _ => shell.list(list),
            }
        });
        output.value.retain(|character| character != '\0');
        output.value.truncate(output.value.trim_end_matches('\n').len());
        output.may_start_empty =
            output.value.starts_with(ANY) || output.value == crate::model::SOME_PATH;
        output.splits = !quoted && output.value.contains(NAME);
        output.glob = output.whole_listing();
        output
    }

    /// `$(< file)`.
    fn read_whole(&mut self, pipeline: &Pipeline) -> Text {
        let redirects = pipeline.stages.first().map_or(&[][..], |stage| &stage.redirects);
        let opened = self.open(redirects, self.sinks.len());
        let id = self.record(Vec::new(), None);
        self.report_inputs(&opened, id);
        let contents = self.descriptors.input().with_value(ANY);
        self.close(opened, id, contents, false)
    }
}

fn is_only_input(pipeline: &Pipeline) -> bool {
    matches!(pipeline.stages.as_slice(), [only] if !only.redirects.is_empty()
        && matches!(&only.form, Form::Simple(it) if it.words.is_empty() && it.assignments.is_empty()))
}
