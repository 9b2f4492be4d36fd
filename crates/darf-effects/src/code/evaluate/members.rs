//! Members and items of values, and the names in libraries.

use super::value::{Library, file_name, parent, without_extension};
use super::{Evaluator, Value};
use crate::code::{Language, library};
use crate::{ANY, NAME, Origin, Text};

impl Evaluator<'_, '_, '_> {
    /// The global or module called `name`.
    pub(super) fn library(&mut self, name: &str) -> Value {
        let name = library::canonical(self.program.language, name);
        self.resolve(Library { name, ..Library::default() })
    }

    /// What a name in a library stands for, if that is data.
    fn resolve(&mut self, library: Library) -> Value {
        let script =
            || self.program.path.map_or_else(|| format!("./{NAME}"), |path| path.path.clone());
        Value::Text(match self.action(&library.name) {
            Some("arguments") => {
                return Value::List(self.program.args.iter().cloned().map(Value::Text).collect());
            }
            Some("script") => script().into(),
            Some("script-folder") if self.program.path.is_none() => ".".into(),
            Some("script-folder") => parent(&script().into()),
            Some("input") => self.run.context.stdin.with_value(ANY),
            Some("credential") => Text::from_origin(Origin::Credential(library.name)),
            Some("interpreter") if self.program.language == Language::Python => "python3".into(),
            Some("interpreter") => "node".into(),
            Some("constant") => NAME.to_string().into(),
            _ => return Value::Library(library),
        })
    }

    fn is_service(&self, library: &Library) -> bool {
        self.action(&library.name).is_some_and(|action| action.starts_with("service"))
    }

    /// A library's value as data. What could do harm in other hands is doubted.
    pub(super) fn library_text(&mut self, library: &Library) -> Text {
        let root = library.name.split('.').next().unwrap_or_default();
        match (root, self.action(&library.name)) {
            (_, Some("environment")) => Text::from_origin(Origin::Environment),
            ("<file>", _) => self.file_contents(&library.subjects),
            ("<database>", _) => Text::from_origin(Origin::Records("database".into())),
            _ if self.is_service(library) => Text::from_origin(Origin::Records(root.to_owned())),
            (_, Some(action)) if !library::is_harmless(action) => {
                self.doubt(format!("the code passes `{}` around", library.name));
                Text::unknown()
            }
            _ => Text::unknown(),
        }
    }

    pub(super) fn member(&mut self, object: Value, name: &str) -> Value {
        if library::is_reflective(name) {
            return self.doubt(format!("the code reaches into `{name}`"));
        }
        match object {
            Value::Either(options) if !options.is_empty() => Value::either(
                options.into_iter().map(|one| self.member(one, name)).collect::<Vec<_>>(),
            ),
            Value::Library(library) => self.library_member(library, name),
            Value::Map(_) => self.index(object, &Value::Text(name.into())),
            _ if matches!(name, "length" | "size" | "status" | "status_code" | "returncode") => {
                Value::number()
            }
            Value::Text(path) if name == "parent" => Value::Text(parent(&path)),
            Value::Text(path) if name == "parents" => {
                let parents = std::iter::successors(Some(parent(&path)), |path| Some(parent(path)));
                Value::List(parents.take(6).map(Value::Text).collect())
            }
            Value::Text(path)
                if !path.value.starts_with(ANY)
                    && self.action(&format!(".{name}")) == Some("part") =>
            {
                Value::Text(match name {
                    "name" if path.value.starts_with(super::files::TEMPORARY) => path,
                    "name" => file_name(&path),
                    "stem" => without_extension(&file_name(&path)),
                    "suffix" => NAME.to_string().into(),
                    _ => path,
                })
            }
            _ if matches!(self.action(&format!(".{name}")), Some("remove" | "write")) => {
                self.doubt(format!("the code passes `{name}` around"))
            }
            _ => match self.own_member(name) {
                Some(own) => own,
                None => self.computed([object]),
            },
        }
    }

    /// What the code has stored under this name in any of its objects.
    pub(super) fn own_member(&self, name: &str) -> Option<Value> {
        let own = self.variables.get(&format!(".{name}"))?.clone();
        let is_data = matches!(own, Value::Text(_) | Value::Either(_));
        // Another object may have a member of the same name.
        Some(if is_data && !self.program.is_projects {
            Value::either([own, Value::unknown()])
        } else {
            own
        })
    }

    pub(super) fn library_member(&mut self, mut library: Library, name: &str) -> Value {
        match self.action(&library.name) {
            Some("environment") if self.action(&format!("<environment>.{name}")).is_none() => {
                return self.environment_variable(Value::Text(name.into()));
            }
            Some("environment") => {
                return Value::handle(&format!("<environment>.{name}"), Vec::new());
            }
            Some("globals") => return self.library(name),
            None if library.subjects.is_empty() => {
                if let Some(own) = self
                    .own_member(name)
                    .filter(|_| self.action(&format!("{}.{name}", library.name)).is_none())
                {
                    return own;
                }
            }
            _ => {}
        }
        match name {
            "name" if library.name == "<file>" => return Value::texts(library.subjects),
            "default" | "promises" | "posix" => return Value::Library(library),
            // Modules hold the modules that they import.
            "os" | "_os" | "sys" | "_sys" | "subprocess" | "shutil" | "builtins" => {
                return self.library(name.trim_start_matches('_'));
            }
            _ if library.name.len() > 200 => return self.computed([Value::Library(library)]),
            _ => {}
        }
        library.name = format!("{}.{}", library.name, name.strip_suffix("Sync").unwrap_or(name));
        self.resolve(library)
    }

    pub(super) fn index(&mut self, object: Value, index: &Value) -> Value {
        let key = index.known();
        match (object, key) {
            (Value::Either(options), _) => Value::either(
                options.into_iter().map(|one| self.index(one, index)).collect::<Vec<_>>(),
            ),
            (list @ (Value::List(_) | Value::Many(_)), Some(slice)) if slice.ends_with(':') => {
                self.without_first(list, slice.trim_end_matches(':'))
            }
            (Value::List(items), _) => {
                let position = key.and_then(|key| key.parse::<usize>().ok());
                let spreads =
                    items.iter().any(|item| matches!(item, Value::Text(text) if text.splits));
                match position.and_then(|position| items.get(position)) {
                    Some(item) if !spreads => item.clone(),
                    None if position.is_some() && !spreads => Value::unknown(),
                    _ => Value::either(items),
                }
            }
            (Value::Many(item), _) => *item,
            (map @ Value::Map(_), _) => match key.and_then(|key| map.get(key)) {
                Some(value) => value.clone(),
                None => {
                    let Value::Map(entries) = map else { return Value::unknown() };
                    let possible =
                        entries.into_iter().filter(|(name, _)| key.is_none() || name.is_empty());
                    let values = possible.map(|(_, value)| value).collect::<Vec<_>>();
                    if values.is_empty() { Value::unknown() } else { Value::either(values) }
                }
            },
            (Value::Library(library), _) if self.action(&library.name) == Some("environment") => {
                self.environment_variable(index.clone())
            }
            (Value::Library(library), Some(key)) if !library::is_reflective(key) => {
                self.library_member(library, key)
            }
            (Value::Library(library), None) if self.is_service(&library) => Value::Library(library),
            (_, Some(key)) if library::is_reflective(key) => self.member(Value::NOTHING, key),
            (other, _) => self.computed([other]),
        }
    }

    /// `list` without its first `count` items, or any part of it if that is no number.
    pub(super) fn without_first(&mut self, list: Value, count: &str) -> Value {
        match (list, count.parse()) {
            (Value::List(items), Ok(count)) => Value::List(items.into_iter().skip(count).collect()),
            (list, _) => Value::many(self.item(list)),
        }
    }

    /// Any item of `items`.
    pub(super) fn item(&mut self, items: Value) -> Value {
        match items {
            Value::List(items) => Value::either(items),
            Value::Many(item) => *item,
            Value::Either(options) => {
                Value::either(options.into_iter().map(|one| self.item(one)).collect::<Vec<_>>())
            }
            Value::Map(entries) => Value::texts(entries.iter().map(|(key, _)| key_text(key))),
            Value::Library(library) if self.action(&library.name) == Some("environment") => {
                Value::unknown()
            }
            Value::Library(library) if self.is_service(&library) => Value::Library(library),
            other => self.computed([other]),
        }
    }
}

pub(super) fn key_text(key: &str) -> Text {
    if key.is_empty() { Text::unknown() } else { key.into() }
}
