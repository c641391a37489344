"""`afaudit import`: export files into the store, all of them or none."""

import io
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Annotated, TypedDict
from zoneinfo import available_timezones

from pydantic import Field

from afaudit.errors import BadFile, BadSetting, suggest
from afaudit.progress import step
from afaudit.scratch import scratch
from afaudit.settings import Settings
from afaudit.settings.fields import Moment, Section, validate
from afaudit.sources.batch import Batch
from afaudit.sources.files import read_exports
from afaudit.sources.options import DateOrder, DecimalMark, Options
from afaudit.sources.remarks import Remarks, Skipped
from afaudit.store.access import writing
from afaudit.store.coverage import record_import
from afaudit.store.cuts import record_cuts
from afaudit.store.load import Loaded, load


class ImportValues(TypedDict, total=False):
    # For times that name no zone.
    timezone: str | None
    # For 02/11/2026.
    date_order: DateOrder | None
    # For 1.234 and 1,234.
    decimal: DecimalMark | None
    # For text that is not Unicode.
    encoding: str | None
    # For files that carry no date.
    as_of: str | date | None
    # For an export of a data space that several orgs share.
    org_id: str | None


class _Options(Section):
    timezone: str | None = None
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None
    encoding: str | None = None
    as_of: Moment = None
    org_id: Annotated[str, Field(pattern=r"^00D\w{12}(\w{3})?$")] | None = None


@dataclass(frozen=True)
class Imported:
    tables: list[Loaded]
    skipped: list[Skipped]
    warnings: list[str]
    notes: list[str]


def import_files(
    store: Path,
    settings: Settings,
    paths: Iterable[Path],
    values: Mapping[str, object],
    *,
    replace: bool,
    keep: bool,
) -> Imported:
    if replace and keep:
        raise BadSetting("Give --replace or --keep, not both. Nothing was loaded.")
    with scratch() as temporary:
        batches, remarks = read_files(settings, paths, values, temporary)
        with step("Loading the rows"), writing(store, settings) as database:
            tables = load(
                database, batches, on_conflict="replace" if replace else "keep" if keep else "stop"
            )
            record_import(database, {batch.table for batch in batches})
            record_cuts(database, batches, remarks)
            if (
                any(batch.table.name == "messages" for batch in batches)
                and database.row("from trace_summary")["has_rounded_times"]
            ):
                remarks.warnings.append(
                    "The times of some messages lack seconds, so their waits are unknown and rule "
                    "out a pass. Export them with seconds, and import them with --replace."
                )
    gaps = [
        gap for batch in batches for gap in batch.table.blind_spots(batch.headers, batch.origin)
    ]
    return Imported(tables, remarks.skipped, remarks.warnings + gaps, remarks.notes)


def read_files(
    settings: Settings, paths: Iterable[Path], values: Mapping[str, object], temporary: Path
) -> tuple[list[Batch], Remarks]:
    options = _options(settings, values)
    with step("Reading the files"):
        batches, remarks = read_exports(paths, settings.tables().values(), temporary, options)
    if not batches:
        reasons = "".join(f"\n  {skip.file}: {skip.reason}" for skip in remarks.skipped)
        raise BadFile(
            "Nothing was loaded, because no file has rows that afaudit reads. Export tables "
            f"with their API names as headers.{reasons}"
        )
    return batches, remarks


def _options(settings: Settings, values: Mapping[str, object]) -> Options:
    given = validate(_Options, dict(values), origin="Options")
    timezone, encoding = given.timezone, given.encoding or None
    if timezone and timezone not in (zones := available_timezones()):
        remedy = suggest(timezone, zones) if "/" in timezone else "Write it as Europe/Paris."
        raise BadSetting(f"{timezone!r} is not a time zone. {remedy}")
    try:
        io.TextIOWrapper(io.BytesIO(), encoding or "utf-8")
    except LookupError:
        raise BadSetting(f"{encoding!r} is not an encoding, as cp1252 and utf-16 are.") from None
    as_of = settings.in_utc(given.as_of)
    return Options(
        timezone,
        given.date_order,
        given.decimal,
        encoding,
        as_of,
        given.org_id and given.org_id[:15],
    )
