"""An audit's result as JSON, and back again with its types."""

import json
from base64 import b64decode, b64encode
from dataclasses import asdict
from io import BytesIO
from typing import Any

import polars as pl
from pydantic import TypeAdapter

from afaudit.audits.core import Audit, Cause, Finding
from afaudit.audits.core.result import AuditResult, Indicator, PartResult
from afaudit.audits.core.scope import Scope
from afaudit.serialise import jsonable


def as_json(result: AuditResult) -> dict[str, Any]:
    findings = [
        {name: value for name, value in vars(finding).items() if name != "cause"}
        | {"evidence": finding.evidence + for_example(finding.session_ids)}
        for finding in result.findings
    ]
    whole = {
        "verdict": result.verdict,
        "monitored": result.is_monitored,
        "indicators": [indicator.to_dict() for indicator in result.indicators],
        "findings": findings,
        "notes": result.notes,
        "parts": [asdict(part) for part in result.parts],
        "tables": {name: table.to_dicts() for name, table in result.tables.items()},
    }
    return dict(jsonable(whole))


def for_example(session_ids: tuple[str, ...]) -> str:
    return f" For example: {', '.join(session_ids)}" if session_ids else ""


def encode(result: AuditResult) -> dict[str, Any]:
    """The JSON that a notebook's output carries. An empty Arrow file keeps each table's types."""
    types = {
        name: b64encode(table.clear().write_ipc(None).getvalue()).decode()
        for name, table in result.tables.items()
    }
    return as_json(result) | {
        "audit": result.name,
        "scope": result.scope.fingerprint,
        "types": types,
        "causes": jsonable([own.cause and asdict(own.cause) for own in result.findings]),
    }


def decode(values: dict[str, Any], audit: Audit, scope: Scope) -> AuditResult:
    measures, tables, findings = audit.measures_by_name, {}, []
    for name, rows in values["tables"].items():
        empty = pl.read_ipc(b64decode(values["types"][name]))
        tables[name] = (
            pl.read_json(BytesIO(json.dumps(rows).encode()), schema=empty.schema) if rows else empty
        )
    causes = TypeAdapter(list[Cause | None]).validate_python(values["causes"])
    for row, cause in zip(values["findings"], causes, strict=True):
        ids = tuple(row["session_ids"])
        evidence = row["evidence"].removesuffix(for_example(ids))
        findings.append(Finding(**row | {"session_ids": ids, "evidence": evidence}, cause=cause))
    return AuditResult(
        audit,
        scope,
        values["verdict"],
        tuple(Indicator.from_dict(measures[row["name"]], row) for row in values["indicators"]),
        tuple(findings),
        tables,
        tuple(values["notes"]),
        values["monitored"],
        tuple(PartResult(**part) for part in values["parts"]),
    )
