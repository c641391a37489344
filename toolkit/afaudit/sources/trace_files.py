"""Gathers OTel exports and previews, since one conversation can be in several files."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from afaudit.errors import BadFile
from afaudit.sources import otel
from afaudit.sources.conversations import Conversation, trace_rows
from afaudit.sources.preview import Previews
from afaudit.sources.remarks import Remarks
from afaudit.tables import Table, traces


class TraceFiles:
    def __init__(self, remarks: Remarks) -> None:
        self.remarks = remarks
        self.exported: list[Conversation] = []
        self.previews = Previews()
        self.paths: list[Path] = []

    @property
    def origin(self) -> str:
        others = len(self.paths) - 1
        return f"{self.paths[0]} and {others} more" if others else str(self.paths[0])

    def add(self, documents: list[dict[str, Any]], path: Path, saved_at: datetime) -> None:
        self.paths.append(path)
        for row, document in enumerate(documents, 1):
            with _shaped(f"{path}, row {row}" if len(documents) > 1 else str(path)):
                if "resourceSpans" in document:
                    self._add_export(document, path)
                else:
                    self.previews.add(document.get("returnValue") or document, path, saved_at)

    def tables(self) -> Iterator[tuple[Table, list[dict[str, Any]]]]:
        for table, rows in trace_rows(self.exported).items():
            # What the export does not say of a session is unknown, which is not the same as none.
            unknown = [name for name in rows[0] if all(row[name] is None for row in rows)]
            for name in unknown if table is traces.SESSIONS else ():
                for row in rows:
                    del row[name]
            yield table, rows
        if previews := list(self.previews.conversations()):
            self.remarks.notes.append(
                "Previews are test traffic, which audits leave out unless you add --include-test."
            )
        if self.previews.has_mocks:
            self.remarks.warnings.append("A preview ran in Mock mode, which invents outputs.")
        yield from trace_rows(previews).items()

    def _add_export(self, document: dict[str, Any], path: Path) -> None:
        found = list(otel.conversations(document))
        self.exported += [one for one, _ in found if one.turns]
        if not any(one.turns for one, _ in found):
            self.remarks.skip(path, "it has no turns yet; export the session again later")
        elif unused := sum(unused for _, unused in found):
            self.remarks.notes.append(f"{path}: spans left out as no turn or step: {unused}.")


@contextmanager
def _shaped(origin: str) -> Iterator[None]:
    """A trace has no schema to check, so a wrong shape shows as it is walked."""
    try:
        yield
    except KeyError as error:
        raise BadFile(f"{origin} is a trace, but lacks {error}. Export it again.") from None
    except (AttributeError, OverflowError, TypeError, ValueError) as error:
        raise BadFile(f"{origin} is not a trace that afaudit can read: {error}.") from None
