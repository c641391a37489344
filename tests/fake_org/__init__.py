"""A fake Salesforce org on loopback, written from the API reference rather than our client."""

from tests.fake_org.faults import Fault
from tests.fake_org.org import FakeOrg

__all__ = ["FakeOrg", "Fault"]
