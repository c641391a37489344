"""HTML that shows in Jupyter and in the report alike. Every value is escaped."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from operator import contains
from typing import Any

from markupsafe import Markup, escape
lazy from jinja2 import Environment, PackageLoader, StrictUndefined

from afaudit.words import plain_words

# Carries an audit's result out of its notebook, so that the exit code comes from the same run.
RESULT_MIME = "application/vnd.afaudit+json"
# A symbol goes with each verdict, so that colour is never the only signal.
VERDICTS = {
    "breach": ("✕", "Breach"),
    "no_data": ("∅", "No data"),
    "inconclusive": ("?", "Inconclusive"),
    "pass": ("✓", "Pass"),
}


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("afaudit.present"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["with_code"] = _with_code
    environment.filters["plain_words"] = plain_words
    environment.tests["contains"] = contains
    environment.globals["verdicts"] = VERDICTS
    return environment


def _with_code(text: str) -> Markup:
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def render(template: str, /, **values: Any) -> str:
    return _environment().get_template(template).render(values)


@cache
def style() -> str:
    return f"<style>{render('style.css')}</style>"


@dataclass(frozen=True, repr=False)
class Fragment:
    """A piece of a report, which draws itself in a notebook."""

    html: str
    description: str
    attachments: Mapping[str, Any] = frozendict()

    def __repr__(self) -> str:
        return self.description

    def _repr_html_(self) -> str:
        # Without the second class, JupyterLab would typeset all between two dollar signs as maths.
        return f'{style()}<div class="afaudit mathjax_ignore">{self.html}</div>'

    def _repr_mimebundle_(self, **_: object) -> dict[str, Any]:
        return {"text/html": self._repr_html_(), **self.attachments}
