"""`afaudit demo`: a simulated org, in a store of its own, and its report."""

from importlib.resources import files
from pathlib import Path
from random import Random

from afaudit.api import Store
from afaudit.database import query
from afaudit.errors import WrongOrg, using_files
from afaudit.report.writing import Report
from afaudit.review.labels import Label
from afaudit.scratch import scratch
from afaudit.simulator import demo_scenario, simulate
from afaudit.sources.files import read_exports
from afaudit.store.access import reading, writing
from afaudit.store.load import load
from afaudit.tables import TABLES

DEMO_STORE = Path("afaudit-demo.duckdb")
DEMO_LABELS = 500
DEMO_CONFIG = Path(str(files("afaudit") / "demo.toml"))


@using_files()
def run_demo(
    store: str | Path = DEMO_STORE,
    out: str | Path = "reports",
    *,
    config: str | Path | None = None,
    seed: int = 0,
) -> Report:
    """Replaces an earlier demo, and never a real store or a real report."""
    demo = Store(store, config or DEMO_CONFIG)
    fill(demo, seed)
    index = Path(out, "index.html")
    is_taken = index.exists() and b'content="afaudit demo"' not in index.read_bytes()
    return demo.report(out=Path(out, "demo") if is_taken else out, notebooks=None)


def fill(demo: Store, seed: int = 0) -> None:
    _clear(demo)
    org = simulate(demo_scenario(seed))
    with scratch() as folder:
        export = org.export(folder / "export")
        batches, _ = read_exports([export], TABLES.values(), folder)
        with writing(demo.path, demo.settings) as database:
            load(database, batches, is_demo=True)
            # The org's clock stops with its data, so that the deadlines in its report stay ahead.
            database.run(
                "update afaudit_store set stopped_at = (select max(occurred_at) from sf_event_log)"
            )
    _label(demo, org.grounded, Random(seed))


def _label(demo: Store, grounded: dict[str, bool], random: Random) -> None:
    """One simulated reviewer labels a sample by the truth, and a second, who errs, part of it."""

    def label(id: str, reviewer: str, error_rate: float) -> Label:
        if id not in grounded:
            return Label(id, reviewer, "not_factual")
        is_grounded = grounded[id] != (random.random() < error_rate)
        return Label(id, reviewer, "grounded" if is_grounded else "ungrounded")

    demo.grounding.sample(size=DEMO_LABELS)
    ids = [item.response_id for item in demo.grounding.to_review()]
    demo.grounding.label(
        [label(id, "simulated reviewer 1", 0) for id in ids]
        + [label(id, "simulated reviewer 2", 0.02) for id in ids[:80]]
    )


def _clear(demo: Store) -> None:
    if demo.path.exists():
        with reading(demo.path, demo.settings) as database:
            state = database.row(query("store/state"))
        if state["has_rows"] and not state["is_demo"]:
            raise WrongOrg(
                f"{demo.path} holds real data, and the demo is simulated. Name another --store, "
                f"or none to use {DEMO_STORE}."
            )
        demo.path.unlink()
