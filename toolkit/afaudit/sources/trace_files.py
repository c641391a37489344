"""Gathers OTel exports, previews and test results, as a conversation can be in several files."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from afaudit.errors import BadFile
from afaudit.sources import agent_tests, otel
from afaudit.sources.conversations import Conversation, trace_rows
from afaudit.sources.formats import Documents
from afaudit.sources.formats.replies import document_kind
from afaudit.sources.preview import Previews
from afaudit.sources.remarks import Remarks
from afaudit.tables import Table, derived, traces


class TraceFiles:
    def __init__(self, remarks: Remarks) -> None:
        self.remarks = remarks
        self.exported: list[Conversation] = []
        self.previews = Previews()
        self.tests: list[agent_tests.TestCase] = []
        self.paths: list[Path] = []

    @property
    def origin(self) -> str:
        others = len(self.paths) - 1
        return f"{self.paths[0]} and {others} more" if others else str(self.paths[0])

    def add(self, documents: Documents, path: Path, saved_at: datetime) -> None:
        by_kind = defaultdict(list)
        for document in documents.values:
            # Builder's network calls wrap a trace, and much else besides.
            if isinstance(wrapped := document.get("returnValue"), dict):
                document = wrapped
            kind = None if "returnValue" in document else document_kind(document)
            if kind and (kind != "run-eval" or agent_tests.is_run_eval(document)):
                by_kind[kind].append(document)
        if not by_kind:
            self.remarks.skip(path, "it is no trace or test result")
            return
        self.paths.append(path)
        if strays := len(documents.values) - sum(map(len, by_kind.values())):
            self.remarks.warnings.append(f"{path}: entries left out as no trace or test: {strays}.")
        with _malformed_as_bad_file(path):
            for document in by_kind["otel"]:
                self._add_export(document, path)
            for document in by_kind["preview"]:
                self.previews.add(document, path, saved_at)
            for document in by_kind["preview name"]:
                self.previews.add_name(document, path)
            run = documents.reply.get("result", documents.reply)
            finished = agent_tests.from_testing_center(by_kind["testing center"], run)
            self.tests += agent_tests.from_run_eval(by_kind["run-eval"], saved_at) + finished
            self.tests += agent_tests.from_studio(by_kind["studio"], run, saved_at)
        if unfinished := len(by_kind["testing center"]) - len(finished):
            self.remarks.warnings.append(
                f"{path}: tests left out as unfinished: {unfinished}. Fetch the results again."
            )

    def tables(self) -> Iterator[tuple[Table, list[dict[str, Any]]]]:
        for table, rows in trace_rows(self.exported).items():
            # What the export does not say of a session is unknown, which is not the same as none.
            if table is traces.SESSIONS:
                unknown = [name for name in rows[0] if all(row[name] is None for row in rows)]
                rows = [{name: row[name] for name in row if name not in unknown} for row in rows]
            yield table, rows
        previews = [*self.previews.conversations(), *(case.conversation for case in self.tests)]
        if previews:
            self.remarks.notes.append(
                "Previews and tests are test traffic, which audits leave out unless you add "
                "--include-test."
            )
        if self.previews.has_mocks:
            self.remarks.warnings.append("A preview ran in Mock mode, which invents outputs.")
        yield from trace_rows(previews).items()
        if self.tests:
            yield derived.TEST_RESULTS, [case.row() for case in self.tests]

    def _add_export(self, document: dict[str, Any], path: Path) -> None:
        found = list(otel.conversations(document))
        self.exported += [session for session, _ in found if session.turns]
        if not any(session.turns for session, _ in found):
            self.remarks.skip(path, "it has no turns yet; export the session again later")
        elif unused := sum(unused for _, unused in found):
            self.remarks.notes.append(f"{path}: spans left out as no turn or step: {unused}.")


@contextmanager
def _malformed_as_bad_file(origin: Path) -> Iterator[None]:
    """Report errors from walking a malformed trace as BadFile."""
    try:
        yield
    except KeyError as error:
        raise BadFile(f"{origin} is a trace, but lacks {error}. Export it again.") from None
    except (AttributeError, OverflowError, TypeError, ValueError) as error:
        raise BadFile(f"{origin} is not a trace that afaudit can read: {error}.") from None
