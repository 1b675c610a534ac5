"""Tasks made from real articles' tables, and a rule-based agent that searches, fetches and copies them.

The agent understands nothing and repairs nothing, so the harness can lose no more than it does.
"""

import json
import os
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import combinations
from unittest.mock import patch
from urllib.parse import parse_qs, quote, urlsplit

from inspect_widesearch.cli.demo.judge import reply
from inspect_widesearch.grading.problem import Column, Problem, column_name
from inspect_widesearch.web.guard import ALLOW_PRIVATE
from support.archives import write_zim
from support.models import call, model

QUESTION = 'Copy the table in the article "{}" that starts with "{}". Its columns are: {}'
LINK = re.compile(r"\[((?:[^\[\]]|\[[^\[\]]*\])*)\]\((?:[^()\s]|\([^()\s]*\))*\)")
PICTURE = re.compile(r"!\[[^\]]*\]")


def one_line(text):
    return " ".join(text.split())


def problem_from(article):
    """None if the first column is no key."""
    labels = []
    for number, label in enumerate(map(one_line, article["header"]), 1):
        labels.append(label if label and label not in labels else f"{label} ({number})".strip())
    gold = tuple(tuple(map(one_line, row)) for row in article["rows"])
    if len({row[0].casefold() for row in gold if row[0]}) < len(gold):
        return None
    return Problem(
        id=f"table_{article['name'].replace('/', '_')}",
        question=QUESTION.format(article["title"], ", ".join(gold[0]), " | ".join(labels)),
        language="en",
        columns=tuple(Column(column_name(label), label, "exact_match", ("norm_str",)) for label in labels),
        key=(column_name(labels[0]),),
        gold=gold,
    )


def words(text):
    return set(re.findall(r"[^\W_]+", text.casefold()))


def likeness(one, other):
    one, other = words(one), words(other)
    return len(one & other) / len(one | other) if one | other else 0


def tables_in(text):
    """Each run of lines with pipes, as rows of cells without markup."""
    for block in re.findall(r"(?:^\|.*\n?)+", text, re.M):
        lines = PICTURE.sub("", LINK.sub(r"\1", block)).replace("<br>", " ").splitlines()
        rows = [re.split(r"(?<!\\)\|", line.strip())[1:-1] for line in lines if line.strip("|- ")]
        yield [[one_line(cell) for cell in row] for row in rows]


def joined(parts):
    """The page's text, without the header that a part repeats."""
    texts = [
        part.partition(":\n")[2].rpartition("\n\n<error>")[0] or part.partition(":\n")[2] for part in parts
    ]
    page = texts[0]
    for text in texts[1:]:
        repeated = re.match(r"(?:Table: .*\n)?(?:\|.*\n)*?\|(?:---\|)+\n", text)
        runs_on = repeated and page.rpartition("\n")[2].startswith("|")
        page += "\n" + (text[repeated.end() :] if runs_on else text)
    return page


def copy_table(text, first, labels):
    """Find the header and the first row by their words, and copy from there to the table's end."""

    def fit(place):
        rows, header, start = place
        return likeness(" ".join(labels), " ".join(rows[header])) + likeness(first, " ".join(rows[start]))

    places = [(rows, *pair) for rows in tables_in(text) for pair in combinations(range(len(rows[:6])), 2)]
    rows, at, start = max(places, key=fit, default=([[]], 0, 1))
    header, columns = rows[at], []
    for label in labels:
        free = [column for column in range(len(header)) if column not in columns]
        columns.append(max(free, key=lambda column: likeness(label, header[column]), default=len(header)))
    copied = [[row[c] if c < len(row) else "" for c in columns] for row in rows[start:] if len(row) > 1]
    return "".join(f"| {' | '.join(row)} |\n" for row in [labels, ["---"] * len(labels), *copied])


def next_call(question, results):
    """The agent's next tool and its arguments, given the results of its calls so far."""
    title, first, labels = re.match(re.escape(QUESTION).replace(r"\{\}", "(.*)"), question).groups()
    if not results:
        return "web_search", {"query": title}
    hits = re.findall(r"^\d+\. (.*)\n(\S+)", results[0], re.M)
    if not hits:
        return "submit", {"answer": "The search found nothing."}
    url = max(hits, key=lambda hit: likeness(title, hit[0]))[1]
    if not results[1:]:
        return "fetch", {"url": url}
    if onward := re.search(r"start_index of (\d+)", results[-1][-400:]):
        return "fetch", {"url": url, "start_index": int(onward[1])}
    return "submit", {"answer": copy_table(joined(results[1:]), first, labels.split(" | "))}


def copier():
    def respond(messages, tools):
        question = next(message.text for message in messages if message.role == "user")
        tool, arguments = next_call(question, [m.text for m in messages if m.role == "tool"])
        return call(tool, **arguments)

    return model(respond)


def unforgiving(prompt):
    """A judge's reply that accepts no difference, so that it hides none of the harness's losses."""
    return reply(prompt, counterpart=lambda value, reference: None, same=lambda answer, gold: False)


def archive_of(file, pages):
    """Pack {title: html} as Kiwix packs a Wikipedia."""
    return write_zim(file, {title.replace(" ", "_"): (title, html) for title, html in pages.items()})


@contextmanager
def serve_articles(pages, host="127.0.0.1"):
    """Serve {title: html} under /wiki/, with a search over the titles for `search=searxng`."""
    paths = {f"/wiki/{quote(title.replace(' ', '_'))}": title for title in pages}

    class Site(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path in paths:
                kind, body = "text/html; charset=utf-8", pages[paths[self.path]]
            else:
                query = parse_qs(urlsplit(self.path).query)["q"][0]
                best = sorted(paths, key=lambda path: -likeness(query, paths[path]))[:10]
                hits = [{"title": paths[path], "url": address + path, "content": ""} for path in best]
                kind, body = "application/json", json.dumps({"results": hits})
            self.send_response(200)
            self.send_header("Content-Type", kind)
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 128

    with Server((host, 0), Site) as server:
        address = f"http://{host}:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        settings = {ALLOW_PRIVATE: host, "SEARXNG_BASE_URL": address, "NO_PROXY": host, "no_proxy": host}
        with patch.dict(os.environ, settings):
            try:
                yield
            finally:
                server.shutdown()
