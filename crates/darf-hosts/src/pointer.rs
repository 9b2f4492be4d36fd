//! Looking into JSON whose shape is not known for sure.

use serde_json::Value;

/// What a JSON pointer leads to. [`Value::pointer`] copies each name twice to undo its escapes.
fn at<'v>(value: &'v Value, pointer: &str) -> Option<&'v Value> {
    if pointer.contains('~') {
        return value.pointer(pointer);
    }
    pointer.split('/').skip(1).try_fold(value, |holder, name| match holder {
        Value::Array(items) => items.get(name.parse::<usize>().ok()?),
        _ => holder.get(name),
    })
}

/// The text that `pointer` leads to.
pub(crate) fn text<'v>(value: &'v Value, pointer: &str) -> Option<&'v str> {
    at(value, pointer)?.as_str()
}

/// The items of the list that `pointer` leads to, if there is one.
pub(crate) fn items<'v>(value: &'v Value, pointer: &str) -> std::slice::Iter<'v, Value> {
    at(value, pointer).and_then(Value::as_array).map(|items| items.iter()).unwrap_or_default()
}
