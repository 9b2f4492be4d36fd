//! The scripted model's turns as the other agents' model APIs stream them.

use serde_json::{Value, json};

use crate::Turn;

/// The stream that answers a request for `url`, if that is one of these APIs.
pub(crate) fn stream(url: &str, turn: impl FnOnce() -> Turn) -> Option<String> {
    let events = match url.split('?').next()? {
        "/v1/responses" => responses(turn()),
        "/v1/chat/completions" => chat(turn()),
        path if path.ends_with(":streamGenerateContent") => gemini(turn()),
        _ => return None,
    };
    Some(events.iter().map(|event| format!("data: {event}\n\n")).collect())
}

/// OpenAI's Responses API. A tool whose input is a bare string is a custom tool.
fn responses(turn: Turn) -> Vec<Value> {
    let item = match turn {
        Turn::Call(id, name, Value::String(input)) => {
            json!({ "type": "custom_tool_call", "call_id": id, "name": name, "input": input })
        }
        Turn::Call(id, name, input) => {
            let (namespace, name) =
                name.rsplit_once('.').map_or((None, &*name), |(a, b)| (Some(a), b));
            json!({
                "type": "function_call", "call_id": id, "namespace": namespace, "name": name,
                "arguments": input.to_string(),
            })
        }
        Turn::Say(text) => {
            json!({ "type": "message", "role": "assistant", "content": [{ "type": "output_text", "text": text }] })
        }
    };
    vec![
        json!({ "type": "response.created", "response": { "id": "r" } }),
        json!({ "type": "response.output_item.done", "item": item }),
        json!({ "type": "response.completed", "response": { "id": "r" } }),
    ]
}

/// OpenAI's Chat Completions API.
fn chat(turn: Turn) -> Vec<Value> {
    let (delta, finish) = match turn {
        Turn::Call(id, name, input) => {
            let function = json!({ "name": name, "arguments": input.to_string() });
            let call = json!({ "index": 0, "id": id, "type": "function", "function": function });
            (json!({ "role": "assistant", "tool_calls": [call] }), "tool_calls")
        }
        Turn::Say(text) => (json!({ "role": "assistant", "content": text }), "stop"),
    };
    let chunk = |delta, finish: Option<&str>| {
        json!({
            "id": "c", "object": "chat.completion.chunk", "created": 1, "model": "mock",
            "choices": [{ "index": 0, "delta": delta, "finish_reason": finish }],
            "usage": { "prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2 },
        })
    };
    vec![chunk(delta, None), chunk(json!({}), Some(finish))]
}

fn gemini(turn: Turn) -> Vec<Value> {
    let part = match turn {
        Turn::Call(id, name, input) => {
            json!({ "functionCall": { "id": id, "name": name, "args": input } })
        }
        Turn::Say(text) => json!({ "text": text }),
    };
    vec![json!({
        "candidates": [{ "content": { "role": "model", "parts": [part] }, "finishReason": "STOP" }],
        "usageMetadata": { "promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2 },
    })]
}
