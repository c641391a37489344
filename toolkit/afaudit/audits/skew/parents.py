"""The parents with too many children, and the actions that touch them."""

import polars as pl

from afaudit.audits.core import Cause, Finding, Inquiry, Outputs, about, symptom
from afaudit.audits.core.figures import MOST_UNSEEN
from afaudit.audits.core.result import MOST_CAUSES, examples, worst_few
from afaudit.audits.skew import measures
from afaudit.database import Row
from afaudit.settings.targets import Skew
from afaudit.tables.derived import ANY_FIELD, REFUSED_FIELD
from afaudit.words import count, duration, percent

SOON_DAYS = 90
REMEDIES = {
    "account": "Spread the children over several accounts, and load or update them sorted by "
    "parent.",
    "ownership": (
        "Spread the records over several owners. If one must keep them, give it no role, or a "
        "role of its own at the top."
    ),
    "lookup": (
        "Spread the children over several parents, or use a picklist in place of the lookup. "
        "Leave it empty where the parent is only a catch-all."
    ),
}


def examine(inquiry: Inquiry[Skew]) -> Outputs:
    settings = inquiry.settings
    counts = inquiry.table("relationships")
    lookups = [row for row in counts if row["field"] != REFUSED_FIELD]
    refused = sorted(
        {row["object"] for row in counts if row["field"] == REFUSED_FIELD} - {*settings.ignore}
    )
    is_lookup = ~pl.col("field").is_in([ANY_FIELD, REFUSED_FIELD])
    inquiry.tables["relationships"] = inquiry.tables["relationships"].filter(is_lookup)
    inquiry.table("distribution")
    inquiry.table("over_context_cap")
    actions, skewed = inquiry.table("exposed_actions"), inquiry.table("skewed_parents")
    is_coarse = any(row["counted_above"] > settings.most_children for row in lookups)
    doubt = "counted with a higher threshold than today's" if is_coarse else None
    skewed_parents = measures.SKEWED_PARENTS.faults(len(skewed), len(lookups)).doubted(doubt)
    yield skewed_parents.doubted("an object could not be counted", refused)
    if refused:
        yield (
            f"The org refused to count {', '.join(refused)}. Import an export with the Id and "
            "lookups, or to do without, list it as `ignore` under [skew]."
        )
    yield measures.PARENTS_OVER_CONTEXT_CAP.of(inquiry.total("relationships", "over_context_cap"))
    calls = inquiry.row("calls")
    if calls["actions"]:
        on_skew = inquiry.total("exposed_actions", "calls_on_skew")
        yield measures.CALLS_ON_SKEW.of(on_skew, on_skew, calls["actions"])
        oversized = inquiry.total("exposed_actions", "oversized_results")
        is_blind = calls["seen"] < (1 - MOST_UNSEEN) * calls["actions"]
        found = measures.OVERSIZED_RESULTS.faults(oversized, calls["actions"])
        yield found.doubted("many actions' results were not recorded", is_blind)
    else:
        yield "The window has no action steps, so nothing shows whether agents touch these parents."
    if days := sorted({row["counted_on"] for row in lookups}):
        dates = days[0] if len(days) == 1 else f"{days[0]} to {days[-1]}"
        yield f"Counted on {dates}, by what the user can see."
    if small := sum(row["field"] == ANY_FIELD for row in lookups):
        yield f"Too small to be skewed, and not counted: {count(small, 'object')}."
    if (inquiry.tables["relationships"]["counted_above"] > settings.context_cap).any():
        yield "Some counts kept only parents well over the context cap, so that figure is too low."
    yield from map(_skewed, skewed[:MOST_CAUSES])
    yield from map(_exposed, worst_few(actions, "calls_on_skew"))
    for row in worst_few(actions, "oversized_results"):
        yield Finding(
            "medium",
            f"{row['agent']}'s {row['action']} returns more than {settings.context_cap:,} records",
            f"It did so in {count(row['oversized_results'], 'call')}, with up to "
            f"{row['most_records']:,}. They crowd the model's context and slow the reply.",
            "Filter and limit the action's query, or have it return a count and the newest few.",
            row["agent"],
            examples(row),
            cause=Cause(
                f"oversized {row['action']}",
                about(measures.OVERSIZED_RESULTS),
                action=row["action"],
                events=row["oversized_results"],
                symptom_of=(f"skewed calls {row['action']}",)
                if row["calls_on_skew"] >= row["oversized_results"]
                else (),
            ),
        )
    for row in inquiry.table("growing_parents")[:MOST_CAUSES]:
        if row["days_left"] <= SOON_DAYS:
            yield Finding(
                "medium",
                f"{row['parent_id']} will be skewed by about {row['skewed_on']}",
                f"It has {row['children']:,} {row['object']} records by {row['field']}, and gains "
                f"{row['children_a_day']:,.0f} a day.",
                "Send new records to other parents now, while nothing has to be moved.",
                cause=Cause(f"skew {row['parent_id']}", events=row["children"]),
            )


def _skewed(row: Row) -> Finding:
    calls = row["agent_calls"]
    return Finding(
        "high" if calls else "medium",
        f"{row['parent_id']} has {row['children']:,} {row['object']} records: {row['kind']} skew",
        f"Agents touched it in {count(calls, 'call')}. A filter on {row['field']} for it is "
        f"{'' if row['is_selective'] else 'not '}selective, by the {row['selectivity_from']}.",
        REMEDIES[row["kind"]],
        session_ids=examples(row),
        cause=Cause(
            f"skew {row['parent_id']}",
            about(measures.SKEWED_PARENTS),
            action=next(iter(row["actions"]), None),
            events=row["children"],
            explains=tuple(f"skewed calls {action}" for action in row["actions"]),
        ),
    )


def _exposed(row: Row) -> Finding:
    def there(seconds: float | None, failure_rate: float | None) -> str:
        took = "" if seconds is None else f"take {duration(seconds)} at the median and "
        return (
            "are not seen"
            if failure_rate is None
            else f"{took}fail {percent(failure_rate)} of the time"
        )

    return Finding(
        "medium",
        f"{row['agent']}'s {row['action']} touched a skewed parent in "
        f"{count(row['calls_on_skew'], 'call')}",
        f"Those calls {there(row['median_on_skew_seconds'], row['on_skew_failure_rate'])}. Its "
        f"others {there(row['median_elsewhere_seconds'], row['elsewhere_failure_rate'])}.",
        "Give its query a second indexed filter and a limit, and move updates of many children "
        "to Queueable Apex.",
        row["agent"],
        examples(row),
        cause=symptom(f"skewed calls {row['action']}"),
    )
