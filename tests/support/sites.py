"""A site on loopback with scripted replies, which keeps connections open as real ones do."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace


@contextmanager
def serving(replies, host="127.0.0.1", port=0):
    """Yields the address, and the requests as they come, each with its `headers` and the client's `port`.

    `replies` maps a path to (status, headers, body), to None for hanging up, or to a list of those to give in
    turn. A body is bytes, or an iterator of them.
    """
    requests = []

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self):
            requests.append(SimpleNamespace(headers=self.headers, port=self.client_address[1]))
            reply = replies.get(self.path, (404, {}, b"Not found"))
            if (reply := reply.pop(0) if isinstance(reply, list) else reply) is None:
                self.close_connection = True
                return
            status, headers, body = reply
            whole = isinstance(body, bytes)
            self.send_response(status)
            for name, value in (({"Content-Length": len(body)} if whole else {}) | headers).items():
                self.send_header(name, value)
            self.end_headers()
            for chunk in [body] if whole else body:
                self.wfile.write(chunk)

        def handle(self):
            with suppress(ConnectionError):
                super().handle()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer((host, port), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield f"http://{host}:{server.server_port}", requests
        finally:
            server.shutdown()
