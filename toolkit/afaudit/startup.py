"""What makes a process of our own start sooner. A user's process is never touched."""

import gc
import sys


def speed_up_start() -> None:
    # A command is short and makes few cycles, so the collector would only slow its start and exit.
    gc.set_threshold(200_000)
    # JupyterLab installs it, and jsonschema then takes a second to load a check that nothing uses.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
