"""A loopback server that speaks as much of ModelScope and Hugging Face as their clients need."""

import hashlib
import json
import tarfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

from support.shared import DATASET

COMMIT = "c" * 40
HF_PAGE = 2


class Hub(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repositories = {}
        self.cut_off = set()
        """Files whose connection drops half way."""
        self.unlisted = set()
        self.statuses = []
        """Errors to answer the next requests with."""
        self.silent = False
        self.closing = threading.Event()
        self.requests = []
        self.sent = []

    def publish(self, repository, folder):
        files = sorted(path for path in folder.rglob("*") if path.is_file())
        self.repositories[repository] = {p.relative_to(folder).as_posix(): p.read_bytes() for p in files}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def do_GET(self):
        hub, url = self.server, urlsplit(self.path)
        path, query = unquote(url.path), dict(parse_qsl(url.query))
        hub.requests.append(path)
        if hub.silent:
            return hub.closing.wait()
        if hub.statuses:
            return self.reply({"Message": "busy"}, hub.statuses.pop(), {"Retry-After": "0"})
        repository = next((name for name in hub.repositories if f"/{name}" in path), None)
        if repository is None:
            return self.reply({"Message": "no such repository"}, 404, {"X-Error-Code": "RepoNotFound"})
        files = hub.repositories[repository]
        listed = [(name, body) for name, body in files.items() if name not in hub.unlisted]
        if path.endswith("/repo/tree"):
            size = int(query["PageSize"])
            page = listed[(int(query["PageNumber"]) - 1) * size :][:size]
            entries = [{"Path": n, "Type": "blob", "Size": len(b), "Sha256": digest(b)} for n, b in page]
            return self.reply({"Code": 200, "Data": {"Files": entries}})
        if path.endswith("/repo"):
            return self.send_file(query["FilePath"], files)
        if "/tree/" in path:
            start = int(query.get("cursor", 0))
            page = listed[start : start + HF_PAGE]
            link = {"Link": f'<{hub.url}{path}?cursor={start + HF_PAGE}>; rel="next"'}
            entries = [{"type": "file", "path": n, "size": len(b), "oid": digest(b)[:40]} for n, b in page]
            return self.reply(entries, headers=link if start + HF_PAGE < len(listed) else {})
        if "/resolve/" in path:
            return self.send_file(path.partition(f"/{COMMIT}/")[2], files)
        return self.reply({"id": repository, "sha": COMMIT})

    do_HEAD = do_GET

    def send_file(self, name, files):
        body = files[name]
        if self.command == "GET":
            self.server.sent.append(name)
        headers = {"ETag": f'"{digest(body)[:40]}"', "X-Repo-Commit": COMMIT}
        if name not in self.server.cut_off:
            return self.send(body, len(body), 200, headers)
        if "Range" in self.headers:
            return self.reply({"Message": "gone"}, 404)
        return self.send(body[: len(body) // 2], len(body), 200, headers)

    def reply(self, value, status=200, headers=None):
        body = json.dumps(value).encode()
        self.send(body, len(body), status, {"Content-Type": "application/json", **(headers or {})})

    def send(self, body, length, status, headers):
        self.send_response(status)
        for name, value in {"Content-Length": str(length), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)


def digest(body):
    return hashlib.sha256(body).hexdigest()


@contextmanager
def serve_hub():
    with Hub() as hub:
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield hub
        finally:
            hub.closing.set()
            hub.shutdown()


def unpack_deep(folder):
    """DeepWideSearch as its hub serves it. Its questions are in the clear, so give a temporary folder."""
    with tarfile.open(DATASET.parent / "deepwidesearch.tar.gz") as archive:
        archive.extractall(folder, filter="data")
    return folder / "deepwidesearch"
