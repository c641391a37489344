"""HTML that shows in Jupyter and in the report alike. Every value is escaped."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from markupsafe import Markup, escape
lazy from jinja2 import Environment, PackageLoader, StrictUndefined

# Carries an audit's result out of its notebook, so that the exit code comes from the same run.
RESULT_MIME = "application/vnd.afaudit+json"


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
        return f'{style()}<div class="afaudit">{self.html}</div>'

    def _repr_mimebundle_(self, **_: object) -> dict[str, Any]:
        return {"text/html": self._repr_html_(), **self.attachments}
