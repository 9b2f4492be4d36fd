//! The two model APIs.

use std::path::Path;
use std::time::{Duration, Instant};

use darf_review::briefing::{Opinion, PROMPT};
use serde_json::{Value, json};

use super::settings::credential;
use super::{Api, Exchange, ModelSettings, refusal};

/// An answer takes about 60. The rest is for models that think first.
const ANSWER_TOKENS: u32 = 1024;

/// The body of the request. The fixed prompt comes first, so that it can be cached.
pub(crate) fn request(model: &ModelSettings, briefing: &str) -> String {
    let question = json!({ "role": "user", "content": briefing });
    let body = match model.api {
        Api::Anthropic => json!({
            "model": model.name,
            "max_tokens": ANSWER_TOKENS,
            "output_config": { "format": { "type": "json_schema", "schema": Opinion::schema() } },
            "system": [{ "type": "text", "text": PROMPT, "cache_control": { "type": "ephemeral" } }],
            "messages": [question],
        }),
        Api::OpenAi => json!({
            "model": model.name,
            "max_completion_tokens": ANSWER_TOKENS,
            "response_format": {
                "type": "json_schema",
                "json_schema": { "name": "review", "strict": true, "schema": Opinion::schema() },
            },
            "messages": [{ "role": "system", "content": PROMPT }, question],
        }),
    };
    body.to_string()
}

/// The model's opinion, or why it gave none.
pub(crate) fn ask(model: &ModelSettings, home: &Path, request: &str) -> Result<Opinion, String> {
    let key = credential(model.key_file.as_deref(), model.key_variable.as_deref(), home)?;
    let mut headers = Vec::new();
    let path = match model.api {
        Api::Anthropic => {
            headers.push(("anthropic-version", "2023-06-01".into()));
            headers.extend(key.clone().map(|key| ("x-api-key", key)));
            "messages"
        }
        Api::OpenAi => {
            headers.extend(key.as_ref().map(|key| ("authorization", format!("Bearer {key}"))));
            "chat/completions"
        }
    };
    let base = model.url.trim_end_matches('/').trim_end_matches("/v1");
    let exchange = Exchange {
        url: format!("{base}/v1/{path}"),
        headers,
        body: Some(request),
        plain_http: model.plain_http,
        deadline: Instant::now() + Duration::from_secs(model.timeout.into()),
    };
    let (status, body) = exchange.send("model", cfg!(feature = "model"))?;
    if status != 200 {
        // Some gateways repeat a key that they turn down.
        let cause = refusal(status, &body);
        let key = key.filter(|key| !key.is_empty());
        return Err(key.map_or_else(|| cause.clone(), |key| cause.replace(&key, "***")));
    }
    let answer = serde_json::from_slice(&body).map_err(|_| "its answer is not JSON")?;
    Opinion::parse(&finished_text(model.api, &answer)?)
        .ok_or_else(|| "its answer is not a verdict".into())
}

/// The text of an answer that the model ended of its own accord.
fn finished_text(api: Api, answer: &Value) -> Result<String, &'static str> {
    let field = |pointer| answer.pointer(pointer).and_then(Value::as_str);
    let (ending, text) = match api {
        Api::Anthropic => {
            let blocks = answer.get("content").and_then(Value::as_array).into_iter().flatten();
            let texts = blocks.filter_map(|block| block.get("text")?.as_str());
            (field("/stop_reason"), texts.collect())
        }
        Api::OpenAi => {
            let refused = field("/choices/0/message/refusal").filter(|words| !words.is_empty());
            let ending = refused.map(|_| "refusal").or(field("/choices/0/finish_reason"));
            (ending, field("/choices/0/message/content").unwrap_or_default().to_owned())
        }
    };
    match ending {
        Some("end_turn" | "stop") => Ok(text),
        Some("refusal" | "content_filter") => Err("it refused to answer"),
        Some("max_tokens" | "model_context_window_exceeded" | "length") => {
            Err("its answer was cut off")
        }
        _ => Err("its answer is not complete"),
    }
}
