"""Closing a month: what was reported is kept, so that later reports can say what has changed."""

import shutil
from hashlib import sha256
from itertools import count
from pathlib import Path

from afaudit.audits.core import TRACES, Finding
from afaudit.audits.core.coverage import coverage_of, explain
from afaudit.audits.core.scope import Scope
from afaudit.database import query
from afaudit.errors import BadSetting, NotFound, ReportFailed
from afaudit.report.writing import Report
from afaudit.serialise import to_json
from afaudit.settings import Settings
from afaudit.stats.spans import total_hours, without
from afaudit.store.access import reading, writing


def check_closable(path: Path, scope: Scope, *, has_all_audits: bool) -> None:
    options = scope.options
    if not options.month or options.agent or options.include_test or not has_all_audits:
        raise ReportFailed(
            "--final closes a whole month. Give --month, and name no audit, --agent or "
            "--include-test."
        )
    if scope.until > scope.now:
        raise ReportFailed(f"{options.month} is not over. Leave out --final until it is.")
    with reading(path, scope.settings) as database:
        if database.rows("from final_months where month = $month", month=options.month):
            raise ReportFailed(
                f"{options.month} is closed already. Without --final, its report lists what has "
                "changed since. If closing it was a mistake, use `afaudit reopen`."
            )
        gaps = coverage_of(database, scope).gaps(TRACES)
    # A holiday that the whole org declared is a hole that can never be filled.
    declared = [
        scope.settings.span("declared", window.since, window.until)
        for window in scope.settings.declared
        if not window.agent
    ]
    gaps = [
        gap
        for gap in gaps
        if gap.reason and not (gap.span and total_hours(without(gap.span, declared)) < 23)
    ]
    if gaps:
        details = (
            f"{said.evidence} {said.remedy}" if isinstance(said, Finding) else said
            for said in explain(gaps, scope)
        )
        raise ReportFailed(
            f"The traces do not cover {options.month}, so it was not closed: "
            f"{gaps[0].reason}. {next(details, 'Load them whole.')}"
        )


def close(path: Path, report: Report) -> None:
    assert report.path
    if report.errors:
        raise ReportFailed(f"{report.errors[0]} The month was not closed.")
    scope, results = report.overview.scope, report.overview.results
    if not results["reliability"].rows("daily"):
        raise ReportFailed(f"{scope.options.month} has no conversations, so it was not closed.")
    # The next report replaces index.html. The copy of a reopened month is kept too.
    names = (
        f"{scope.options.month}-final{f'-{number}' if number > 1 else ''}.html"
        for number in count(1)
    )
    shutil.copy(
        report.path,
        next(file for name in names if not (file := report.path.with_name(name)).exists()),
    )
    with writing(path, scope.settings) as database:
        database.run(
            "insert into final_months values ($month, now(), $indicators, $sha256)",
            month=scope.options.month,
            indicators=to_json(
                [
                    indicator.to_dict()
                    for result in results.values()
                    for indicator in result.indicators
                ]
            ),
            sha256=sha256(report.path.read_bytes()).hexdigest(),
        )


def reopen(path: Path, settings: Settings, month: str, reason: str) -> None:
    if not reason.strip():
        raise BadSetting("Say why the month is reopened, for the record.")
    with writing(path, settings, create=False) as database, database.transaction():
        if not database.rows(query("history/reopen_month"), month=month, reason=reason):
            raise NotFound(f"{month} is not a closed month. Write it as 2026-11.")
