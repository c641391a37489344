"""Words for what a result is about."""

import shlex
from datetime import timedelta

from afaudit.audits.core.scope import Scope
from afaudit.tables import TABLES
from afaudit.words import between, count, when


def window(scope: Scope) -> str:
    return f"{when(scope.since, scope.zone)} to {when(scope.until, scope.zone)}"


def org(scope: Scope) -> str:
    kind = {True: "sandbox", False: "production", None: ""}[scope.is_sandbox]
    name = " ".join(filter(None, (scope.org_name, scope.org_id))) or "not named in the data"
    only = f", only {scope.options.agent}" if scope.options.agent else ""
    return f"Org {name}{kind and f' ({kind})'}{only}"


def warnings(scope: Scope) -> list[str]:
    """What a reader must know before any figure."""
    found = []
    if scope.is_simulated:
        found.append("This data is simulated. It describes no real org.")
    newest_at = scope.newest_at or scope.newest_row_at
    if newest_at and (scope.synced_at or not scope.is_simulated):
        age, row = (
            between(newest_at, max(scope.now, newest_at)),
            "trace" if scope.newest_at else "row",
        )
        newest = f"newest {row} is {age} old ({when(newest_at, scope.zone)})"
        found.append(
            f"Synced from the org at {when(scope.synced_at, scope.zone)}. The {newest}."
            if scope.synced_at
            else f"From imported files, whose {newest}."
        )
    if scope.since - scope.asked_since > timedelta(days=1):
        length = between(scope.since, scope.until)
        found.append(f"The window begins where the data does, so it is {length} long.")
    for name, extent in scope.loaded.items():
        if extent.impossible:
            rows = f"{count(extent.impossible, 'row')} of {TABLES[name].salesforce_name}"
            found.append(f"Set aside, as its time is in the future or before Agentforce: {rows}.")
    if scope.is_sandbox:
        found.append("This org is a sandbox.")
    if scope.options.include_text:
        found.append("Includes raw text, which may hold personal data. Share with care.")
    if scope.options.include_test:
        found.append("Includes Builder, preview and test traffic.")
    return found


def window_options(scope: Scope) -> str:
    """What a command needs in order to see the same window, agent and traffic."""
    options, given = scope.options, []
    if options.month:
        given += ["--month", options.month]
    else:
        given += ["--since", scope.since.isoformat()] * bool(options.since)
        given += ["--until", scope.until.isoformat()] * bool(options.until)
    given += ["--agent", options.agent] if options.agent else []
    given += ["--include-test"] * options.include_test
    return f" {shlex.join(given)}" if given else ""
