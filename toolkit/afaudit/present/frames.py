"""Frames in a notebook. Left to itself, polars cuts ids short and JupyterLab reads $ as maths."""

from typing import Any

import polars as pl
from IPython.core.getipython import get_ipython

from afaudit.present.html import Fragment

LONGEST_CELL = 2000


def show_frames_as_text() -> None:
    """A way of showing frames that the user has chosen stays."""
    shell: Any = get_ipython()
    formatter = shell and shell.display_formatter.formatters["text/html"]
    if formatter and pl.DataFrame not in formatter:
        formatter.for_type(pl.DataFrame, _html)


def _html(frame: pl.DataFrame) -> str:
    with pl.Config(fmt_str_lengths=LONGEST_CELL):
        return Fragment(f'<div class="scroll">{frame._repr_html_()}</div>', "frame")._repr_html_()
