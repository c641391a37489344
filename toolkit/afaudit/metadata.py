"""A Salesforce DX project for the customer's logs, derived from their declarations."""

import json
import re
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from afaudit.settings import Sync
from afaudit.tables import LOGS, Table
from afaudit.tables.declaration import Column

PERMISSION_SET = "Afaudit_Read_Only"
# Salesforce refuses ViewSetup without ViewRoles.
USER_PERMISSIONS = ("ApiEnabled", "ViewEventLogFiles", "ViewRoles", "ViewSetup")

_SOURCE = Path("force-app/main/default")
# No field is required or a picklist: a log row that is refused would fail the work that it logs.
_TEXT = {"type": "Text", "length": 255}
_FIELD_TYPES: dict[str, dict[str, Any]] = {
    "name": _TEXT,
    "code": _TEXT,
    "text": _TEXT,
    "time": {"type": "DateTime"},
    "flag": {"type": "Checkbox", "defaultValue": False},
    "number": {"type": "Number", "precision": 9, "scale": 0},
}


def project() -> dict[Path, str]:
    """The text of each file, by its path in the project."""
    manifest = {
        "packageDirectories": [{"path": _SOURCE.parts[0], "default": True}],
        "name": "afaudit-logs",
        "namespace": "",
        "sourceApiVersion": Sync().api_version,
    }
    files = {Path("sfdx-project.json"): json.dumps(manifest, indent=2) + "\n"}
    for log in LOGS.values():
        folder = _SOURCE / "objects" / log.salesforce_name
        files[folder / f"{log.salesforce_name}.object-meta.xml"] = _object(log)
        for column in _custom(log):
            files[folder / "fields" / f"{column.spellings}.field-meta.xml"] = _field(column)
    files[_SOURCE / "permissionsets" / f"{PERMISSION_SET}.permissionset-meta.xml"] = _permissions()
    return files


def _custom(log: Table) -> list[Column]:
    return [column for column in log.columns if column.spellings.endswith("__c")]


def _label(api_name: str) -> str:
    return re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", api_name.removesuffix("__c"))


def _object(log: Table) -> str:
    label = _label(log.salesforce_name)
    return _xml(
        "CustomObject",
        deploymentStatus="Deployed",
        description="Written by your Apex, and read by afaudit.",
        label=label,
        nameField={"displayFormat": "{0000000000}", "label": "Number", "type": "AutoNumber"},
        pluralLabel=f"{label}s",
        sharingModel="Private",
    )


def _field(column: Column) -> str:
    name = column.spellings
    return _xml("CustomField", fullName=name, label=_label(name), **_FIELD_TYPES[column.kind])


def _permissions() -> str:
    denied = dict.fromkeys(("allowCreate", "allowDelete", "allowEdit", "modifyAllRecords"), False)
    logs = LOGS.values()
    return _xml(
        "PermissionSet",
        description="What afaudit reads: its three logs, jobs, limits and event log files.",
        fieldPermissions=[
            {
                "field": f"{log.salesforce_name}.{column.spellings}",
                "readable": True,
                "editable": False,
            }
            for log in logs
            for column in _custom(log)
        ],
        hasActivationRequired=False,
        label=_label(PERMISSION_SET),
        objectPermissions=[
            {"object": log.salesforce_name, "allowRead": True, "viewAllRecords": True, **denied}
            for log in logs
        ],
        userPermissions=[{"enabled": True, "name": name} for name in USER_PERMISSIONS],
    )


def _xml(kind: str, **content: Any) -> str:
    root = Element(kind, xmlns="http://soap.sforce.com/2006/04/metadata")
    _fill(root, content)
    indent(root, "    ")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'


def _fill(element: Element, content: Any) -> None:
    if not isinstance(content, dict):
        element.text = content if isinstance(content, str) else json.dumps(content)
        return
    # The Metadata API's order: the name, then the alphabet.
    for tag in sorted(content, key=lambda tag: (tag != "fullName", tag)):
        for value in content[tag] if isinstance(content[tag], list) else [content[tag]]:
            _fill(SubElement(element, tag), value)
