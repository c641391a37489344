"""The dated folders of scheduled reports."""

import re
import shutil
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path

from afaudit.errors import ReportFailed
from afaudit.report.writing import is_executed_notebook

NAME, FORMAT = re.compile(r"(\d{4}-\d\d-\d\d-\d{6})(-\d+)?"), "%Y-%m-%d-%H%M%S"
LATEST = "latest"
OWN_FILES = ("index.html", "results.json", "summary.md")


def publish(draft: Path, out: Path, now: datetime) -> Path:
    """Give a finished report its dated name. `now` is in the configured zone."""
    name = f"{now:{FORMAT}}"
    folder = next(
        free for n in count() if not (free := out / (f"{name}-{n}" if n else name)).exists()
    )
    draft.rename(folder)
    return folder


def point_latest(folder: Path) -> None:
    """The link is swapped in whole, so a reader never finds none."""
    latest, fresh = folder.with_name(LATEST), folder.with_name(f".{LATEST}")
    if latest.exists() and not latest.is_symlink():
        raise ReportFailed(f"{latest} is not a link, so it was left as it is. Rename it.")
    try:
        fresh.unlink(missing_ok=True)
        fresh.symlink_to(folder.name, target_is_directory=True)
        fresh.replace(latest)
    except OSError as error:
        raise ReportFailed(f"The link {latest} could not be made: {error.strerror}.") from None


def prune(out: Path, now: datetime, days: int) -> None:
    """A folder goes only if it has a run's name, and holds a report and nothing else."""
    oldest = f"{now - timedelta(days):{FORMAT}}"
    for folder in out.iterdir():
        found = NAME.fullmatch(folder.name)
        if not found or found[1] >= oldest or folder.is_symlink() or not folder.is_dir():
            continue
        others = [file for file in folder.iterdir() if file.name not in OWN_FILES]
        if (folder / "results.json").exists() and all(
            file.suffix == ".ipynb" and is_executed_notebook(file) for file in others
        ):
            shutil.rmtree(folder)
