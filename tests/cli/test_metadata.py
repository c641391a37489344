"""`afaudit init --salesforce`. Nothing here is deployed, so these check the files' shape."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

import afaudit
from afaudit.tables import LOGS
from tests.conftest import ROOT

SOURCE = Path("salesforce/force-app/main/default")
NAMESPACE = "{http://soap.sforce.com/2006/04/metadata}"
PERMISSIONS = SOURCE / "permissionsets/Afaudit_Read_Only.permissionset-meta.xml"


def parse(path, kind):
    root = ElementTree.parse(path).getroot()
    assert root.tag == NAMESPACE + kind
    return root


def values(element):
    return {child.tag.removeprefix(NAMESPACE): child.text for child in element}


def fields(name):
    found = {}
    for path in (SOURCE / "objects" / name / "fields").iterdir():
        field = values(parse(path, "CustomField"))
        assert path.name == f"{field['fullName']}.field-meta.xml"
        found[field["fullName"]] = field
    return found


def test_the_project_is_written_only_on_request_and_edits_are_kept(run):
    run("init")
    assert not Path("salesforce").exists()
    assert "Nothing was deployed" in run("init", "--salesforce").err
    manifest = json.loads(Path("salesforce/sfdx-project.json").read_text())
    assert manifest["packageDirectories"] == [{"path": "force-app", "default": True}]
    PERMISSIONS.write_text("edited")
    assert not any(afaudit.init(salesforce=True).values())
    assert PERMISSIONS.read_text() == "edited"


@pytest.mark.parametrize("log", LOGS.values(), ids=LOGS)
def test_each_object_has_every_field_that_a_sync_reads(log):
    afaudit.init(salesforce=True)
    name = log.salesforce_name
    declared = values(parse(SOURCE / "objects" / name / f"{name}.object-meta.xml", "CustomObject"))
    assert {"deploymentStatus", "label", "nameField", "pluralLabel", "sharingModel"} <= {*declared}
    assert {*fields(name), "Id", "SystemModstamp"} == {log.api_column(one) for one in log.columns}


def test_each_type_of_field_has_what_salesforce_requires_of_it():
    afaudit.init(salesforce=True)
    found = fields("Agent_Event_Log__c") | fields("Agent_Fallback_Log__c")
    expected = {
        "EventUuid__c": {"label": "Event Uuid", "type": "Text", "length": "255"},
        "OccurredAt__c": {"label": "Occurred At", "type": "DateTime"},
        "Succeeded__c": {"label": "Succeeded", "type": "Checkbox", "defaultValue": "false"},
        "Attempt__c": {"label": "Attempt", "type": "Number", "precision": "9", "scale": "0"},
    }
    for name, field in expected.items():
        assert found[name] == {"fullName": name, **field}


def test_the_permission_set_reads_every_row_and_field_and_writes_nothing():
    afaudit.init(salesforce=True)
    root, names = parse(PERMISSIONS, "PermissionSet"), [x.salesforce_name for x in LOGS.values()]

    def granted(tag, key):
        entries = map(values, root.findall(NAMESPACE + tag))
        return {one[key]: {name for name in one if one[name] == "true"} for one in entries}

    reads_all = {"allowRead", "viewAllRecords"}
    assert granted("objectPermissions", "object") == dict.fromkeys(names, reads_all)
    assert granted("fieldPermissions", "field") == {
        f"{name}.{field}": {"readable"} for name in names for field in fields(name)
    }
    assert all(re.match("View|ApiEnabled", name) for name in granted("userPermissions", "name"))


@pytest.mark.parametrize("log", LOGS.values(), ids=LOGS)
def test_the_docs_list_each_field_and_their_apex_sets_no_other(log):
    afaudit.init(salesforce=True)
    name, page = log.salesforce_name, (ROOT / "docs/logs.md").read_text()
    section = page.partition(f"## `{name}`")[2].partition("\n## ")[0]
    assert set(re.findall(r"(?m)^\| `(\w+__c)`", section)) == set(fields(name))
    assert set() < set(re.findall(r"(?<![.\w])(\w+__c) = ", section)) <= set(fields(name))
