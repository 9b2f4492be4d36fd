//! Lists, pipelines and simple commands.

use std::rc::Rc;

use super::cursor::{Parsed, Parser, is_delimiter, refuse};
use super::tree::*;
use super::words::Mode;
use crate::listed;

/// The commands whose arguments may be assignments.
const DECLARATIONS: &str = "declare typeset local export readonly";

impl Parser<'_> {
    /// Parses the whole source into `list`.
    pub fn script(&mut self, list: &mut List) -> Parsed<()> {
        self.list_into(list)?;
        if self.peek().is_some() { Err(self.unexpected()) } else { Ok(()) }
    }

    /// Parses commands up to a closing keyword or bracket, which it leaves.
    pub fn list(&mut self) -> Parsed<List> {
        let mut list = List::new();
        self.nested(|parser| parser.list_into(&mut list))?;
        Ok(list)
    }

    fn list_into(&mut self, list: &mut List) -> Parsed<()> {
        let mut joint = Joint::Then;
        loop {
            self.skip_lines()?;
            if joint == Joint::Then && self.sees_end_of_list() {
                return Ok(());
            }
            list.push(Pipeline { joint, negated: false, background: false, stages: Vec::new() });
            let Some(pipeline) = list.last_mut() else { return Ok(()) };
            self.pipeline(pipeline)?;
            match self.joint(pipeline) {
                Some(next) => joint = next,
                None => return Ok(()),
            }
        }
    }

    /// Takes what joins `pipeline` to the next, unless the list ends here.
    fn joint(&mut self, pipeline: &mut Pipeline) -> Option<Joint> {
        if self.eat("&&") {
            return Some(Joint::And);
        }
        if self.eat("||") {
            return Some(Joint::Or);
        }
        pipeline.background = self.eat("&");
        let goes_on =
            pipeline.background || self.sees("\n") || (!self.sees_end_of_arm() && self.eat(";"));
        goes_on.then_some(Joint::Then)
    }

    fn sees_end_of_arm(&mut self) -> bool {
        self.sees(";;") || self.sees(";&")
    }

    fn sees_end_of_list(&mut self) -> bool {
        match self.peek() {
            None | Some(b')') => true,
            Some(b';') => self.sees_end_of_arm(),
            Some(b'}' | b't' | b'e' | b'f' | b'd') => {
                "} then else elif fi do done esac".split(' ').any(|word| self.sees_keyword(word))
            }
            Some(_) => false,
        }
    }

    fn pipeline(&mut self, pipeline: &mut Pipeline) -> Parsed<()> {
        if self.pipeline_prefix(pipeline) && matches!(self.peek(), None | Some(b'\n' | b';')) {
            return Ok(());
        }
        pipeline.stages.reserve_exact(1);
        loop {
            let mut stage = self.statement()?;
            let before_pipe = !self.sees("||") && self.eat("|");
            if before_pipe && self.eat("&") {
                stage.redirects.push(Redirect::errors_to_output());
            }
            for redirect in &mut stage.redirects {
                (redirect.after_pipe, redirect.before_pipe) =
                    (!pipeline.stages.is_empty(), before_pipe);
            }
            pipeline.stages.push(stage);
            if !before_pipe {
                return Ok(());
            }
            self.skip_lines()?;
        }
    }

    /// Takes `!` and `time`, and says whether there were any.
    fn pipeline_prefix(&mut self, pipeline: &mut Pipeline) -> bool {
        let start = self.at;
        loop {
            if self.eat_keyword("!") {
                pipeline.negated = !pipeline.negated;
            } else if !self.sees_time_program() && self.eat_keyword("time") {
                self.eat_keyword("-p");
                self.eat_keyword("--");
            } else {
                return self.at > start;
            }
        }
    }

    /// Where `time` is no keyword, as in `sh`, it is the program, which has more options.
    fn sees_time_program(&mut self) -> bool {
        self.ahead(|parser| {
            parser.eat_keyword("time") && {
                parser.eat_keyword("-p");
                !parser.eat_keyword("--") && parser.sees("-")
            }
        })
    }

    /// Parses one command and its redirects, and the blanks after them.
    pub fn statement(&mut self) -> Parsed<Statement> {
        self.skip_blanks();
        self.count_node()?;
        let start = self.at;
        let mut redirects = Vec::new();
        let form = match self.compound()? {
            Some(form) => form,
            None => self.simple(&mut redirects)?,
        };
        while self.redirect(&mut redirects)? {}
        Ok(Statement { form, redirects, span: self.span(start) })
    }

    fn simple(&mut self, redirects: &mut Vec<Redirect>) -> Parsed<Form> {
        if self.sees_end_of_list() {
            return Err(self.unexpected());
        }
        let start = self.at;
        let mut simple = Simple::default();
        loop {
            let earlier = redirects.len();
            while self.redirect(redirects)? {}
            if !self.sees_word() {
                break;
            }
            let is_both = |it: &Redirect| {
                matches!(it.direction, Direction::WriteBoth | Direction::AppendBoth)
            };
            if !simple.words.is_empty() && redirects.iter().skip(earlier).any(is_both) {
                return refuse("to `sh`, the words after `&>` and its file are another command");
            }
            self.element(&mut simple)?;
        }
        if self.at == start {
            return Err(self.unexpected());
        }
        if simple.assignments.is_empty() && redirects.is_empty() && self.sees("(") {
            return self.function_named(&simple.words);
        }
        Ok(Form::Simple(simple))
    }

    pub fn sees_word(&mut self) -> bool {
        self.skip_blanks();
        self.peek().is_some_and(|byte| !is_delimiter(byte)) || self.sees_process()
    }

    /// Adds the next assignment or word to `simple`.
    fn element(&mut self, simple: &mut Simple) -> Parsed<()> {
        let start = self.at;
        let declares = simple.words.first().map(|first| is_declaration(first));
        let word = match declares {
            None if self.sees_subscript() => match self.subscripted(simple)? {
                Some(word) => word,
                None => return Ok(()),
            },
            None if self.sees_assignment() => return self.prefix_assignment(simple),
            Some(true) if self.sees_assignment() => self.declared()?,
            _ => self.word()?,
        };
        simple.words.push(word);
        self.note_written(simple, start)
    }

    /// Adds the source from `start` on to the command's written form.
    pub fn note_written(&mut self, simple: &mut Simple, start: usize) -> Parsed<()> {
        if !simple.written.is_empty() {
            simple.written.push(' ');
        }
        simple.written.push_str(self.since(start).trim_end_matches("\\\n"));
        self.spend(self.at - start)
    }

    fn sees_assignment(&mut self) -> bool {
        self.ahead(|parser| !parser.name().is_empty() && (parser.eat("=") || parser.eat("+=")))
    }

    fn sees_subscript(&mut self) -> bool {
        self.ahead(|parser| !parser.name().is_empty() && parser.eat("["))
    }

    fn prefix_assignment(&mut self, simple: &mut Simple) -> Parsed<()> {
        let name = self.name();
        simple.assignments.push(self.assignment(name, None)?);
        Ok(())
    }

    fn declared(&mut self) -> Parsed<Word> {
        let name = self.name();
        Ok(vec![Part::Assignment(Rc::new(self.assignment(name, None)?))])
    }

    /// Parses `name[...]`, which starts either an assignment or a word with a wildcard.
    fn subscripted(&mut self, simple: &mut Simple) -> Parsed<Option<Word>> {
        let name = self.name();
        self.expect("[")?;
        let index = self.enclosed(Mode::Subscript, "]")?;
        let assigns = self.sees("=") || self.sees("+=");
        // Whether these end the word depends on the shell and on what comes before.
        let delimiters = if assigns { ";&|<>\n#" } else { ";&|<>\n() \t" };
        let splits = |text: &str| text.contains(|c| delimiters.contains(c));
        if index.iter().any(|part| matches!(part, Part::Plain(text) if splits(text))) {
            return refuse("a subscript holds an operator of the shell");
        }
        if assigns {
            simple.assignments.push(self.assignment(name, Some(index))?);
            return Ok(None);
        }
        let (open, close) = (Part::Plain(name + "["), Part::Plain("]".into()));
        Ok(Some([vec![open], index, vec![close], self.parts(Mode::Word)?].concat()))
    }

    fn assignment(&mut self, name: String, index: Option<Word>) -> Parsed<Assignment> {
        let append = self.eat("+");
        self.expect("=")?;
        let value = match self.eat("(") {
            true => Assigned::Array(self.array()?),
            false => Assigned::Scalar(self.parts(Mode::Word)?),
        };
        Ok(Assignment { name, index, append, value })
    }

    fn array(&mut self) -> Parsed<Vec<Word>> {
        let mut elements = Vec::new();
        self.skip_lines()?;
        while self.sees_word() {
            let (patterns, rest) = (self.patterns, self.raw_rest());
            let element = self.word()?;
            // Without `extglob` it is an error, after which bash starts afresh on the next line.
            if self.patterns > patterns
                && self.spend(rest.len()).map(|()| rest.trim_end().contains('\n'))?
            {
                return refuse("bash may not know the extended pattern in an array, and read on");
            }
            if opens_subscript(&element) {
                return refuse("the subscript of an array's element holds a blank");
            }
            elements.push(element);
            self.skip_lines()?;
        }
        self.expect(")")?;
        if self.peek().is_none_or(is_delimiter) { Ok(elements) } else { Err(self.unexpected()) }
    }
}

/// Whether the word starts with a `[` that it does not close. Bash reads on to the closing one.
fn opens_subscript(word: &[Part]) -> bool {
    let count = |bracket| -> usize {
        word.iter()
            .filter_map(|part| plain(std::slice::from_ref(part)))
            .map(|text| text.matches(bracket).count())
            .sum()
    };
    matches!(word.first(), Some(Part::Plain(text)) if text.starts_with('['))
        && count('[') > count(']')
}

fn is_declaration(word: &[Part]) -> bool {
    plain(word).is_some_and(|name| listed(DECLARATIONS, name))
}
