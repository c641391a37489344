"""`afaudit demo`: a simulated org, in a store of its own, and its report."""

import re
from datetime import UTC, datetime, timedelta
from importlib.resources import files
from pathlib import Path
from random import Random

from afaudit.api import Store
from afaudit.database import query
from afaudit.errors import WrongOrg, using_files
from afaudit.progress import step
from afaudit.project import DEMO_STORE, own_config
from afaudit.report.writing import Report
from afaudit.review.labels import Label
from afaudit.scratch import scratch
from afaudit.settings import Settings
from afaudit.simulator import Scenario, demo_scenario, simulate
from afaudit.sources.files import read_exports
from afaudit.store.access import reading, writing
from afaudit.store.load import load
from afaudit.tables import TABLES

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
    demo = build(Path(store), seed, config)
    index = Path(out, "index.html")
    is_taken = index.exists() and b'content="afaudit demo"' not in index.read_bytes()
    return demo.report(out=Path(out, "demo") if is_taken else out, notebooks=None)


def build(path: Path, seed: int = 0, config: str | Path | None = None) -> Store:
    """An org whose five weeks end now. It appears whole or not at all."""
    _check_replaceable(path)
    scenario = demo_scenario(seed)
    # The last conversations run on for some minutes, and none may lie in the future.
    end = (datetime.now(UTC) - timedelta(minutes=10)).replace(minute=0, second=0, microsecond=0)
    delay = end - scenario.started_at - timedelta(scenario.days)
    settings = re.sub(
        r"\d{4}-\d\d-\d\dT\d\d:\d\d",
        lambda found: f"{datetime.fromisoformat(found[0]) + delay:%Y-%m-%dT%H:%M}",
        DEMO_CONFIG.read_text(),
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    with scratch(path.parent) as folder:
        draft = folder / path.name
        own_config(draft).write_text(settings)
        fill(Store(draft, config), scenario.delayed(delay))
        own_config(draft).replace(own_config(path))
        draft.replace(path)
    return Store(path, config)


def fill(demo: Store, scenario: Scenario) -> None:
    with step("Simulating the conversations"):
        org = simulate(scenario)
    with step("Loading them"), scratch() as folder:
        export = org.export(folder / "export")
        batches, _ = read_exports([export], TABLES.values(), folder)
        with writing(demo.path, demo.settings) as database:
            load(database, batches, is_demo=True)
    _label(demo, org.grounded, Random(scenario.seed))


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


def _check_replaceable(path: Path) -> None:
    if path.exists():
        with reading(path, Settings()) as database:
            state = database.row(query("store/state"))
        if state["has_rows"] and not state["is_demo"]:
            raise WrongOrg(
                f"{path} holds real data, and the demo is simulated. Name another --store, "
                f"or none to use {DEMO_STORE}."
            )
