"""A Jupyter kernel on the running interpreter, whatever kernel a notebook names."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from subprocess import DEVNULL

from jupyter_client.kernelspec import KernelSpec, KernelSpecManager
from jupyter_client.manager import KernelManager

from afaudit.scratch import scratch

SECRETS = ("SF_", "AFAUDIT_WEBHOOK")
# A user's own Altair charts become SVG too, since the report runs no script.
STARTUP = (
    "__import__('afaudit.startup').startup.hurry(); __import__('altair').renderers.enable('svg'); "
    "__import__('afaudit.present.charts')"
)


class _ThisInterpreter(KernelSpecManager):
    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        command = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        options = ["--HistoryManager.enabled=False", f"--IPKernelApp.exec_lines={STARTUP}"]
        return KernelSpec(argv=command + options, language="python")


@contextmanager
def kernel() -> Iterator[KernelManager]:
    """Returns at once. The kernel boots while the caller gets on with other work."""
    with scratch() as folder:
        manager = KernelManager(
            kernel_spec_manager=_ThisInterpreter(),
            connection_file=str(folder / "kernel.json"),
            # Sockets in a private folder: other users of the machine could listen on a port.
            transport="tcp" if sys.platform == "win32" else "ipc",
            client_class="jupyter_client.asynchronous.AsyncKernelClient",
        )
        # No notebook needs a secret, so none can print one.
        environment = {k: v for k, v in os.environ.items() if not k.startswith(SECRETS)}
        manager.start_kernel(env=environment, stdout=DEVNULL, stderr=DEVNULL)
        try:
            yield manager
        finally:
            manager.shutdown_kernel(now=True)
