"""A model server on loopback that plays a script, in the four streaming formats that agent CLIs speak.

To each message from the user it replies with one shell command, `sh SCRIPT N`, and then says that it is done. N is the
number of commands that the conversation already holds, so a script can tell a resumed conversation from a new one.
"""

import json
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]
Call = tuple[str, str, Json] | None

PROMPT_TOKENS, CACHED_TOKENS, ANSWER_TOKENS = 1000, 400, 50
# Each CLI's name for its shell tool, and for the argument that holds the command.
SHELL_TOOLS = {"exec_command": "cmd", "Bash": "command", "bash": "command", "run_shell_command": "command"}


def objects(value: Any) -> Iterator[Json]:
    if isinstance(value, dict):
        yield value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from objects(inner)


def is_result(part: Json) -> bool:
    is_typed = part.get("type") in ("tool_result", "function_call_output")
    return is_typed or part.get("role") == "tool" or "functionResponse" in part


def next_call(request: Json, script: str) -> Call:
    tool = next((tool for tool in objects(request.get("tools")) if str(tool.get("name")) in SHELL_TOOLS), None)
    history = request.get("messages") or request.get("input") or request.get("contents")
    results = sum(map(is_result, objects(history)))
    if tool is None or results > json.dumps(history).count("The answer was rejected"):
        return None
    arguments = {SHELL_TOOLS[tool["name"]]: f"sh {script} {results}"}
    if any("description" in schema.get("required", ()) for schema in objects(tool) if "properties" in schema):
        arguments["description"] = "Answer the task"
    return f"call_{results}", tool["name"], arguments


def chat_events(call: Call) -> list[Json]:
    delta: Json = {"role": "assistant", "content": "Done."}
    if call:
        function = {"name": call[1], "arguments": json.dumps(call[2])}
        delta = {
            "role": "assistant",
            "tool_calls": [{"index": 0, "id": call[0], "type": "function", "function": function}],
        }
    usage = {
        "prompt_tokens": PROMPT_TOKENS,
        "completion_tokens": ANSWER_TOKENS,
        "total_tokens": PROMPT_TOKENS + ANSWER_TOKENS,
        "prompt_tokens_details": {"cached_tokens": CACHED_TOKENS},
    }
    chunk = {"id": "chat", "object": "chat.completion.chunk", "created": 0, "model": "scripted"}
    last = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if call else "stop"}
    return [chunk | {"choices": [{"index": 0, "delta": delta}]}, chunk | {"choices": [last], "usage": usage}]


def responses_events(call: Call) -> list[Json]:
    item: Json = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
    if call:
        item = {"type": "function_call", "call_id": call[0], "name": call[1], "arguments": json.dumps(call[2])}
    usage = {
        "input_tokens": PROMPT_TOKENS,
        "input_tokens_details": {"cached_tokens": CACHED_TOKENS},
        "output_tokens": ANSWER_TOKENS,
        "total_tokens": PROMPT_TOKENS + ANSWER_TOKENS,
    }
    return [
        {"type": "response.created", "response": {"id": "response"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "response", "usage": usage}},
    ]


def anthropic_events(call: Call, number: int, model: str) -> list[Json]:
    block: Json = {"type": "text", "text": ""}
    delta: Json = {"type": "text_delta", "text": "Done."}
    if call:
        block = {"type": "tool_use", "id": call[0], "name": call[1], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[2])}
    usage = {
        "input_tokens": PROMPT_TOKENS - CACHED_TOKENS,
        "cache_read_input_tokens": CACHED_TOKENS,
        "output_tokens": 1,
    }
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": model, "content": []}
    ending = {"stop_reason": "tool_use" if call else "end_turn"}
    return [
        {"type": "message_start", "message": message | {"usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": ending, "usage": {"output_tokens": ANSWER_TOKENS}},
        {"type": "message_stop"},
    ]


def gemini_events(call: Call) -> list[Json]:
    part = {"functionCall": {"name": call[1], "args": call[2]}} if call else {"text": "Done."}
    usage = {
        "promptTokenCount": PROMPT_TOKENS,
        "cachedContentTokenCount": CACHED_TOKENS,
        "candidatesTokenCount": ANSWER_TOKENS,
        "totalTokenCount": PROMPT_TOKENS + ANSWER_TOKENS,
    }
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return [{"candidates": [candidate], "usageMetadata": usage}]


class ScriptedServer(ThreadingHTTPServer):
    def __init__(self, script: str) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.script = script
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.calls = 0
        threading.Thread(target=self.serve_forever, daemon=True).start()


class Handler(BaseHTTPRequestHandler):
    server: ScriptedServer

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        call, path = next_call(request, self.server.script), self.path.split("?")[0]
        if path.endswith("/chat/completions"):
            events = chat_events(call)
        elif path.endswith("/responses"):
            events = responses_events(call)
        elif path.endswith("/messages"):
            events = anthropic_events(call, self.server.calls, request["model"])
        elif path.endswith(":streamGenerateContent"):
            events = gemini_events(call)
        else:
            return self.send_error(404)
        self.server.calls += 1
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
        if path.endswith("/chat/completions"):
            self.wfile.write(b"data: [DONE]\n\n")

    def log_message(self, format: str, *args: Any) -> None:
        pass
