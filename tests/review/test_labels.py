"""Drawing a sample, and labelling it in a spreadsheet."""

import stat
import zipfile
from dataclasses import replace
from getpass import getuser
from pathlib import Path

import polars as pl
import pytest

from afaudit.errors import BadFile, BadSetting
from afaudit.review.labels import Label
from afaudit.review.sheet import read_labels
from tests.review.orders import RIGHT, accuracy, label_round, orders, truthful

FORMULA = '=HYPERLINK("x","y")'


def drawn(store):
    return {item.response_id for item in store.grounding.to_review("nobody")}


def test_a_seed_gives_one_sample_and_drawing_again_cannot_fish_for_another(load):
    traces = orders(90, 10)
    first, same, other = (load(traces) for _ in range(3))
    for store, seed in ((first, 1), (same, 1), (other, 2)):
        store.grounding.sample(size=20, seed=seed)
    assert drawn(first) == drawn(same) != drawn(other)
    assert not same.grounding.sample(size=50).is_new
    same.grounding.sample(size=30, redraw=True)
    assert drawn(first) < drawn(same)
    with pytest.raises(BadSetting, match="seed cannot change"):
        same.grounding.sample(seed=3, redraw=True)


def test_each_response_keeps_its_chance_of_being_drawn_over_rounds(load):
    store = load(orders(40, traces=orders(160, agent="Large"), agent="Small"))
    chances = """
        select agent, any_value(probability), count(distinct probability), countif(is_drawn)
        from draw_frames join judged_responses using (response_key)
        where draw = $draw group by agent order by agent
    """
    label_round(store, 30)
    # Shares go by the square root of traffic: two to one.
    assert store.sql(chances, draw=1).rows() == [
        ("Large", 20 / 160, 1, 20),
        ("Small", 10 / 40, 1, 10),
    ]
    label_round(store, 30)
    assert store.sql(chances, draw=2).rows() == [
        ("Large", 40 / 160, 1, 20),
        ("Small", 20 / 40, 1, 10),
    ]


@pytest.mark.parametrize("name", ["sheet.xlsx", "sheet.csv"])
def test_a_sheet_goes_out_as_text_and_comes_back_as_labels(load, run, name):
    store = load(orders(6, 2, text=FORMULA))
    ran = run("grounding", "sample", "--out", name, "--store", store.path)
    assert (ran.out.strip(), ran.err.startswith("A verdict is likely to take")) == (name, True)
    assert stat.S_IMODE(Path(name).stat().st_mode) == 0o600
    if name.endswith("xlsx"):
        assert b"<f>" not in zipfile.ZipFile(name).read("xl/worksheets/sheet1.xml")
        sheet, question, write = pl.read_excel(name), FORMULA, pl.DataFrame.write_excel
    else:
        sheet, question, write = pl.read_csv(name), f"'{FORMULA}", pl.DataFrame.write_csv
    assert set(sheet["question"]) == {question}
    assert "not in any source" not in sheet.write_csv()
    assert run("grounding", "sample", "--out", name, "--store", store.path).code == 2

    answers = pl.when(pl.col("response") == RIGHT).then(pl.lit("Grounded ")).otherwise(pl.lit("no"))
    write(sheet.with_columns(label=answers).reverse().drop("question"), name)
    for expected in ("Saved 8 ", "Saved 0 "):
        assert (
            expected
            in run("grounding", "label", name, "--reviewer", "first", "--store", store.path).out
        )
    assert store.sql("select distinct reviewer, labelled_at <= now() from labels").rows() == [
        ("first", True)
    ]
    found = accuracy(store)
    assert (found.value, found.low, found.verdict) == (0.75, 0.75, "breach")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "response_id;label\n{id};grounded\nx;grunded",
            "row 3: 'grunded' is not a label. Did you mean",
        ),
        ("response_id,label\n{id},grounded\nabsent,grounded", "no scored response 'absent'"),
        ("response_id,label\n{id},grounded\n{id},ungrounded", "another label above"),
        ("sep=;\rMy labels\r\rResponse ID;Label\r{id};grounded\rx;grunded", "row 6: 'grunded'"),
        ("response_id,label\n{id},", "has no labels"),
        ("id,label\n{id},grounded", "no response_id column"),
    ],
)
def test_a_bad_sheet_is_named_and_nothing_is_saved(reference, run, content, message):
    reference.grounding.score()
    id = reference.sql("select min(response_id) from grounding_scores").item()
    Path("sheet.csv").write_text(content.format(id=id))
    ran = run("grounding", "label", "sheet.csv", "--store", reference.path)
    assert (ran.code, message in ran.err) == (2, True), ran.err
    assert reference.sql("from labels").is_empty()


def test_labels_survive_reimport_and_rescoring(load, monkeypatch):
    store = load(orders(90, 10))
    label_round(store, 40)
    before = accuracy(store)
    store.import_files(store.path.parent / "export")
    monkeypatch.setattr("afaudit.grounding.detector.VERSION", "newer")
    assert store.grounding.score().responses == 200
    assert accuracy(store) == before


def test_labels_recalibrate_the_detector(load):
    store = load(orders(30, 30))
    store.grounding.sample(size=60)
    flagged = "select count(*) from grounding_scores where not grounded"
    assert store.sql(flagged).item() == 30
    store.grounding.label([replace(label, label="grounded") for label in truthful(store)])
    assert store.sql(flagged).item() == 0


def test_two_reviewers_get_an_agreement_and_a_tie_is_ungrounded(load):
    store = load(orders(8, 2))
    label_round(store, 10)
    second = sorted(truthful(store, "second"), key=lambda label: label.label)
    store.grounding.label([Label(second[0].response_id, "second", "ungrounded"), *second[1:]])
    result = store.audit("grounding")
    # They agree on 9 of 10, and would on 0.8 * 0.7 + 0.2 * 0.3 by chance.
    assert result.indicator("reviewer_agreement").value == 0.9
    assert result.indicator("reviewer_kappa").value == pytest.approx((0.9 - 0.62) / 0.38)
    assert result.indicator("grounding_accuracy").value == pytest.approx(0.7)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig", "utf-8"])
def test_a_sheet_is_read_however_excel_saved_it(encoding):
    text = "response_id;response;label;reviewer;note\r\ns1;It\u2019s €5;grounded;Zoë;für später\r\n"
    Path("review.csv").write_bytes(text.encode(encoding))
    assert read_labels(Path("review.csv"), None) == [Label("s1", "Zoë", "grounded", "für später")]


def test_a_second_reviewer_never_overwrites_the_first(load, run):
    store = load(orders(2, 0))
    sheet = pl.read_csv(store.grounding.sample("first.csv").sheet)

    def label(names, word, reviewer=None):
        sheet.with_columns(label=pl.lit(word), reviewer=pl.Series(names)).write_csv("filled.csv")
        return store.grounding.label("filled.csv", reviewer).saved

    assert label(["Ann", "Ann"], "grounded") == 2
    assert label(["ANN", "ann"], "grounded") == 0
    assert label(["Ann", "Ann"], "ungrounded", "Bob") == 2
    with pytest.raises(BadFile, match="not clear which are Bob's"):
        label(["Ann", ""], "not_factual", "Bob")
    assert label(["ann", "ann"], "source_wrong") == 2
    agreement = store.audit("grounding").indicator("reviewer_agreement")
    assert (agreement.numerator, agreement.denominator) == (0, 2)
    run("grounding", "sample", "--second-opinion", "--out", "second.csv", "--store", store.path)
    second = pl.read_csv("second.csv")
    assert second.drop("reviewer").equals(sheet.drop("reviewer"))
    second.with_columns(label=pl.lit("grounded")).write_csv("second.csv")
    with pytest.raises(BadFile, match="Say whose"):
        store.grounding.label("second.csv")
    assert store.grounding.label("second.csv", "Cy").reviewers == ["Cy"]


def test_a_blank_note_keeps_an_earlier_one_and_a_login_gives_no_second_opinion_on_itself(load):
    store, me = load(orders(2, 0)), getuser()
    store.grounding.sample()
    id = store.grounding.to_review()[0].response_id
    for label, note in (("grounded", "Mine"), ("ungrounded", None), ("ungrounded", "")):
        store.grounding.label([Label(id, me, label, note)])
    notes = store.sql("select note from labels order by labelled_at")["note"]
    assert notes.to_list() == ["Mine", "Mine", None]
    with pytest.raises(BadSetting, match="second person"):
        store.grounding.review(second_opinion=True)
