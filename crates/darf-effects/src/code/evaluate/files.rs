//! Library functions that act on files.

use super::calls::Call;
use super::value::{blend, file_name, join_path};
use super::{Evaluator, Value};
use crate::{ANY, Content, Entry, Kind, NAME, Origin, Reading, Text, Writing};

/// Stands for a temporary file or folder that the code makes.
pub(super) const TEMPORARY: &str = "/tmp/tmp.\u{FFFE}";

/// The most replacements that wait for their file to be written.
const REPLACEMENTS: usize = 64;

#[derive(Default)]
pub(super) struct Files {
    /// Files that are open for writing, with what they were given so far.
    pub open: Vec<(Text, Writing, Text)>,
    /// The paths that were read, since writing one of them back is an edit.
    read: Vec<String>,
    /// The paths that were opened for writing.
    outputs: Vec<String>,
    /// What was replaced in the text of a file: its path, the old text and the new.
    replaced: Vec<(String, String, String)>,
}

impl Files {
    /// Notes that `old` gives way to `new` in `subject`, if that is the text of one file.
    pub fn note_replacement(&mut self, subject: &Value, old: &Value, new: &Value) {
        if let (Value::Text(text), Some(old), Some(new)) = (subject, old.known(), new.known())
            && let [Origin::File(file)] = text.origins.as_slice()
            && self.replaced.len() < REPLACEMENTS
        {
            self.replaced.push((file.path.clone(), old.to_owned(), new.to_owned()));
        }
    }

    fn with_replacements(&mut self, path: &str, mut added: Text) -> Content {
        let mut removed = None::<String>;
        for (_, old, new) in self.replaced.extract_if(.., |(file, ..)| file == path) {
            removed.get_or_insert_default().extend([&old, "\n"]);
            added.value.extend(["\n", &new]);
        }
        added.value.extend(removed.is_some().then_some('\n'));
        Content { added, removed }
    }
}

impl Evaluator<'_, '_, '_> {
    pub(super) fn act_on_files(&mut self, action: &str, call: &Call) -> Option<Value> {
        let subject = call.arg(0);
        match action {
            "open" => return Some(self.open(call)),
            "open-output" => return Some(self.open_for(subject, Writing::Replace)),
            "put" => self.write_into(subject, call.arg(1)),
            "read" => return Some(self.read_file(subject)),
            "show" => {
                let contents = self.read_file(subject);
                self.print(contents);
            }
            "write" | "append" => {
                let appends = action == "append"
                    || call.option("flag mode").is_some_and(|flag| flag.known() == Some("a"));
                self.write_file(
                    subject,
                    if appends { Writing::Append } else { Writing::Replace },
                    call.arg(1),
                );
            }
            "save" if matches!(subject, Value::Text(_)) && call.get(0).is_some() => {
                let data = call.option("data").unwrap_or_else(Value::unknown);
                self.write_file(subject, Writing::Replace, data);
            }
            "save" => return Some(self.call_unseen(call.clone())),
            "make" => self.write_file(subject, Writing::Create, Value::Text(Text::default())),
            "attributes" => self.write_file(subject, Writing::Attributes, call.arg(1)),
            "fill" => self.write_file(
                call.get(0).unwrap_or(Value::Text(".".into())),
                Writing::Fill,
                Value::unknown(),
            ),
            "remove" | "remove-tree" => {
                self.flush_files();
                let recursive = action == "remove-tree" || call.is_on("recursive");
                let paths =
                    if matches!(subject, Value::List(_)) { self.item(subject) } else { subject };
                self.paths(paths).iter().for_each(|path| self.run.delete(path, recursive));
            }
            // Strings and tables have methods of the same names as a path's `rename` and `replace`.
            "move-path" if call.args.len() != 2 || !matches!(call.arg(1), Value::Text(_)) => {
                return Some(self.replace_text(call));
            }
            "copy" | "copy-tree" | "move" | "move-path" | "link" => self.transfer(action, call),
            "change-folder" => {
                self.flush_files();
                let folder = self.text(subject);
                self.run.change_folder(&folder);
            }
            "temporary" => {
                self.run.write(&TEMPORARY.into(), Writing::Create, Text::default());
                return Some(Value::Text(TEMPORARY.into()));
            }
            "temporary-file" => {
                return Some(self.open_for(Value::Text(TEMPORARY.into()), Writing::Create));
            }
            "probe" => {
                self.look(subject, &Reading::Presence);
                return Some(Value::number());
            }
            _ => return self.list_files(action, call),
        }
        Some(Value::NOTHING)
    }

    /// The paths that `value` may be. Each is a step that costs more than most.
    fn paths(&mut self, value: Value) -> Vec<Text> {
        let paths = self.texts(value);
        if self.spend(20 * paths.len()) { paths } else { Vec::new() }
    }

    /// A string's `replace`. A path keeps its folder if only its name changes.
    fn replace_text(&mut self, call: &Call) -> Value {
        let (subject, from, to) = (call.arg(0), call.arg(1), call.arg(2));
        match (subject, from.known(), to.known()) {
            (Value::Text(text), Some(from), Some(to))
                if !text.value.contains(ANY)
                    && !from.is_empty()
                    && text.value.len() * to.len() < 1 << 16 =>
            {
                Value::Text(text.with_value(text.value.replace(from, to)))
            }
            _ => self.call_unseen(call.clone()),
        }
    }

    fn look(&mut self, paths: Value, how: &Reading) {
        for path in self.paths(paths).iter().filter(|path| !path.value.starts_with(ANY)) {
            self.run.consume(path, how.clone());
        }
    }

    pub(super) fn read_file(&mut self, paths: Value) -> Value {
        if matches!(paths, Value::Library(_)) {
            return self.computed([paths]);
        }
        self.flush_files();
        let contents = self.paths(paths).into_iter().map(|path| {
            if matches!(path.value.as_str(), "0" | "/dev/stdin") {
                return self.run.context.stdin.with_value(ANY);
            }
            if path.value.starts_with("http://") || path.value.starts_with("https://") {
                return self.run.request(crate::Request::fetch(path));
            }
            self.files.read.push(self.run.locate(&path).path);
            self.run.consume(&path, Reading::Contents)
        });
        Value::Text(blend(contents.collect()))
    }

    /// What reading from the handle of these files gives.
    pub(super) fn file_contents(&mut self, paths: &[Text]) -> Text {
        let mut contents = Text::unknown();
        for path in paths {
            contents.absorb(&self.run.analyser.origins_of(&self.run.locate(path)));
        }
        contents
    }

    fn open(&mut self, call: &Call) -> Value {
        let mode = call.option("mode flags").or_else(|| call.args.get(1).cloned());
        let mode = mode.filter(|mode| !matches!(mode, Value::Function(_) | Value::Map(_)));
        let mode = mode.map_or_else(|| "r".to_owned(), |mode| self.text(mode).value);
        // What follows a colon is a compression or an encoding.
        let how = match mode.split([':', '|']).next().unwrap_or_default() {
            mode if mode.contains('a') || mode.starts_with(">>") => Writing::Append,
            mode if mode.contains(['w', '>', ANY, NAME]) => Writing::Replace,
            mode if mode.contains(['+', 'x']) => Writing::Edit,
            _ => {
                let paths = self.texts(call.arg(0));
                let contents = self.read_file(Value::texts(paths.clone()));
                let is_stream =
                    paths.iter().any(|path| matches!(path.value.as_str(), "0" | "/dev/stdin"));
                return if is_stream { contents } else { Value::handle("<file>", paths) };
            }
        };
        self.open_for(call.arg(0), how)
    }

    fn open_for(&mut self, paths: Value, how: Writing) -> Value {
        self.flush_files();
        let paths = self.paths(paths);
        for path in &paths {
            self.files.outputs.push(path.value.clone());
            self.files.open.push((path.clone(), how, Text::default()));
        }
        Value::handle("<file>", paths)
    }

    /// Whether `value` is a file that is open for writing.
    pub(super) fn is_output(&self, value: &Value) -> bool {
        let is_open =
            |path: &Text| self.files.outputs.iter().rev().take(256).any(|open| *open == path.value);
        matches!(value, Value::Library(file) if file.name == "<file>" && file.subjects.iter().any(is_open))
    }

    pub(super) fn write_into(&mut self, file: Value, data: Value) {
        let data = self.text(data);
        let Value::Library(file) = file else { return };
        for path in file.subjects {
            match self.files.open.iter_mut().find(|(open, ..)| *open == path) {
                Some((.., content)) => *content = super::concat(content, &data),
                None => self.files.open.push((path, Writing::Append, data.clone())),
            }
        }
    }

    /// Reports the writes to the files that are open.
    pub(super) fn flush_files(&mut self) {
        for (path, how, content) in std::mem::take(&mut self.files.open) {
            let location = self.run.locate(&path);
            let was_read =
                self.files.read.iter().rev().take(256).any(|read| *read == location.path);
            let edits = how == Writing::Replace && was_read && content.known().is_none();
            if edits {
                let content = self.files.with_replacements(&location.path, content);
                self.run.write(&path, Writing::Edit, content);
            } else {
                self.run.write(&path, how, content);
            }
        }
    }

    fn write_file(&mut self, paths: Value, how: Writing, data: Value) {
        let file = self.open_for(paths, how);
        self.write_into(file, data);
        self.flush_files();
    }

    fn transfer(&mut self, action: &str, call: &Call) {
        self.flush_files();
        let whole = action == "copy-tree" || call.is_on("recursive");
        let targets = self.paths(call.arg(1));
        let sources = self.paths(call.arg(0));
        let paired = sources.len() == targets.len();
        for (position, source) in sources.iter().enumerate() {
            let reached = targets.iter().enumerate().filter(|(at, _)| !paired || *at == position);
            for (_, target) in reached {
                if self.spend(20) {
                    self.transfer_one(action, whole, source, target);
                }
            }
        }
    }

    fn transfer_one(&mut self, action: &str, whole: bool, source: &Text, target: &Text) {
        let into_folder = !whole && self.run.entry(&self.run.locate(target)) == Some(Entry::Folder);
        let target =
            if into_folder { join_path(target, &file_name(source)) } else { target.clone() };
        let path = self.run.locate(source);
        let linked = Text::from_origin(Origin::File(path.clone()));
        let (how, content) = match action {
            "link" => (Writing::Link, linked),
            _ if whole => (Writing::Fill, self.run.consume(source, Reading::whole_tree())),
            "copy" => (Writing::Replace, self.run.consume(source, Reading::Contents)),
            _ => {
                let moved_to = Some(self.run.locate(&target));
                self.run.emit(Kind::Delete { path, recursive: true, moved_to });
                (Writing::Replace, linked)
            }
        };
        self.run.write(&target, how, content);
    }

    fn list_files(&mut self, action: &str, call: &Call) -> Option<Value> {
        let name = || Value::Text(NAME.to_string().into());
        let here = Value::Text(".".into());
        let (folder, pattern) = match action {
            "list" | "list-paths" | "walk" => (call.get(0).unwrap_or(here), name()),
            "glob" => (call.option("root_dir cwd").unwrap_or(here), call.arg(0)),
            "glob-in" => (call.arg(0), call.arg(1)),
            "glob-below" => {
                (call.arg(0), self.fold(vec![Value::Text("**".into()), call.arg(1)], join_path))
            }
            _ => return None,
        };
        let found = self.fold(vec![folder.clone(), pattern], join_path);
        let found = self.map_texts(found, listed_names);
        self.look(folder.clone(), &Reading::Names);
        Some(Value::many(match action {
            "list" => name(),
            "walk" => Value::List(vec![folder, Value::many(name()), Value::many(name())]),
            _ => found,
        }))
    }
}

/// The paths that a glob finds.
fn listed_names(glob: &Text) -> Text {
    let mut value = String::new();
    for character in glob.value.replace("**/", "*").chars() {
        let character = if matches!(character, '*' | '?') { NAME } else { character };
        value.extend((character != NAME || !value.ends_with(NAME)).then_some(character));
    }
    if let Some((before, _)) = value.split_once(['[', '{']) {
        value = format!("{before}{}", if value.contains("..") { ANY } else { NAME });
    }
    Text { glob: glob.known().map(str::to_owned), ..glob.with_value(value) }
}
