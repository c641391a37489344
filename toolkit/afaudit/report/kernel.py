"""A Jupyter kernel on the running interpreter, whatever kernel a notebook names."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from subprocess import DEVNULL

from jupyter_client.kernelspec import KernelSpec, KernelSpecManager
from jupyter_client.manager import KernelManager

from afaudit.project import REPORTING, Reporting
from afaudit.scratch import scratch

SECRETS = ("SF_", "AFAUDIT_WEBHOOK", "AFAUDIT_ALERT", "AFAUDIT_HEARTBEAT")
# A user's own Altair charts become SVG too, since the report runs no script.
DRAW_AS_SVG = "__import__('altair').renderers.enable('svg')"
# Only for a kernel that runs none of the user's code.
START_SOONER = (
    "__import__('afaudit.startup').startup.speed_up_start(); __import__('afaudit.present.svg')"
)


class _ThisInterpreter(KernelSpecManager):
    first_code = ""

    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        command = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        options = ["--HistoryManager.enabled=False", f"--IPKernelApp.exec_lines={self.first_code}"]
        return KernelSpec(argv=command + options, language="python")


@contextmanager
def kernel(reporting: Reporting | None = None, *, is_ours: bool = False) -> Iterator[KernelManager]:
    """Returns at once. The kernel boots while the caller gets on with other work."""
    with scratch() as folder:
        specs = _ThisInterpreter()
        specs.first_code = START_SOONER if is_ours else DRAW_AS_SVG
        manager = KernelManager(
            kernel_spec_manager=specs,
            connection_file=str(folder / "kernel.json"),
            # Sockets in a private folder: other users of the machine could listen on a port.
            transport="tcp" if sys.platform == "win32" else "ipc",
            client_class="jupyter_client.asynchronous.AsyncKernelClient",
        )
        # No notebook needs a secret, so none can print one.
        environment = {k: v for k, v in os.environ.items() if not k.startswith(SECRETS)}
        environment[REPORTING] = json.dumps(reporting) if reporting else ""
        manager.start_kernel(env=environment, stdout=DEVNULL, stderr=DEVNULL)
        try:
            yield manager
        finally:
            manager.shutdown_kernel(now=True)
