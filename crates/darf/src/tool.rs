//! An embedder's own tools, described as calls that darf understands.

use serde::Deserialize;
use serde_json::Value;

use crate::{Call, Error};

/// What a tool does. In its strings, `{name}` stands for the field `name` of the tool's input.
///
/// ```
/// use darf::{Call, Tool};
/// use serde_json::json;
///
/// let remove = Tool::runs(["rm", "--", "{paths}"]);
/// let call = remove.translate(&json!({ "paths": ["a b", "c"] }))?;
/// assert_eq!(call, Call::bash("rm -- 'a b' c"));
///
/// let open = Tool::like("Read", json!({ "file_path": "docs/{page}.md" }));
/// let call = open.translate(&json!({ "page": "guide" }))?;
/// assert_eq!(call, Call::new("Read", json!({ "file_path": "docs/guide.md" })));
/// # Ok::<(), darf::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(untagged, deny_unknown_fields, expecting = "a tool needs `runs`, or `like` and `input`")]
pub enum Tool {
    /// It does what a program would.
    Runs {
        /// The program and its arguments. No shell reads them, and a list gives several words.
        runs: Vec<String>,
    },
    /// It does what one of Claude Code's tools would.
    Like {
        /// That tool's name.
        like: String,
        /// That tool's input.
        input: Value,
    },
}

impl Tool {
    /// A tool that does what this program and its arguments would.
    pub fn runs<'w>(words: impl IntoIterator<Item = &'w str>) -> Self {
        Self::Runs { runs: words.into_iter().map(str::to_owned).collect() }
    }

    /// A tool that does what a known one would with this input.
    pub fn like(tool: &str, input: Value) -> Self {
        Self::Like { like: tool.to_owned(), input }
    }

    /// The call that does the same as this tool with `fields`. It fails if a field is missing.
    pub fn translate(&self, fields: &Value) -> Result<Call, Error> {
        match self {
            Self::Like { like, input } => Ok(Call::new(like, fill(input, fields)?)),
            Self::Runs { runs } => {
                let mut words = Vec::new();
                for template in runs {
                    let items = match fill_string(template, fields)? {
                        Value::Array(items) => items,
                        item => vec![item],
                    };
                    for item in &items {
                        words.push(quote(&text_of(item, template)?));
                    }
                }
                Ok(Call::bash(&words.join(" ")))
            }
        }
    }
}

fn fill(template: &Value, fields: &Value) -> Result<Value, Error> {
    match template {
        Value::String(template) => fill_string(template, fields),
        Value::Array(items) => items.iter().map(|item| fill(item, fields)).collect(),
        Value::Object(map) => {
            map.iter().map(|(key, item)| Ok((key.clone(), fill(item, fields)?))).collect()
        }
        other => Ok(other.clone()),
    }
}

/// A string that is one placeholder takes the field's value, whatever its type.
fn fill_string(template: &str, fields: &Value) -> Result<Value, Error> {
    let (mut filled, mut rest) = (String::new(), template);
    while let Some((before, inside)) = rest.split_once('{') {
        filled += before;
        let Some((name, after)) = inside.split_once('}').filter(|(name, _)| is_name(name)) else {
            filled.push('{');
            rest = inside;
            continue;
        };
        let missing = || Error::Event(format!("the call has no `{name}`"));
        let value = fields.get(name).ok_or_else(missing)?;
        if template.len() == name.len() + 2 {
            return Ok(value.clone());
        }
        filled += &text_of(value, name)?;
        rest = after;
    }
    Ok((filled + rest).into())
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "_-".contains(c))
}

fn text_of(value: &Value, name: &str) -> Result<String, Error> {
    match value {
        Value::String(text) => Ok(text.clone()),
        Value::Number(_) | Value::Bool(_) => Ok(value.to_string()),
        _ => Err(Error::Event(format!("the call's `{name}` is not text"))),
    }
}

/// Quotes only where it must, since rules and reasons show the command as it is written.
fn quote(word: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-./:,@".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.to_owned();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}
