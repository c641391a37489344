"""`afaudit init`: a settings file and editable copies of the notebooks."""

from importlib.resources import files
from pathlib import Path

from afaudit.settings import DEFAULT_CONFIG


def init(folder: str | Path = ".", config: str | Path = DEFAULT_CONFIG) -> dict[Path, bool]:
    """Each file, and whether it was written. One that exists already is left alone."""
    sources = {Path(folder, config): files("afaudit") / "starter.toml"} | {
        Path(folder, "notebooks", notebook.name): notebook
        for notebook in sorted(files("afaudit.notebooks").iterdir(), key=str)
        if notebook.name.endswith(".ipynb")
    }
    written = {target: not target.exists() for target in sources}
    for target, source in sources.items():
        if written[target]:
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(source.read_bytes())
    return written
