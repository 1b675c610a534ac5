"""How each vendor's API writes a reply and an error, and which requests it refuses."""

import json
import re
from uuid import uuid4


def dumps(value):
    """As `json.dumps`, which would refuse an integer of thousands of digits."""
    return re.sub(r'"NINES:(\d+)"', lambda digits: "9" * int(digits[1]), json.dumps(value))


def nines(digits):
    """Stands for an integer of so many digits."""
    return f"NINES:{digits}"


def as_json(arguments):
    """A call's arguments are a dict, or the text as the model wrote it, such as JSON that was cut off."""
    return arguments if isinstance(arguments, str) else dumps(arguments)


def as_object(arguments):
    """These APIs send a call as an object, and leave out an argument that was cut off."""
    return {} if isinstance(arguments, str) else arguments


def completion(request, reply):
    message = {"role": "assistant", "content": reply.text}
    if reply.calls:
        message["tool_calls"] = [
            {
                "id": uuid4().hex,
                "type": "function",
                "function": {"name": name, "arguments": as_json(arguments)},
            }
            for name, arguments in reply.calls
        ]
    choice = {"index": 0, "message": message, "finish_reason": reply.finish}
    if reply.native:
        choice["native_finish_reason"] = reply.native
    return {
        "id": uuid4().hex,
        "object": "chat.completion",
        "created": 0,
        "model": request["model"],
        "choices": [choice],
        "usage": {"prompt_tokens": 7, "completion_tokens": 3, "total_tokens": 10},
    }


def chat_stream(completion):
    """As chunks: the message, then why it ended, with the usage."""
    (choice,) = completion["choices"]
    calls = [call | {"index": n} for n, call in enumerate(choice["message"].get("tool_calls") or [])]
    first = {"index": 0, "delta": choice["message"] | {"tool_calls": calls or None}, "finish_reason": None}
    last = {"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}
    chunk = completion | {"object": "chat.completion.chunk"}
    chunks = [chunk | {"choices": [first], "usage": None}, chunk | {"choices": [last]}]
    return "".join(f"data: {data}\n\n" for data in [*map(dumps, chunks), "[DONE]"])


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
                "arguments": as_json(arguments),
            }
        )
    reasons = {"stop": None, "tool_calls": None, "length": "max_output_tokens", "error": "server_error"}
    why = reasons.get(reply.finish, reply.finish)
    return {
        "id": uuid4().hex,
        "object": "response",
        "created_at": 0,
        "status": "incomplete" if why else "completed",
        "incomplete_details": why and {"reason": why},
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


def anthropic_message(request, reply):
    content = [*reply.blocks, *([{"type": "text", "text": reply.text}] if reply.text else [])]
    for name, arguments in reply.calls:
        content.append(
            {"type": "tool_use", "id": f"toolu_{uuid4().hex}", "name": name, "input": as_object(arguments)}
        )
    reasons = {
        "stop": "end_turn",
        "tool_calls": "tool_use",
        "length": "max_tokens",
        "content_filter": "refusal",
    }
    return {
        "id": f"msg_{uuid4().hex}",
        "type": "message",
        "role": "assistant",
        "model": request["model"],
        "content": content,
        "stop_reason": reasons.get(reply.finish, reply.finish),
        "stop_sequence": None,
        "usage": {"input_tokens": 7, "output_tokens": 3},
    }


def anthropic_stream(message):
    """The same message as server-sent events."""
    events = [("message_start", {"message": message | {"content": [], "stop_reason": None}})]
    for index, block in enumerate(message["content"]):
        start, delta = block, None
        if block["type"] == "text":
            start, delta = block | {"text": ""}, {"type": "text_delta", "text": block["text"]}
        elif "input" in block:
            start = block | {"input": {}}
            delta = {"type": "input_json_delta", "partial_json": dumps(block["input"])}
        events.append(("content_block_start", {"index": index, "content_block": start}))
        if delta:
            events.append(("content_block_delta", {"index": index, "delta": delta}))
        events.append(("content_block_stop", {"index": index}))
    end = {"stop_reason": message["stop_reason"], "stop_sequence": None}
    events += [("message_delta", {"delta": end, "usage": message["usage"]}), ("message_stop", {})]
    return "".join(f"event: {kind}\ndata: {json.dumps({'type': kind} | body)}\n\n" for kind, body in events)


def gemini_response(request, reply):
    parts = [{"text": reply.text}] if reply.text else []
    parts += [{"functionCall": {"name": name, "args": as_object(args)}} for name, args in reply.calls]
    reason = {"length": "MAX_TOKENS", "content_filter": "SAFETY", "malformed": "MALFORMED_FUNCTION_CALL"}.get(
        reply.finish, reply.finish if reply.finish.isupper() else "STOP"
    )
    return {
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": reason, "index": 0}],
        "usageMetadata": {"promptTokenCount": 7, "candidatesTokenCount": 3, "totalTokenCount": 10},
        "modelVersion": request["model"],
    }


def bedrock_response(request, reply):
    content = [{"text": reply.text}] if reply.text else []
    for name, arguments in reply.calls:
        content.append({"toolUse": {"toolUseId": uuid4().hex, "name": name, "input": as_object(arguments)}})
    reasons = {"tool_calls": "tool_use", "length": "max_tokens", "content_filter": "content_filtered"}
    reasons |= {"stop": "end_turn", "malformed": "malformed_tool_use"}
    return {
        "output": {"message": {"role": "assistant", "content": content}},
        "stopReason": reasons.get(reply.finish, reply.finish),
        "usage": {"inputTokens": 7, "outputTokens": 3, "totalTokens": 10},
        "metrics": {"latencyMs": 1},
    }


WRITERS = {
    "chat": completion,
    "responses": response,
    "anthropic": anthropic_message,
    "gemini": gemini_response,
    "bedrock": bedrock_response,
}


def error_body(api, failure):
    if api == "anthropic":
        kind = {401: "authentication_error", 429: "rate_limit_error", 500: "api_error"}.get(failure.status)
        return {
            "type": "error",
            "error": {"type": kind or "invalid_request_error", "message": failure.message},
        }
    if api == "gemini":
        status = {400: "INVALID_ARGUMENT", 401: "UNAUTHENTICATED"}.get(failure.status, "INTERNAL")
        return {"error": {"code": failure.status, "message": failure.message, "status": status}}
    if api == "bedrock":
        kind = {400: "ValidationException", 403: "AccessDeniedException", 424: "ModelErrorException"}.get(
            failure.status
        )
        return {"__type": kind or "InternalServerException", "message": failure.message}
    return {"error": {"message": failure.message, "type": "error", "code": failure.code}}


def objection(api, request):
    """Why the vendor would answer this request with a 400, if it would."""
    messages = request.get("messages", [])
    blocks = [block for m in messages if isinstance(m.get("content"), list) for block in m["content"]]
    if api == "bedrock" and "toolConfig" not in request and any("toolUse" in block for block in blocks):
        return "The toolConfig field must be defined when using toolUse and toolResult content blocks."
    if api == "anthropic" and not request.get("tools") and any(b["type"] == "tool_use" for b in blocks):
        return "Requests which include `tool_use` or `tool_result` blocks must define `tools`."
    if api in ("anthropic", "bedrock") and any(not block.get("text", "-").strip() for block in blocks):
        return "messages: text content blocks must be non-empty"
    for position, message in enumerate(messages):
        if message["role"] == "assistant" and not (message.get("content") or message.get("tool_calls")):
            return f"The message at position {position} with role 'assistant' must not be empty"
    return None
