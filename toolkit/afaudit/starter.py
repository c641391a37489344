"""`afaudit init`: a settings file, editable copies of the notebooks, and metadata to deploy."""

from importlib.resources import files
from pathlib import Path

from afaudit.errors import using_files
from afaudit.metadata import project
from afaudit.project import DEFAULT_CONFIG


@using_files()
def init(
    folder: str | Path = ".", config: str | Path = DEFAULT_CONFIG, *, salesforce: bool = False
) -> dict[Path, bool]:
    """Each file, and whether it was written. One that exists already is left alone.

    `salesforce` adds a Salesforce DX project with the log objects and a read-only permission set.
    """
    contents = {Path(folder, config): (files("afaudit") / "starter.toml").read_bytes()} | {
        Path(folder, "notebooks", notebook.name): notebook.read_bytes()
        for notebook in sorted(files("afaudit.notebooks").iterdir(), key=str)
        if notebook.name.endswith(".ipynb")
    }
    if salesforce:
        contents |= {
            Path(folder, "salesforce", path): text.encode() for path, text in project().items()
        }
    written = {target: not target.exists() for target in contents}
    for target, content in contents.items():
        if written[target]:
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(content)
    return written
