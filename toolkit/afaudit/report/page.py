"""Executed notebooks as one self-contained page, with their code left out."""

import re
import shlex
from base64 import b64encode
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from html import unescape
from importlib.metadata import version
from typing import Any

from markdown_it import MarkdownIt
from markupsafe import escape

from afaudit.audits import AUDITS
from afaudit.present import headings
from afaudit.present.conversation import Conversation
from afaudit.present.html import style
from afaudit.present.overview import Overview
from afaudit.words import when
lazy from afaudit.present import svg

SESSION = re.compile(r'<code class="session">([^<]*)</code>')
COMMAND = re.compile(r"<code>(afaudit (?!init|demo)[^<]*)</code>")
LONGEST_TRACE = 150


def page(
    overview: Overview,
    notebooks: Mapping[str, dict[str, Any]],
    read: Callable[[list[str]], Mapping[str, Conversation]],
    store_options: Sequence[str],
) -> str:
    """`read` gives the conversations that the page names."""
    scope = overview.scope
    sections = {name: "\n".join(_blocks(notebook)) for name, notebook in notebooks.items()}
    # Each notebook starts with the warnings, and the page needs them once.
    for warning in headings.warnings(scope):
        repeated = f'<p class="warning">{escape(warning)}</p>'
        sections = {name: html.replace(repeated, "") for name, html in sections.items()}
    html = overview.html(
        "page.html",
        style=style(),
        sections=sections,
        version=version("afaudit"),
        made_at=when(datetime.now(UTC), scope.zone),
        settings=scope.settings.effective({name: audit.settings for name, audit in AUDITS.items()}),
    )
    return svg.inlined(_with_traces(_for_its_store(html, store_options), read))


def _for_its_store(html: str, options: Sequence[str]) -> str:
    """Each command that the page suggests must work as it is printed."""
    option = escape(f" {shlex.join(options)}") if options else ""
    return COMMAND.sub(lambda found: f"<code>{found[1]}{option}</code>", html)


def _with_traces(html: str, read: Callable[[list[str]], Mapping[str, Conversation]]) -> str:
    found = read(list(dict.fromkeys(map(unescape, SESSION.findall(html)))))
    anchors = {id: f"trace-{number}" for number, id in enumerate(sorted(found), start=1)}

    def link(code: re.Match[str]) -> str:
        anchor = anchors.get(unescape(code[1]))
        return f'<a href="#{anchor}">{code[0]}</a>' if anchor else code[0]

    # No element is named "closed", so that link leaves the page where it is.
    traces = "".join(
        f'<div class="trace" id="{anchor}"><a href="#closed">Close</a>'
        f"{found[id].without_words().html(LONGEST_TRACE)}</div>\n"
        for id, anchor in anchors.items()
    )
    before, end, after = SESSION.sub(link, html).rpartition("</main>")
    return before + traces + end + after


def _blocks(notebook: dict[str, Any]) -> Iterator[str]:
    markdown = MarkdownIt("js-default")
    for cell in notebook["cells"]:
        if cell["cell_type"] == "markdown":
            yield markdown.render(cell["source"])
        for output in cell.get("outputs", ()):
            data = output.get("data", {})
            if "text/html" in data:
                yield data["text/html"].removeprefix(style())
            elif "image/svg+xml" in data:
                yield _image("svg+xml", b64encode(data["image/svg+xml"].encode()).decode())
            elif "image/png" in data:
                yield _image("png", data["image/png"])
            elif "text/markdown" in data:
                yield markdown.render(data["text/markdown"])
            elif "text/plain" in data or output.get("name") == "stdout":
                yield f"<pre>{escape(data.get('text/plain') or output.get('text', ''))}</pre>"


def _image(kind: str, content: str) -> str:
    return f'<img alt="Chart" src="data:image/{kind};base64,{escape(content)}">'
