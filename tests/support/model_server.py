"""An OpenAI-compatible server on loopback, for runs through Inspect's real `openai` provider."""

import json
import socket
import threading
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import uuid4

from support.models import lenient_reply

# Names that Inspect sends to the chat completions API.
AGENT, GRADER = "gpt-4o", "gpt-4.1-2025-04-14"


@dataclass
class Reply:
    text: str | None = None
    calls: tuple = ()
    finish: str = "stop"


@dataclass
class Failure:
    status: int
    message: str = "The service is unwell."
    code: str | None = None


DROP = object()
OVERFLOW = Failure(400, "This model's maximum context length is 128000 tokens.", "context_length_exceeded")


def calls(tool, **arguments):
    return Reply(calls=((tool, arguments),), finish="tool_calls")


def text_of(message):
    content = message.get("content") or ""
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)


def question_of(request):
    return next(text_of(message) for message in request["messages"] if message["role"] == "user")


def step_of(request):
    return sum(message["role"] == "assistant" for message in request["messages"])


def judging(reply=lenient_reply):
    return lambda request: reply(question_of(request))


def replaying(answers):
    """An agent that submits each question's answers in turn, one for each trial."""
    asked, lock = Counter(), threading.Lock()

    def respond(request):
        question = question_of(request)
        with lock:
            asked[question] += 1
            return calls("submit", answer=answers[question][(asked[question] - 1) % len(answers[question])])

    return respond


class ModelServer(ThreadingHTTPServer):
    """`agent` and `judge` take a request's JSON, and return a string, a Reply, a Failure or DROP."""

    request_queue_size = 256

    def __init__(self, agent, judge):
        super().__init__(("127.0.0.1", 0), Handler)
        self.agent, self.judge = agent, judge
        self.requests = {AGENT: [], GRADER: []}
        self.env = {
            "OPENAI_BASE_URL": f"http://127.0.0.1:{self.server_port}/v1",
            "OPENAI_API_KEY": "loopback-key",
        }


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        role = GRADER if request["model"] == GRADER else AGENT
        self.server.requests[role].append(request)
        reply = (self.server.judge if role == GRADER else self.server.agent)(request)
        if reply is DROP:
            self.close_connection = True
            self.connection.shutdown(socket.SHUT_RDWR)
        elif isinstance(reply, Failure):
            self.send(
                reply.status, {"error": {"message": reply.message, "type": "error", "code": reply.code}}
            )
        else:
            write = response if self.path.endswith("/responses") else completion
            self.send(200, write(request, Reply(reply) if isinstance(reply, str) else reply))

    def send(self, status, body):
        data = json.dumps(body).encode()
        with suppress(OSError):
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(data)))
            self.send_header("Retry-After-Ms", "1")
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass


def completion(request, reply):
    message = {"role": "assistant", "content": reply.text}
    if reply.calls:
        message["tool_calls"] = [
            {
                "id": uuid4().hex,
                "type": "function",
                "function": {"name": name, "arguments": json.dumps(arguments)},
            }
            for name, arguments in reply.calls
        ]
    return {
        "id": uuid4().hex,
        "object": "chat.completion",
        "created": 0,
        "model": request["model"],
        "choices": [{"index": 0, "message": message, "finish_reason": reply.finish}],
        "usage": {"prompt_tokens": 7, "completion_tokens": 3, "total_tokens": 10},
    }


def response(request, reply):
    """The same reply from the Responses API, after some reasoning."""
    thought = {"type": "summary_text", "text": "| a | b |\n|---|---|\n| not | the answer |"}
    output = [{"type": "reasoning", "summary": [thought], "encrypted_content": "sealed"}]
    if reply.text:
        text = {"type": "output_text", "text": reply.text, "annotations": []}
        output.append({"type": "message", "role": "assistant", "status": "completed", "content": [text]})
    for name, arguments in reply.calls:
        output.append(
            {
                "type": "function_call",
                "call_id": uuid4().hex,
                "name": name,
                "arguments": json.dumps(arguments),
            }
        )
    return {
        "id": uuid4().hex,
        "object": "response",
        "created_at": 0,
        "status": "completed",
        "model": request["model"],
        "output": [item | {"id": uuid4().hex} for item in output],
        **{"parallel_tool_calls": True, "tool_choice": "auto", "tools": []},
        "usage": {
            **{"input_tokens": 7, "output_tokens": 3, "total_tokens": 10},
            **{
                "input_tokens_details": {"cached_tokens": 0},
                "output_tokens_details": {"reasoning_tokens": 1},
            },
        },
    }


@contextmanager
def model_server(agent=None, judge=None):
    with ModelServer(agent, judge or judging()) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
