"""Rule-based builders and verifiers. They know the almanac's layout, and read its facts through bash."""

import json
import re
import shlex
import sys

from inspect_ai.model import ModelAPI, ModelUsage, modelapi

from support.almanac import COLLECTIONS
from support.archives import write_zim
from support.models import call, say

CRAWL = r"""
import json, re, sys, urllib.request
def get(path):
    body = urllib.request.urlopen(sys.argv[1] + path).read()
    return body.decode((re.findall(r'charset="(.+?)"', body.decode("latin-1")) or ["utf-8"])[0])
pages = [get("")]
while sys.argv[2] == "all" and (onward := re.findall(r'href="(\?page=\d+)', pages[-1])):
    pages.append(get(onward[0]))
members = re.findall(r'href="(member/\d+)', "".join(pages))
rows = {m: dict(re.findall("<th>(.*?)</th><td>(.*?)</td>", get(m))) for m in members}
print(json.dumps({"title": re.findall("<h1>(.*?)</h1>", pages[0])[0], "rows": list(rows.values())}))
"""


class Rules(ModelAPI):
    """`rules/NAME` builds, verifies or answers, as the request calls for. A test sets its flaws here."""

    knows_by_heart = ()
    """Collections, by slug."""
    stops_early = ()
    misreads = ()
    """Columns, by label."""
    python = sys.executable
    """The interpreter in the sandbox."""
    interfere = None
    """Called with (kind, request, messages). What it returns is the reply."""
    asked = None
    """A list, to which each conversation adds (model, kind, request)."""

    def __init__(self, model_name, base_url=None, api_key=None, config=None):
        super().__init__(model_name, base_url, api_key, [], config)

    async def generate(self, input, tools, tool_choice, config):
        request = next(message.text for message in input if message.role == "user")
        kinds = {"Write": "draft", "Answer": "recall", "Find": "members", "Look": "cells", "Some": "rewrite"}
        kind = kinds.get(request.split()[0], "answer")
        if not any(message.role == "assistant" for message in input):
            Rules.asked.append((self.model_name, kind, request))
        output = (Rules.interfere and Rules.interfere(kind, request, input)) or respond(kind, request, input)
        output.usage = ModelUsage(input_tokens=7, output_tokens=3, total_tokens=10)
        return output


modelapi("rules")(lambda: Rules)


def respond(kind, request, messages):
    url, slug = re.search(r"(http://[\d.:]+/(\w+)/)", request).groups()
    if kind == "recall":
        known = [c for c in COLLECTIONS if c.slug == slug and slug in Rules.knows_by_heart]
        rows = [dict(zip(c.columns, row, strict=True)) for c in known for row in c.rows]
        return say(table(request, rows) if rows else "I do not know.")
    if kind == "rewrite":
        kept = re.search("Columns to keep: (.*)", request)[1].split(" | ")
        return call("submit", answer=re.search(r"<request>\n(.*Give: )", request)[1] + ", ".join(kept))
    results = [message for message in messages if message.role == "tool" and message.function == "bash"]
    if not results:
        reach = "first" if kind == "members" and slug in Rules.stops_early else "all"
        return call("bash", command=shlex.join([Rules.python, "-IS", "-c", CRAWL, url, reach]))
    if "404" in results[-1].text and "Traceback" in results[-1].text:
        return call("submit", answer=json.dumps({"impossible": "The site has no such list."}))
    site = json.loads(re.search(r"\{.*\}", results[-1].text)[0])
    if kind == "draft":
        return call("submit", answer=json.dumps(draft(request, url, site)))
    wrong = dict.fromkeys(Rules.misreads if kind == "cells" else (), "9999")
    return call("submit", answer=table(request, [row | wrong for row in site["rows"]]))


def draft(request, url, site):
    width, key_width = map(int, re.search(r"the key: (\d+)\nKey columns: (\d)", request).groups())
    first = site["rows"][0]
    labels = list(first)[:width]

    def column(index, label):
        kind = "int" if first[label].isdigit() else "name"
        kind = "date:YYYY-MM-DD" if re.fullmatch(r"[\d-]{10}", first[label]) else kind
        return {"name": label, "format": kind, "sources": [url if index < key_width else f"{url}member/0"]}

    return {
        "question": f"{site['title']}, from {url} Give: {', '.join(labels)}",
        "as_of": "2025-01-31",
        "columns": [column(index, label) for index, label in enumerate(labels)],
        "rows": [[row.get(label, "/") for label in labels] for row in site["rows"]],
    }


def table(request, rows):
    header = re.findall(r"^\| (.+) \|\n\| ---", request, re.MULTILINE)[-1].split(" | ")
    lines = [header, ["---"] * len(header), *([row.get(label, "") for label in header] for row in rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


WIKI = "https://en.wikipedia.org/wiki/"


def edition(file, height):
    rows = f"<tr><td>Gannet Head<td>{height}<tr><td>Tern Bank<td>18<tr><td>Skerry Point<td>27"
    pages = {
        "Verrin": "<p>An island.</p>",
        "Lights_of_Verrin": f"<table><tr><th>Light<th>Height{rows}</table>",
    }
    return write_zim(file, pages)


def researcher(kind, request, messages):
    """Searches, fetches the first hit, and hands in its table. Its first draft cites a page from memory."""
    results = [message.text for message in messages if message.role == "tool"]
    if kind == "recall":
        return say("I do not know.")
    if not results:
        return call("web_search", query="lights of Verrin height")
    address = results[0].splitlines()[1]
    if len(results) == 1:
        return call("fetch", url=address)
    rows = re.findall(r"^\|? ?([A-Z][\w ]+?) ?\| ?(\d+)", results[1], re.M)
    if kind != "draft":
        return call("submit", answer=table(request, [{"Light": name, "Height": n} for name, n in rows]))
    sources = [address if results[2:] else f"{WIKI}Remembered"]
    columns = [
        {"name": n, "format": f, "sources": sources} for n, f in (("Light", "name"), ("Height", "int"))
    ]
    draft = {
        "question": "List the lights of Verrin.",
        "as_of": "2024-01-01",
        "columns": columns,
        "rows": rows,
    }
    return call("submit", answer=json.dumps(draft))
