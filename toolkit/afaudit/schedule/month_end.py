"""Closing a month: what was reported is kept, so that later reports can say what has changed."""

import shutil
from hashlib import sha256
from pathlib import Path

from afaudit.audits.scope import Scope
from afaudit.database import query
from afaudit.errors import ReportFailed
from afaudit.present.plain import to_json
from afaudit.present.report import Report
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
        if any(
            row["month"] == options.month for row in database.rows(query("history/final_months"))
        ):
            raise ReportFailed(
                f"{options.month} is closed already. Without --final, its report lists what has "
                "changed since."
            )


def close(path: Path, report: Report) -> None:
    if report.errors:
        raise ReportFailed(f"{report.errors[0]} The month was not closed.")
    scope, results = report.overview.scope, report.overview.results.values()
    if all(result["verdict"] == "no_data" for result in results if result["monitored"]):
        raise ReportFailed(f"{scope.options.month} has no data, so it was not closed.")
    # The next report replaces index.html.
    shutil.copy(report.path, report.path.with_name(f"{scope.options.month}-final.html"))
    with writing(path, scope.settings) as database:
        database.run(
            query("history/close_month"),
            month=scope.options.month,
            indicators=to_json([one for result in results for one in result["indicators"]]),
            sha256=sha256(report.path.read_bytes()).hexdigest(),
        )
