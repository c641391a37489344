"""Reliability and audit toolkit for Salesforce Agentforce."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from afaudit.errors import AfauditError

if TYPE_CHECKING:
    from afaudit.api import Store, open
    from afaudit.demo import run_demo
    from afaudit.starter import init

__version__ = "0.1.0"
__all__ = ["AfauditError", "Store", "init", "open", "run_demo"]

# Loaded on first use, so that `afaudit --help` pays for none of them.
_HOMES = {"Store": "api", "open": "api", "run_demo": "demo", "init": "starter"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'afaudit' has no attribute {name!r}")
    return getattr(import_module(f"afaudit.{_HOMES[name]}"), name)
