"""A model on loopback that says what the test tells it to, in OpenAI's two streaming protocols."""

import json
import queue
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import uuid4

from workplace import Json


@dataclass
class Turn:
    """A tool call, or with no tool just words. Only a free-form tool's input is a string."""

    tool: str | None = None
    input: Json = None
    words: str = "Done."
    # What the request is said to have cost. A client compacts when that nears the model's limit.
    tokens: int = 10


class Model(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests: queue.Queue[tuple[Json, queue.Queue[Turn]]] = queue.Queue()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()


class Handler(BaseHTTPRequestHandler):
    server: Model

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        turn = Turn()
        # A request for a title or a summary offers no tools.
        if request.get("tools"):
            reply: queue.Queue[Turn] = queue.Queue()
            self.server.requests.put((request, reply))
            turn = reply.get()
        events = completion(turn) if "messages" in request else response(turn)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events:
            self.wfile.write(f"data: {json.dumps(event)}\n\n".encode())

    def log_message(self, format: str, *args: Json) -> None:
        pass


def completion(turn: Turn) -> list[Json]:
    delta: Json = {"role": "assistant", "content": turn.words}
    if turn.tool:
        function = {"name": turn.tool, "arguments": json.dumps(turn.input)}
        call = {"index": 0, "id": f"call_{uuid4().hex}", "type": "function", "function": function}
        delta = {"role": "assistant", "tool_calls": [call]}
    end = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if turn.tool else "stop"}
    usage = {"prompt_tokens": turn.tokens, "completion_tokens": 1, "total_tokens": turn.tokens + 1}
    return [{"choices": [{"index": 0, "delta": delta}]}, {"choices": [end], "usage": usage}]


def response(turn: Turn) -> list[Json]:
    call = {"call_id": f"call_{uuid4().hex}", "name": turn.tool}
    item: Json
    if not turn.tool:
        content = [{"type": "output_text", "text": turn.words}]
        item = {"type": "message", "role": "assistant", "content": content}
    elif isinstance(turn.input, str):
        item = {"type": "custom_tool_call", "input": turn.input, **call}
    else:
        item = {"type": "function_call", "arguments": json.dumps(turn.input), **call}
    usage = {"input_tokens": turn.tokens, "output_tokens": 1, "total_tokens": turn.tokens + 1}
    return [
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": uuid4().hex, "usage": usage}},
    ]


def news(request: Json) -> str:
    """What the model has been told since it last spoke."""
    told: list[str] = []
    for message in request.get("messages") or request["input"]:
        if message.get("role") == "assistant" or message.get("type", "").endswith("_call"):
            told.clear()
            continue
        content = message.get("content") or message.get("output") or ""
        told += [content] if isinstance(content, str) else [it.get("text", "") for it in content]
    return "\n".join(told)
