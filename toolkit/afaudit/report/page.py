"""Executed notebooks as one self-contained page, with their code left out."""

from base64 import b64encode
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

from markdown_it import MarkdownIt
from markupsafe import escape

from afaudit.audits import AUDITS
from afaudit.present import headings
from afaudit.present.html import style
from afaudit.present.overview import Overview
from afaudit.words import when


def page(overview: Overview, notebooks: Mapping[str, dict[str, Any]]) -> str:
    scope = overview.scope
    sections = {name: "\n".join(_blocks(notebook)) for name, notebook in notebooks.items()}
    # Each notebook starts with the warnings, and the page needs them once.
    for warning in headings.warnings(scope):
        repeated = f'<p class="warning">{escape(warning)}</p>'
        sections = {name: html.replace(repeated, "") for name, html in sections.items()}
    return overview.html(
        "page.html",
        style=style(),
        sections=sections,
        version=version("afaudit"),
        made_at=when(datetime.now(UTC), scope.zone),
        settings=scope.settings.effective({name: audit.settings for name, audit in AUDITS.items()}),
    )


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
