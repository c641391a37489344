"""Reads a set of test results from files, with no store."""

from pathlib import Path

import polars as pl

from afaudit.errors import BadFile, NotFound, suggest
from afaudit.scratch import scratch
from afaudit.settings import Settings
from afaudit.store.access import reading
from afaudit.store.importing import import_files


def read_results(path: Path, agent: str, settings: Settings) -> pl.DataFrame:
    """The agent's results in a file or folder, by way of a temporary store."""
    with scratch() as folder:
        store = folder / "tests.duckdb"
        imported = import_files(store, settings, [path], {}, replace=False, keep=False)
        with reading(store, settings) as database:
            results = database.frame("from test_results")
    if results.is_empty():
        raise BadFile(
            f"{path} holds no test results. Save them with `sf agent test run-eval --json` or "
            "`sf agent test results --json`. To compare traces, import them and name two versions."
        )
    for skipped in imported.skipped:
        if Path(skipped.file).suffix.lower() == ".json":
            raise BadFile(
                f"{skipped.file} could not be read ({skipped.reason}), and may hold a failed test. "
                f"Correct it, or take it out of {path}."
            )
    agents = results["agent"].drop_nulls().unique().to_list()
    if agent in agents:
        return results.filter(pl.col("agent").fill_null(agent) == agent)
    # Testing Center may name the suite in the agent's place, so one other name is no mistake.
    if len(agents) > 1:
        raise NotFound(f"{path} has no results for {agent!r}. {suggest(agent, agents)}")
    return results
