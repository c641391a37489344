"""A store that a release wrote opens whole."""

import json
import lzma
from pathlib import Path

import duckdb
import pytest

import afaudit
from afaudit.errors import BadStore
from tests.conftest import ROOT
from tests.store.released import PURGED_PEOPLE, contents, history
from tests.traces import DAY, Traces

RELEASES = sorted((ROOT / "fixtures" / "released-stores").iterdir())


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    Path("afaudit.duckdb").write_bytes(
        lzma.decompress((request.param / "store.duckdb.xz").read_bytes())
    )
    return json.loads((request.param / "contents.json").read_text())


def test_its_rows_labels_scores_and_closed_month_are_kept(release):
    store = afaudit.open()
    assert contents(store) == release
    assert (len(release["labels"]), len(release["months"])) == (12, 1)
    store.grounding.score()
    assert contents(store) == release


def test_it_gains_todays_facts_and_the_closed_month_says_so(release):
    store = afaudit.open()
    quirky = store.conversations(agent="Quirky", month="2026-11")
    assert quirky["outcome"].to_list() == ["error", "failed_handoff"]
    restated = store.overview(month="2026-11").background.restated
    assert "Quirky" in str(restated)


def test_its_purges_still_keep_text_out(release):
    store, late = afaudit.open(), Traces()
    late.numbers = iter(range(10_000, 20_000))
    for person in PURGED_PEOPLE:
        late.session(9 * DAY).turn(text=f"Late row of {person}.")
    store.import_files(history().export(Path("again")))
    assert contents(store)["messages"] == release["messages"]
    store.import_files(late.export(Path("late")))
    assert store.sql("from messages where content like 'Late row%'").is_empty()


def test_a_mention_that_its_purge_missed_goes_when_it_is_opened(release):
    with duckdb.connect("afaudit.duckdb") as connection:
        for text, day in (
            ("我是pat@example.com谢谢", 20),
            ("jo-pat@example.com, 215%20555%200132", 21),
        ):
            connection.execute(
                "update sf_messages set content = ? where type = 'INPUT' and day(sent_at) = ?",
                [text, day],
            )
    left = afaudit.open().sql("select content from messages where content like '%pat@%'")
    assert left.rows() == [("jo-pat@example.com, 215%20555%200132",)]


def test_a_version_that_was_never_released_is_refused(release):
    with duckdb.connect("afaudit.duckdb") as connection:
        connection.sql("delete from afaudit_migrations where version > 1")
    with pytest.raises(BadStore, match="version 1, which no release wrote"):
        afaudit.open().check()


def test_it_gains_the_facts_of_the_behaviour_audit_where_it_still_has_text(release):
    facts = afaudit.open().sql(
        "select content is not null as has_text, is_declining is not null as is_read, count(*) "
        "from sf_messages where type = 'OUTPUT' group by all"
    )
    assert facts["has_text"].equals(facts["is_read"])
    assert afaudit.open().sql("select bool_or(has_wording) from conversation_facts").item()
