//! A server on loopback that speaks as each provider documents, faults included.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use serde_json::{Value, json};

pub(crate) const PROTOCOLS: [&str; 6] =
    ["anthropic", "openai-responses", "gemini", "openrouter", "ollama", "openai-chat"];
pub(crate) const PROMPT_TOKENS: u64 = 20_000;
pub(crate) const CACHED_TOKENS: u64 = 5000;
pub(crate) const ANSWER_TOKENS: u64 = 100;

#[derive(Clone, Debug)]
pub(crate) enum Step {
    Say(String),
    Call(&'static str, Value),
    /// With the seconds to wait.
    RateLimit(u64),
    ServerError,
    /// Reported in a reply with status 200, where the provider does that.
    LateError,
    Silence,
    BrokenOff,
    CutOff,
    Refusal,
    Overflow,
    NoCredit,
    /// Status 400, with this message.
    Invalid(&'static str),
    /// The message repeats the key, as some servers' do.
    BadKey,
}

#[derive(Clone, Debug)]
pub(crate) struct Seen {
    pub(crate) at: Instant,
    /// The request line and the headers, in lower case.
    pub(crate) head: String,
    pub(crate) body: Value,
}

pub(crate) struct Mock {
    pub(crate) url: String,
    seen: Arc<Mutex<Vec<Seen>>>,
}

impl Mock {
    /// Repeats the last step for ever.
    pub(crate) fn playing(protocol: &'static str, steps: Vec<Step>) -> Self {
        Self::new(protocol, move |number, _| steps[number.min(steps.len() - 1)].clone())
    }

    pub(crate) fn new(protocol: &'static str, script: impl Fn(usize, &Value) -> Step + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mock = Self { url: format!("http://{}", listener.local_addr().unwrap()), seen: Arc::default() };
        let (seen, script) = (mock.seen.clone(), Arc::new(script));
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (seen, script) = (seen.clone(), script.clone());
                std::thread::spawn(move || {
                    let request = receive(&stream);
                    let mut seen = seen.lock().unwrap();
                    seen.push(request.clone());
                    let number = seen.len() - 1;
                    drop(seen);
                    send(stream, protocol, &request, &script(number, &request.body))
                });
            }
        });
        mock
    }

    pub(crate) fn seen(&self) -> Vec<Seen> {
        self.seen.lock().unwrap().clone()
    }
}

fn receive(stream: &TcpStream) -> Seen {
    let (mut reader, mut head) = (BufReader::new(stream), String::new());
    while reader.read_line(&mut head).unwrap() > 2 {}
    let head = head.to_lowercase();
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")).unwrap().parse().unwrap();
    Seen { at: Instant::now(), body: serde_json::from_reader(reader.take(length)).unwrap(), head }
}

fn send(mut stream: TcpStream, protocol: &str, request: &Seen, step: &Step) -> std::io::Result<()> {
    let (status, body) = error(protocol, step, &request.head).unwrap_or_else(|| (200, reply(protocol, step)));
    let body = body.to_string();
    let (header, sent) = match step {
        Step::Silence => return stream.read(&mut [0]).map(drop),
        Step::RateLimit(seconds) if protocol != "gemini" => (format!("retry-after: {seconds}\r\n"), &body[..]),
        Step::BrokenOff => (String::new(), &body[..20]),
        _ => (String::new(), &body[..]),
    };
    let length = body.len();
    write!(
        stream,
        "HTTP/1.1 {status} Status\r\ncontent-type: application/json\r\ncontent-length: {length}\r\n{header}\r\n{sent}"
    )
}

fn error(protocol: &str, step: &Step, head: &str) -> Option<(u16, Value)> {
    let (status, code, message) = match (step, protocol) {
        (Step::RateLimit(seconds), "gemini") => {
            let delay =
                json!({"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": format!("{seconds}s")});
            return Some((429, json!({"error": {"code": 429, "status": "RESOURCE_EXHAUSTED", "details": [delay]}})));
        }
        (Step::RateLimit(_), _) => (429, "rate_limit_error", "Too many requests."),
        (Step::LateError, "openrouter") => {
            return Some((200, json!({"error": {"code": 502, "message": "The model is down."}})));
        }
        (Step::LateError, "openai-responses") => {
            let error = json!({"code": "server_error", "message": "Something went wrong."});
            return Some((200, json!({"id": "r", "model": "m", "status": "failed", "error": error, "output": []})));
        }
        (Step::ServerError, "anthropic") => (529, "overloaded_error", "Overloaded"),
        (Step::ServerError, _) => (503, "unavailable", "Try again."),
        (Step::LateError, _) => (500, "api_error", "Something went wrong."),
        (Step::Refusal, "openrouter") => {
            return Some((
                403,
                json!({"error": {"code": 403, "message": "Flagged.", "metadata": {"reasons": ["other"]}}}),
            ));
        }
        (Step::Overflow, "anthropic") => (400, "invalid_request_error", "prompt is too long: 9 tokens > 8 maximum"),
        (Step::Overflow, "gemini") => {
            (400, "INVALID_ARGUMENT", "The input token count (9) exceeds the maximum number of tokens allowed (8).")
        }
        (Step::Overflow, "openai-responses") => (400, "context_length_exceeded", "Your input is too long."),
        (Step::Overflow, "openrouter") => (400, "", "This endpoint's maximum context length is 8 tokens."),
        (Step::Overflow, "openai-chat") => (400, "exceed_context_size_error", "Try a larger context."),
        (Step::NoCredit, "openai-responses" | "openai-chat") => (429, "insufficient_quota", "No credit is left."),
        (Step::NoCredit, _) => (402, "billing_error", "No credit is left."),
        (Step::Invalid(message), _) => (400, "invalid_request_error", *message),
        (Step::BadKey, _) => (401, "authentication_error", head),
        _ => return None,
    };
    Some(match protocol {
        "anthropic" => (status, json!({"type": "error", "error": {"type": code, "message": message}})),
        "gemini" => (status, json!({"error": {"code": status, "status": code, "message": message}})),
        "openrouter" => (status, json!({"error": {"code": status, "message": message}})),
        _ => (status, json!({"error": {"type": code, "code": code, "message": message}})),
    })
}

fn reply(protocol: &str, step: &Step) -> Value {
    let text = if let Step::Say(text) = step { text.as_str() } else { "" };
    // A call that is cut off has arguments that are not JSON, or that are JSON and lack their end.
    let call = match step {
        Step::Call(name, arguments) => Some((*name, arguments.clone(), arguments.to_string())),
        Step::CutOff => {
            Some(("try", json!({"files": [{"path": "half", "content": "y"}]}), "{\"files\": [{".to_owned()))
        }
        _ => None,
    };
    let stop = |ended, called, cut_off, refused| match step {
        Step::Call(..) => called,
        Step::CutOff => cut_off,
        Step::Refusal => refused,
        _ => ended,
    };
    match protocol {
        "anthropic" => {
            let block = call.map_or(
                json!({"type": "text", "text": text}),
                |(name, input, _)| json!({"type": "tool_use", "id": "c", "name": name, "input": input}),
            );
            let usage = json!({"input_tokens": PROMPT_TOKENS - CACHED_TOKENS, "cache_read_input_tokens": CACHED_TOKENS, "output_tokens": ANSWER_TOKENS});
            json!({"model": "m", "content": [block], "stop_reason": stop("end_turn", "tool_use", "max_tokens", "refusal"), "usage": usage})
        }
        "gemini" => {
            let part = call.map_or(
                json!({"text": text}),
                |(name, args, _)| json!({"functionCall": {"name": name, "args": args}, "thoughtSignature": "signed"}),
            );
            let usage = json!({"promptTokenCount": PROMPT_TOKENS, "cachedContentTokenCount": CACHED_TOKENS, "candidatesTokenCount": ANSWER_TOKENS - 30, "thoughtsTokenCount": 30});
            match step {
                Step::Refusal => json!({"promptFeedback": {"blockReason": "SAFETY"}, "usageMetadata": usage}),
                _ => {
                    json!({"candidates": [{"content": {"parts": [part]}, "finishReason": stop("STOP", "STOP", "MAX_TOKENS", "")}], "usageMetadata": usage})
                }
            }
        }
        "openai-responses" => {
            let part = if let Step::Refusal = step {
                json!({"type": "refusal", "refusal": "No."})
            } else {
                json!({"type": "output_text", "text": text})
            };
            let item = call.map_or(json!({"type": "message", "content": [part]}), |(name, _, arguments)| json!({"type": "function_call", "call_id": "c", "name": name, "arguments": arguments}));
            let usage = json!({"input_tokens": PROMPT_TOKENS, "input_tokens_details": {"cached_tokens": CACHED_TOKENS}, "output_tokens": ANSWER_TOKENS});
            let details = matches!(step, Step::CutOff).then(|| json!({"reason": "max_output_tokens"}));
            json!({"id": "r", "model": "m", "status": stop("completed", "completed", "incomplete", "completed"), "error": null, "incomplete_details": details, "output": [item], "usage": usage})
        }
        _ => {
            let calls = call.map(|(name, _, arguments)| json!([{"id": "c", "type": "function", "function": {"name": name, "arguments": arguments}}]));
            // Ollama answers a prompt that overflows, having read only its end.
            let prompt = if let Step::Overflow = step { 8 } else { PROMPT_TOKENS };
            let usage = json!({"prompt_tokens": prompt, "prompt_tokens_details": {"cached_tokens": CACHED_TOKENS}, "completion_tokens": ANSWER_TOKENS});
            let choice = json!({"message": {"content": text, "tool_calls": calls}, "finish_reason": stop("stop", "tool_calls", "length", "content_filter")});
            json!({"model": "m", "choices": [choice], "usage": usage})
        }
    }
}
