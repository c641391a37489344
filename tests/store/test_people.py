"""Which words name a person, and that exactly those leave the store."""

import json
from random import Random
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import afaudit
from afaudit import people
from afaudit.errors import BadSetting
from tests.conftest import CASES
from tests.store.conftest import is_in_bytes
from tests.traces import HOUR, Traces, stamp, step

ANN, US, UK, ID = "ann@example.com", "+1 415 555 0132", "+44 20 7946 0958", "003Kb00000AnnLeIAJ"


def judged(identifier, text):
    person, found = people.person(identifier), {form for form, _ in people.mentions(text)}
    return (
        "erased" if person.certain(found) & found else "listed" if person.forms & found else "left"
    )


def full_width(text):
    return text.translate({code: code + 0xFEE0 for code in range(0x21, 0x7F)})


EXAMPLES = {
    (ANN, "erased"): [
        *(
            "ANN@Example.COM.",
            "ann [at] example [dot] com",
            "ann&#64;example.com",
            "①ann@example.com",
        ),
        *("ann@\u200bexample.com", "ann@example.com.Thanks", "ann@example.com-thanks"),
        *(
            "ל-ann@example.com",
            "وann@example.com",
            "me—ann@example.com—ok",
            "bob@a.org,ann@example.com",
        ),
        *("_write to ann@example.com_", "_ann@example.com is mine_", "?to=ann%40example.com&x=1"),
    ],
    (ANN, "listed"): [
        *("mary-ann@example.com", "ann@example.com.au", "ann+shop@example.com", "_ann@example.com"),
        *("ann at example dot com", "ann@example.comThanks", "mary\\_ann@example.com"),
    ],
    (ANN, "left"): [
        "joann@example.com",
        "éann@example.com",
        "ann@example.community",
        "ann@example.co",
    ],
    ("tom@example.com", "erased"): ["**tom**@example.com", "tom%2Bx@a.org,tom@example.com"],
    ("tom@example.com", "listed"): [
        "sales&tom@example.com",
        "j***tom@example.com",
        "tom@example。com",
    ],
    ("+1 212 555 0100 x12", "erased"): ["(212) 555-0100 ext. 12"],
    ("+1 212 555 0100 x12", "listed"): ["(212) 555-0100 x34", "212-555-0100"],
    ("+1 617 555 0132", "listed"): [
        "011 52 (617) 555-0132",
        "Order #6175550132",
        "9400 1000 617 555 0132",
    ],
    ("+52 55 1234 5678", "listed"): ["whatsapp:+5215512345678"],
    ("+55 11 91234 5678", "listed"): ["91234-5678"],
    ("bea@example.com", "erased"): ["100%bea@example.com"],
    ("o'neil@example.com", "erased"): ["O\u2019Neil@example.com", "o&#39;neil@example.com"],
    ("jörg@müller.example", "erased"): ["JO\u0308RG@müller.example", "jörg@xn--mller-kva.example"],
    ("иван@пример.рф", "left"): ["диван@пример.рф"],
    ("用户@例子.公司", "erased"): ["邮箱:用户@例子.公司。"],
    ("用户@例子.公司", "listed"): ["邮箱是用户@例子.公司谢谢"],
    (US, "erased"): [
        *("4155550132", "1-415-555-0132 x12", "415.555.0132x12", "٤١٥٥٥٥٠١٣٢", "TEL415-555-0132"),
        *("phone #4155550132", "415・555・0132", "Body=me+on+%28415%29+555-0132"),
        *("(415) 555-0132 2 times", "+1 415 555 0132 2 times"),
        *(
            "212-555-0100/415-555-0132",
            "2026-11-02 415-555-0132",
            "001 415 555 0132",
            "2. 4155550132",
        ),
    ],
    (US, "listed"): [
        "555-0132",
        "ORD-4155550132",
        "0.4155550132",
        "44 415 555 0132",
        "4155 5501 32 77",
    ],
    (US, "left"): [
        "(215) 555-0132",
        "+44 415 555 0132",
        "94155550132",
        "41555501320",
        "415-555-0133",
    ],
    ("(415) 555-0132", "erased"): [US, "+14155550132"],
    ("(415) 555-0132", "listed"): ["+52 415 555 0132"],
    (UK, "erased"): ["020 7946 0958", "+44 (0)20 7946 0958", "0044 20 7946 0958", "02079460958"],
    (UK, "listed"): ["(207) 946-0958"],
    (UK, "left"): ["+1 207 946 0958", "0120 7946 0958"],
    ("020 7946 0958", "erased"): [UK],
    ("020 7946 0958", "listed"): ["+1 207 946 0958", f"{UK} or +91 20 7946 0958"],
    ("+81 90 1234 5678", "erased"): [
        "電話は" + full_width("090-1234-5678").replace("\uff0d", "ー")
    ],
    ("+65 6123 4567", "erased"): ["6123 4567"],
    ("+65 6123 4567", "listed"): ["try 61234567"],
    (ID, "erased"): [ID[:15], ID.lower(), ID.upper(), f"/lightning/r/Contact/{ID}/view"],
    (ID, "listed"): [ID[:15].lower()],
    (ID, "left"): ["003Kb00000ANnLe", "003Kb00000ANnLeIAL", f"x{ID}", f"{ID}9"],
    (ID.lower(), "erased"): [ID[:15]],
}


@pytest.mark.parametrize(("identifier", "fate"), EXAMPLES)
def test_an_identifier_is_matched_whole_and_in_any_spelling(identifier, fate):
    texts = EXAMPLES[identifier, fate]
    assert {text: judged(identifier, text) for text in texts} == dict.fromkeys(texts, fate)


@pytest.mark.parametrize("identifier", ["Ann Lee", "555-0132", "+1 415 555", "@example.com", ""])
def test_part_of_an_identifier_is_refused(identifier):
    with pytest.raises(BadSetting, match="A person is"):
        people.person(identifier)


SURROUNDINGS = (
    *(
        "{}",
        "I am {}.",
        "我的是{}谢谢",
        "メールは{}です",
        "{}입니다",
        "อีเมล{}ครับ",
        "पता {} है",
        "«{}»",
    ),
    *("**{}**", "_{}_", "__{}__", "`{}`", "'{}'", "<{}>", "({}),", "a\n{}\nb", "id={};", "…{}…"),
)
SPELLINGS = (str, str, json.dumps, quote, full_width, lambda text: json.dumps(json.dumps(text)))


def someone(random):
    """An identifier, its spellings, and other people's that are nearly the same."""
    letters = "".join(random.choices("abcdefghijkmnp", k=10))
    match random.randrange(4):
        case 0:
            name = letters[:4] + random.choice(["", ".", "_", "-"]) + letters[4:]
            address = f"{name}@example.com"
            others = [f"{before}{address}" for before in ("jo", "mary-", "m.", "x_", "7")]
            return address, [address, address.upper()], [*others, f"{address}.au", address[:-1]]
        case 1:
            area, line = random.choice(["415", "212", "617"]), f"{random.randrange(10_000):04}"
            forms = ("({}) 555-{}", "{}555{}", "+1 {} 555 {}", "1-{}-555-{}", "{}.555.{}")
            own = [form.format(area, line) for form in forms]
            others = [form.format(f"7{area[1:]}", line) for form in forms]
            return random.choice(own), own, [*others, f"+44 {area} 555 {line}", f"9{own[1]}"]
        case 2:
            line = f"{random.randrange(1000):03}"
            own = [
                form.format(line) for form in ("+44 20 7946 0{}", "020 7946 0{}", "+4420 79460{}")
            ]
            return own[0], own, [f"+1 207 946 0{line}", f"+91 20 7946 0{line}", f"0121 946 0{line}"]
    id = f"003Kb{letters}"
    return id, [id, f"{id}IAA", f"{id}IAA".upper()], [id[:-1] + id[-1].upper(), f"{id[:-1]}z"]


def written(random, identifier):
    return random.choice(SPELLINGS)(random.choice(SURROUNDINGS).format(identifier))


@settings(max_examples=500)
@given(seed=st.integers())
def test_surroundings_neither_hide_a_person_nor_make_one(seed):
    random = Random(seed)
    identifier, own, others = someone(random)
    for text in (written(random, one) for one in own):
        assert judged(identifier, text) == "erased", text
    for text in (written(random, one) for one in others):
        assert judged(identifier, text) != "erased", text


@pytest.mark.parametrize("seed", range(3))
def test_every_mention_leaves_the_bytes_and_no_near_miss_does(seed, load, tmp_path, uncompressed):
    random, traces, late = Random(seed), Traces(), Traces()
    late.numbers = iter(range(10**6, 10**7))
    persons, is_kept = [someone(random) for _ in range(12)], {}
    for _, own, others in persons:
        for identifier in (*own, *others):
            beside = written(random, random.choice(others)) if random.random() < 0.3 else ""
            text = f"<mark{len(is_kept)}> {beside}, {written(random, identifier)}"
            is_kept[text] = identifier in others
            session = random.choice([traces, late]).session(len(is_kept) * 60)
            if random.random() < 0.5:
                session.turn(text=text)
            else:
                session.turn(step(input=text))
    store = load(traces)
    store.purge(people=[identifier for identifier, _, _ in persons])
    store.import_files(late.export(tmp_path / "late"))
    assert {text: is_in_bytes(store, text) for text in is_kept} == is_kept


def test_the_people_are_erased_and_their_neighbours_are_listed(run, uncompressed):
    store = afaudit.open("store.duckdb")
    store.import_files(CASES / "purge-person")
    wanted = ("--person", ANN, "--person", "(415) 555-0132", "--person", "003Kb00000AnnLeIAA")
    speaking = "select distinct session_id from messages where content is not null order by 1"
    asked = run("purge", "--dry-run", *wanted, "--store", store.path).out
    assert ("mary-ann@example.com  s4" in asked, "s6" in asked) == (True, False)
    assert run("purge", "--yes", *wanted, "--store", store.path).code == 0
    store.import_files(CASES / "purge-person")
    assert store.sql(speaking).to_series().to_list() == ["s4", "s5", "s6"]
    assert not any(is_in_bytes(store, text) for text in ("003Kb00000AnnLe", "Ann Lee"))
    run("purge", "--yes", "--include-uncertain", *wanted, "--store", store.path)
    assert store.sql(speaking).to_series().to_list() == ["s6"]


def test_an_id_in_any_column_is_masked_and_the_figures_stay(traces, load, uncompressed):
    session = traces.session(work_item="0MwKb000000AbCdKAK").turn(text="secret")
    session.escalate().end().work("Closed")
    traces.session(HOUR).turn(text="kept")
    event = {"EventUuid__c": "e", "EventType__c": "Paid__e", "Role__c": "Published"}
    traces.record("events", "a01", **event, CorrelationId__c=ID, OccurredAt__c=5)
    store = load(traces.settle())
    receipt = store.purge(people=[ID[:15], session.work_item])
    assert (receipt.sessions, receipt.rows["Agent_Event_Log__c"]) == (1, 1)
    texts = (ID[:15], session.work_item[:15], "secret", "kept")
    assert [is_in_bytes(store, text) for text in texts] == [False, False, False, True]
    traces.tables["work"][0]["AcceptDateTime"] = stamp(40)
    for name, frame in traces.frames().items():
        frame.select(reversed(frame.columns)).write_csv(f"{name}.csv")
    store.import_files(*(f"{name}.csv" for name in ("sessions", "work", "events")))
    assert [is_in_bytes(store, text) for text in texts] == [False, False, False, True]
    assert store.show(session.id).outcome == "handoff"


def test_a_conversation_that_arrives_after_its_purged_step_loses_its_text(traces, load, tmp_path):
    traces.session().turn(step(input=ANN), text="I live at 5 Oak Street")
    store = load(traces, without=set(traces.tables) - {"steps"})
    store.purge(people=[ANN])
    store.import_files(traces.export(tmp_path / "rest", without=["steps"]))
    assert store.sql("from messages where content is not null").is_empty()
