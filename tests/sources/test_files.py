"""Every format and spelling gives the figures of the plain Parquet files."""

import json
import re
from pathlib import Path

import polars as pl
import pytest

import afaudit
from afaudit.errors import BadFile
from tests.conftest import figures
from tests.traces import LLM_503, Traces, action, step

TIMES = pl.selectors.matches("Timestamp|DateTime")


def frames():
    traces = Traces().many(3).settle()
    traces.session().turn(action(fails="Apex CPU time limit"), text='Zoë, "two"\nlines; here')
    traces.session().turn(step(error=LLM_503), topic="Returns").escalate().end().work("Closed")
    traces.session().escalate().end().work("Declined").messaging("Ended")
    return traces.frames()


def import_all(write, suffix, **options):
    for number, frame in enumerate(frames().values()):
        write(frame, Path(f"file [{number}].{suffix}"))
    store = afaudit.open()
    assert store.import_files(".", **options).skipped == []
    return figures(store), store.sql("from messages order by all").rows()


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("plain"))
        return import_all(pl.DataFrame.write_parquet, "parquet")


def as_reply(frame, path):
    records = [{"attributes": {"type": "Thing"}} | row for row in frame.to_dicts()]
    path.write_text(json.dumps({"status": 0, "result": {"records": records}}, indent=2))


def without_nulls(frame, path):
    keep = ("BotId", "AcceptDateTime")
    rows = [
        {k: v for k, v in row.items() if v is not None or k in keep} for row in frame.to_dicts()
    ]
    path.write_text(json.dumps(rows))


def typed(zone):
    times = TIMES.str.to_datetime(time_zone="UTC")
    times = times.dt.convert_time_zone(zone) if zone else times.dt.replace_time_zone(None)
    return lambda frame, path: frame.with_columns(times).write_parquet(path)


def times_as(format, zone="UTC"):
    times = TIMES.str.to_datetime(time_zone="UTC").dt.convert_time_zone(zone).dt.strftime(format)
    return lambda frame, path: frame.with_columns(times).write_csv(path)


def renamed(rename):
    def spell(header):
        found = re.fullmatch(r"ssot__(\w+)__c", header)
        return rename(found[1]) if found else header

    return lambda frame, path: frame.rename(spell).write_parquet(path)


def lake_object(name):
    name = {"AiAgentSessionEndType": "SessionEndType"}.get(
        name, re.sub("(Type|Role)$", r"\1Id", name)
    )
    return f"{name[0].lower()}{name[1:]}__c"


FORMS = {
    "csv": (pl.DataFrame.write_csv, "csv"),
    "excel csv": (
        lambda frame, path: frame.write_csv(
            path, separator=";", include_bom=True, line_terminator="\r\n", quote_style="always"
        ),
        "CSV",
    ),
    "tsv": (lambda frame, path: frame.write_csv(path, separator="\t", null_value="null"), "tsv"),
    "json": (pl.DataFrame.write_json, "json"),
    "json lines": (pl.DataFrame.write_ndjson, "jsonl"),
    "json without nulls": (without_nulls, "json"),
    "cli reply": (as_reply, "json"),
    "typed times": (typed("Asia/Tokyo"), "parquet"),
    "typed times with no zone": (typed(None), "parquet"),
    "soql times": (times_as("%Y-%m-%dT%H:%M:%S%.3f%z", "Asia/Kolkata"), "csv"),
    "hyper times": (times_as("%Y-%m-%d %H:%M:%S%.f+00"), "csv"),
    "v2 times": (times_as("%Y-%m-%d %H:%M:%S%.3f UTC"), "csv"),
    "no namespace": (renamed("{}__c".format), "parquet"),
    "data space": (renamed("sales__{}__c".format), "parquet"),
    "upper case": (renamed(lambda name: f"ssot__{name}__c".upper()), "parquet"),
    "standard": (
        renamed(lambda name: f"std__{'NameInterfaceField' if name == 'Name' else name}__c"),
        "parquet",
    ),
    "lake object": (renamed(lake_object), "parquet"),
    "help names": (renamed(lambda name: f"{name.removeprefix('Related')}__c"), "parquet"),
    "labels": (renamed(lambda name: re.sub(r"\B([A-Z])", r" \1", name)), "parquet"),
}


@pytest.mark.parametrize("form", FORMS)
def test_form(plain, form):
    assert import_all(*FORMS[form]) == plain


def test_times_with_no_zone_are_never_guessed(plain):
    write = times_as("%Y-%m-%d %H:%M:%S%.3f", "America/Chicago")
    with pytest.raises(BadFile, match=r"row 1, column .* has no time zone.* --timezone"):
        import_all(write, "csv")
    Path("afaudit.duckdb").unlink()
    assert import_all(write, "csv", timezone="America/Chicago") == plain


def test_each_unrecognised_file_is_named(run, tmp_path):
    export = Traces().many(1).export(tmp_path / "export")
    (export / "notes.txt").write_text("Hello")
    (export / "ragged.csv").write_text("a,b\n1,2,3\n")
    (export / "cases.json").write_text('[{"Id": "500000000000001", "Status": "New"}]')
    (export / "empty.csv").write_text("")
    (export / "latin.csv").write_bytes(b"pr\xe9nom\nZo\xeb\n")
    (export / "tsconfig.json").write_text('{"strict": true // always\n}')
    frames()["steps"].drop("ssot__AiAgentInteractionId__c").write_csv(export / "partial.csv")
    ran = run("import", export)
    assert ran.code == 0
    assert re.search(r"AiAgentInteractionStep +1 +1 +1 +0", ran.out)
    for name in (
        "notes.txt",
        "ragged.csv",
        "cases.json",
        "empty.csv",
        "partial.csv",
        "latin.csv",
        "tsconfig.json",
    ):
        assert name in ran.err
    assert "looks like AiAgentInteractionStep but lacks AiAgentInteractionId" in ran.err


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("steps.parquet", lambda content: content[:-20]),
        ("steps.csv", lambda content: content + b"SECRET,2\n"),
        ("steps.csv", lambda content: content + b'1,"SECRET'),
        ("steps.csv", lambda content: content.replace(b"reply", b"r\xe9ply")),
        ("steps.json", lambda content: content[:-20]),
    ],
)
def test_a_damaged_file_is_refused_by_name(run, name, damage):
    path = Path(name)
    getattr(frames()["steps"], f"write_{path.suffix[1:]}")(path)
    path.write_bytes(damage(path.read_bytes()))
    ran = run("import", path)
    assert (ran.code, name in ran.err, "SECRET" in ran.err) == (2, True, False)
    assert not Path("afaudit.duckdb").exists()


def test_moments_name_the_agent_where_participants_are_missing(traces, load):
    session = traces.session().turn()
    traces.add(
        "moments", AiAgentSessionId=session.id, AiAgentApiName="Named", RequestSummaryText="x"
    )
    assert load(traces, without=["participants"]).show(session.id).facts["agent"] == "Named"
