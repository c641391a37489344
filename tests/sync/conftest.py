from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

import polars as pl
import pytest

import afaudit
from afaudit.simulator import Agent, Fault, Scenario, simulate
from afaudit.tables import TABLES
from tests.fake_org import FakeOrg

NOW = datetime.now(UTC).replace(microsecond=0)
START = NOW - timedelta(days=10, hours=1)
SESSIONS = "ssot__AiAgentSession__dlm"
STEPS = "ssot__AiAgentInteractionStep__dlm"


def ago(**length):
    return f"{NOW - timedelta(**length):%Y-%m-%dT%H:%M:%S}.000Z"


@cache
def simulated():
    """Ten days that end an hour ago."""
    outage = Fault("llm_outage", "Agent", START + timedelta(days=2, hours=8), timedelta(hours=8))
    scenario = Scenario(started_at=START, days=10, agents=(Agent("Agent", 25),), faults=(outage,))
    # A core object, unlike an export, never has a record twice.
    return {
        name: frame if name.endswith("__dlm") else frame.unique(maintain_order=True)
        for name, frame in simulate(scenario).tables.items()
        if "ObservedAt" not in frame.columns and "REQUEST_ID" not in frame.columns
    }


def sessions(*times, prefix="session"):
    return pl.DataFrame(
        {
            "ssot__Id__c": [f"{prefix}-{number}" for number in range(len(times))],
            "ssot__StartTimestamp__c": pl.Series(times, dtype=pl.String),
            "ssot__AiAgentChannelType__c": "Web",
            "ssot__RelatedMessagingSessionId__c": "NOT_SET",
        }
    )


def jobs(*times, status="Completed"):
    return pl.DataFrame(
        {
            "Id": [f"707{number:012}AAA" for number in range(len(times))],
            "CreatedDate": times,
            "ApexClass.Name": "Rollup",
            "JobType": "Queueable",
            "Status": status,
            "NumberOfErrors": "0",
        }
    )


def only(*sources, settings=""):
    """A store that syncs just these sources (or all), and does not wait between retries."""
    skip = [
        table.salesforce_name for name, table in TABLES.items() if sources and name not in sources
    ]
    Path("afaudit.toml").write_text(f"[sync]\nretry_seconds = 0.001\nskip = {skip}\n{settings}")
    return afaudit.open()


def count(store, source):
    return store.sql(f"select count(*) from sf_{source}").item()


@pytest.fixture(scope="session")
def server():
    with FakeOrg() as org:
        yield org


@pytest.fixture
def org(server, monkeypatch, tmp_path, in_empty_folder):
    """The fake org, empty, with a client-credentials login in the environment."""
    server.reset({})
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(server.ca_file))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("SF_INSTANCE_URL", server.url)
    monkeypatch.setenv("SF_CLIENT_ID", server.client_id)
    monkeypatch.setenv("SF_CLIENT_SECRET", server.client_secret)
    return server
