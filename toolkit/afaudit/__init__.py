"""Reliability and audit toolkit for Salesforce Agentforce."""

from afaudit.errors import AfauditError
lazy from afaudit.api import Store, open
lazy from afaudit.demo import run_demo
lazy from afaudit.starter import init

__version__ = "0.2.0"
__all__ = ["AfauditError", "Store", "init", "open", "run_demo"]
