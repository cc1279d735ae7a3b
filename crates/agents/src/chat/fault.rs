//! What each provider's errors and unusable replies mean.

use std::time::{Duration, SystemTime};

use reqwest::header::HeaderMap;
use serde_json::Value;

#[derive(Debug, PartialEq)]
pub(super) enum Fault {
    /// The same request may work later.
    Passing {
        why: String,
        retry_after: Option<Duration>,
    },
    CutOff,
    Refused(String),
    Overflow,
    /// The reply's tool call is not JSON.
    Garbled,
    /// The model does not take a part of the request.
    Unsupported(Feature, String),
    /// The key, the credit or the model's name: nothing will work until the user acts.
    Lasting(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Feature {
    LongAnswers,
    Tools,
    Schema,
}

const OVERFLOW_SIGNS: &[&str] = &[
    "prompt is too long",                   // Anthropic
    "request_too_large",                    // Anthropic
    "exceed context limit",                 // Anthropic, for the prompt and the answer together
    "context_length_exceeded",              // OpenAI
    "maximum context length",               // OpenAI, OpenRouter, vLLM
    "exceeds the maximum number of tokens", // Gemini
    "exceed_context_size_error",            // llama.cpp
    "exceeds the context",                  // Ollama
];
const FEATURE_SIGNS: &[(Feature, &[&str])] = &[
    (Feature::LongAnswers, &["max_tokens", "max_completion_tokens", "max_output_tokens", "maxoutputtokens"]),
    (
        Feature::Tools,
        &["support tools", "support tool use", "tools param", "tool choice requires", "function calling is not"],
    ),
    (Feature::Schema, &["response_format", "schema", "output_config", "output format", "grammar"]),
];
/// OpenAI says with a 429, too, that the credit has run out.
const NO_CREDIT_SIGN: &str = "insufficient_quota";

const REFUSAL_REASONS: &[&str] =
    &["refusal", "content_filter", "SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII"];
const STOP_REASONS: &[&str] =
    &["/stop_reason", "/choices/0/finish_reason", "/candidates/0/finishReason", "/incomplete_details/reason"];

impl Fault {
    pub(super) fn passing(why: impl Into<String>) -> Self {
        Self::Passing { why: why.into(), retry_after: None }
    }

    pub(super) fn of_status(status: u16, headers: &HeaderMap, body: &str) -> Self {
        let (document, lowered) = (serde_json::from_str::<Value>(body).unwrap_or_default(), body.to_lowercase());
        let error = document.get("error").unwrap_or(&document);
        let message = error["message"].as_str().or(error.as_str()).unwrap_or(body);
        let why = format!("status {status}: {}", message.trim().chars().take(400).collect::<String>());
        let shows = |signs: &[&str]| signs.iter().any(|sign| lowered.contains(sign));
        let unsupported = FEATURE_SIGNS.iter().find(|(_, signs)| shows(signs)).map(|(feature, _)| *feature);
        match (status, unsupported) {
            _ if lowered.contains(NO_CREDIT_SIGN) => Self::Lasting(why),
            (413, _) => Self::Overflow,
            (400 | 422 | 500, _) if shows(OVERFLOW_SIGNS) => Self::Overflow,
            // OpenRouter's moderation, and OpenAI's.
            (403, _) if error["metadata"]["reasons"].is_array() => Self::Refused(why),
            (400, _) if shows(&["content_filter", "content_policy", "usage policy"]) => Self::Refused(why),
            (400 | 422, Some(feature)) | (404 | 500, Some(feature @ Feature::Tools)) => Self::Unsupported(feature, why),
            (408 | 409 | 429 | 500.., _) => Self::Passing { why, retry_after: retry_after(headers, error) },
            _ => Self::Lasting(why),
        }
    }

    /// What is wrong with a reply that came with status 200.
    pub(super) fn of_reply(body: &Value) -> Option<Self> {
        let text = |pointer: &&str| body.pointer(pointer)?.as_str().filter(|text| !text.is_empty());
        // OpenRouter and OpenAI's Responses report this way what fails after the request was taken.
        if let Some(error) = ["/error", "/choices/0/error"]
            .iter()
            .find_map(|pointer| body.pointer(pointer).filter(|error| !error.is_null()))
        {
            let status = error["code"].as_u64().and_then(|code| u16::try_from(code).ok()).unwrap_or(500);
            return Some(Self::of_status(status, &HeaderMap::new(), &error.to_string()));
        }
        let parts = body["output"].as_array().into_iter().flatten().filter_map(|item| item["content"].as_array());
        let refusal = parts.flatten().find_map(|part| part["refusal"].as_str());
        if let Some(refusal) =
            refusal.or(["/choices/0/message/refusal", "/promptFeedback/blockReason"].iter().find_map(text))
        {
            return Some(Self::Refused(refusal.chars().take(200).collect()));
        }
        match STOP_REASONS.iter().find_map(text)? {
            "length" | "max_tokens" | "MAX_TOKENS" | "max_output_tokens" => Some(Self::CutOff),
            "model_context_window_exceeded" => Some(Self::Overflow),
            "MALFORMED_FUNCTION_CALL" | "UNEXPECTED_TOOL_CALL" => Some(Self::Garbled),
            "error" => Some(Self::passing("the provider failed part-way")),
            reason if REFUSAL_REASONS.contains(&reason) => Some(Self::Refused(reason.to_owned())),
            _ => None,
        }
    }
}

/// `Retry-After` holds seconds or a date. Gemini puts the time in the error instead.
fn retry_after(headers: &HeaderMap, error: &Value) -> Option<Duration> {
    let seconds = |text: &str| Duration::try_from_secs_f64(text.trim().parse().ok()?).ok();
    let until =
        |date| Some(httpdate::parse_http_date(date).ok()?.duration_since(SystemTime::now()).unwrap_or_default());
    match headers.get("retry-after").and_then(|value| value.to_str().ok()) {
        Some(value) => seconds(value).or_else(|| until(value)),
        None => error["details"]
            .as_array()?
            .iter()
            .find_map(|detail| seconds(detail["retryDelay"].as_str()?.strip_suffix('s')?)),
    }
}
