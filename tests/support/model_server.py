"""A model's server on loopback, for Inspect's real openai, anthropic, google and bedrock providers."""

import json
import socket
import threading
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

from support.model_apis import WRITERS, anthropic_stream, chat_stream, dumps, error_body, objection
from support.models import lenient_reply

# Names that Inspect sends to the chat completions API.
AGENT, GRADER = "gpt-4o", "gpt-4.1-2025-04-14"

COMPATIBLE = "openai-api/loopback/glm-4.6"
OPENROUTER = "openrouter/z-ai/glm-4.6"
CLAUDE = "anthropic/claude-sonnet-4-5"
GEMINI = "google/gemini-2.5-flash"
BEDROCK = "bedrock/amazon.nova-pro-v1:0"
PROVIDERS = [COMPATIBLE, CLAUDE, GEMINI, BEDROCK]


@dataclass
class Reply:
    """`finish` is in OpenAI's words or the vendor's. `native` is OpenRouter's `native_finish_reason`.

    `blocks` are Anthropic's, such as a search result, and stand before the text.
    """

    text: str | None = None
    calls: tuple = ()
    finish: str = "stop"
    blocks: tuple = ()
    native: str | None = None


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
    content = message.get("content") or message.get("parts") or ""
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)


def messages_of(request):
    return request.get("messages") or request.get("input") or request["contents"]


def question_of(request):
    return next(text_of(message) for message in messages_of(request) if message["role"] == "user")


def step_of(request):
    return sum(message["role"] in ("assistant", "model") for message in messages_of(request))


def words_of(request):
    """All of its messages as one string, in any vendor's format."""
    return json.dumps(messages_of(request), ensure_ascii=False)


def last_words_of(request):
    return text_of(messages_of(request)[-1])


def in_turn(*replies):
    """An agent that gives these replies to one request after another, and then repeats the last."""
    left = list(replies)
    return lambda request: left.pop(0) if left[1:] else left[0]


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
    """`agent` and `judge` take a request's JSON, and return a string, a Reply, a Failure, a body or DROP."""

    request_queue_size = 256

    def __init__(self, agent, judge):
        super().__init__(("127.0.0.1", 0), Handler)
        self.agent, self.judge = agent, judge
        self.requests = {AGENT: [], GRADER: []}
        address = f"http://127.0.0.1:{self.server_port}"
        like_openai = ("OPENAI", "LOOPBACK", "TOGETHER", "OPENROUTER")
        self.env = {
            **{f"{name}_BASE_URL": f"{address}/v1" for name in like_openai},
            **{f"{name}_BASE_URL": address for name in ("ANTHROPIC", "GOOGLE", "BEDROCK")},
            **{f"{name}_API_KEY": "loopback-key" for name in (*like_openai, "ANTHROPIC", "GOOGLE")},
            "AWS_ACCESS_KEY_ID": "loopback-id",
            "AWS_SECRET_ACCESS_KEY": "loopback-key",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }


ROUTES = {
    "/chat/completions": "chat",
    "/responses": "responses",
    "/messages": "anthropic",
    ":generateContent": "gemini",
    "/converse": "bedrock",
    "/count_tokens": "count",
    ":countTokens": "count",
}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = unquote(self.path.partition("?")[0])
        api = next(api for end, api in ROUTES.items() if path.endswith(end))
        if api == "count":
            tokens = len(json.dumps(request)) // 4
            return self.send(200, {"input_tokens": tokens, "totalTokens": tokens})
        # Gemini and Bedrock have the model's name in the address.
        request.setdefault("model", path.removesuffix("/converse").rpartition("/")[2].partition(":gen")[0])
        role = GRADER if request["model"] == GRADER else AGENT
        self.server.requests[role].append(request)
        respond = self.server.judge if role == GRADER else self.server.agent
        reply = Failure(400, why) if (why := objection(api, request)) else respond(request)
        if reply is DROP:
            self.close_connection = True
            return self.connection.shutdown(socket.SHUT_RDWR)
        if isinstance(reply, Failure):
            return self.send(reply.status, error_body(api, reply))
        if isinstance(reply, dict):
            return self.send(200, reply)
        body = WRITERS[api](request, Reply(reply) if isinstance(reply, str) else reply)
        stream = chat_stream if api == "chat" else anthropic_stream
        return self.send(200, stream(body) if request.get("stream") else body)

    def send(self, status, body):
        stream = isinstance(body, str)
        data = (body if stream else dumps(body)).encode()
        with suppress(OSError):
            self.send_response(status)
            self.send_header("Content-Type", "text/event-stream" if stream else "application/json")
            self.send_header("Content-Length", str(len(data)))
            self.send_header("Retry-After-Ms", "1")
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass


@contextmanager
def model_server(agent=None, judge=None):
    with ModelServer(agent, judge or judging()) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
