"""The fake org keeps to the API reference, as seen by a plain HTTP client."""

import json
import subprocess
import time
from pathlib import Path

import jwt
import polars as pl
import pytest
import requests

from tests.fake_org import FakeOrg, Fault

TIMES = [f"2026-11-0{day}T09:30:00.000Z" for day in (1, 2, 3)]
STEPS = pl.DataFrame({"Text__c": ['<"a">', "b", None], "At__c": TIMES})
JOBS = pl.DataFrame(
    {
        "Id": ["1", "2", "3"],
        "CreatedDate": TIMES,
        "Errors": ["0", "10", None],
        "Done": ["true", "false", "true"],
        "ApexClass.Name": ["It's", None, "Sweep"],
    }
)
SQL = 'SELECT * FROM "Step__dlm" ORDER BY "At__c"'


@pytest.fixture(scope="module")
def running():
    with FakeOrg() as org:
        yield org


@pytest.fixture
def org(running):
    running.reset({"Step__dlm": STEPS, "Job": JOBS})
    return running


def call(org, path, body=None, headers=(), **params):
    url = org.url + (path if path.startswith("/") else f"/services/data/v66.0/{path}")
    headers = {"Authorization": f"Bearer {org.token}", **dict(headers)}
    method = "POST" if body else "GET"
    return requests.request(
        method, url, json=body, params=params, headers=headers, verify=org.ca_file
    )


def sql(org, text=SQL, **options):
    return call(org, "ssot/query-sql", {"sql": text}, **options)


def code(reply):
    return reply.json()[0]["errorCode"]


def test_sql_is_polled_then_paged_by_size(org):
    org.running_polls, org.page_bytes = 1, 90
    reply = sql(org)
    assert reply.status_code == 201 and "data" not in reply.json()
    path = f"ssot/query-sql/{reply.json()['status']['queryId']}"
    assert [call(org, path).json()["rowCount"] for _ in range(2)] == [1, 3]
    first = [["&lt;&quot;a&quot;&gt;", "2026-11-01T09:30:00.000+00:00"]]
    assert call(org, f"{path}/rows", offset=0, rowLimit=3).json()["data"] == first
    assert call(org, f"{path}/rows", offset=3, rowLimit=3).status_code == 400


def test_sql_sees_the_current_tables_of_one_data_space(org):
    assert sql(org, headers={"X-Chatter-Entity-Encoding": "false"}).json()["data"][0][0] == '<"a">'
    org.put("Step__dlm", STEPS.head(1))
    org.put("Step__dlm", STEPS.clear(), "other")
    assert [sql(org, dataspace=s).json()["returnedRows"] for s in ("default", "other")] == [1, 0]
    catalog = """SELECT attname, format_type(atttypid, atttypmod) FROM pg_catalog.pg_class c
        JOIN pg_catalog.pg_attribute ON attrelid = c.oid WHERE relname = 'Step__dlm'"""
    assert dict(sql(org, catalog).json()["data"])["At__c"] == "timestamptz"
    assert "only read" in sql(org, 'DELETE FROM "Step__dlm"').text
    org.drop("Step__dlm")
    assert "does not exist" in sql(org).text


def test_sql_parameters(org):
    bound = [{"name": "at", "type": "TimestampTZ", "value": TIMES[1]}]
    body = {"sql": 'SELECT count(*) FROM "Step__dlm" WHERE "At__c" >= :at', "sqlParameters": bound}
    assert call(org, "ssot/query-sql", body).json()["data"] == [[2]]


def test_records_are_typed_nested_and_paged(org):
    org.page_rows = 2
    body = call(org, "query", q=f"SELECT {', '.join(JOBS.columns)}, ApexClassId FROM Job").json()
    first, second = body["records"]
    assert (first["Id"], first["Errors"], first["Done"]) == ("1", 0, True)
    assert first["CreatedDate"] == "2026-11-01T09:30:00.000+0000"
    assert (first["ApexClass"]["Name"], second["ApexClass"]) == ("It's", None)
    assert call(org, body["nextRecordsUrl"]).json()["done"]
    assert call(org, "sobjects/Job/describe").json()["fields"][-1]["referenceTo"] == ["ApexClass"]


@pytest.mark.parametrize(
    ("clause", "expected"),
    [
        ("WHERE CreatedDate > 2026-11-01T09:30:00Z AND (Errors = null OR Errors > 9)", "23"),
        (r"WHERE ApexClass.Name IN ('it\'s', ' LIMIT 1') AND Done = true", "1"),
        ("WHERE Errors != 0 ORDER BY Errors DESC NULLS LAST, Id LIMIT 1", "2"),
        ("WHERE Id = '1' AND Id = '2' OR Id = '3'", "MALFORMED_QUERY"),
        ("LIMIT 1 OFFSET 1", "MALFORMED_QUERY"),
        ("WHERE CreatedDate > '2026-11-01T09:30:00Z'", "INVALID_FIELD"),
        ("ORDER BY Missing", "INVALID_FIELD"),
    ],
)
def test_soql(org, clause, expected):
    reply = call(org, "query", q=f"SELECT Id FROM Job {clause}")
    found = "".join(row["Id"] for row in reply.json()["records"]) if reply.ok else code(reply)
    assert found == expected


def test_an_empty_object_takes_any_filter(org):
    org.put("Job", JOBS.clear())
    query = f"SELECT Id, ApexClass.Name FROM Job WHERE CreatedDate > {TIMES[0]} ORDER BY Id"
    assert call(org, "query", q=query).json() == {"totalSize": 0, "done": True, "records": []}


def test_log_files(org):
    org.put("EventLogFile", pl.DataFrame({"Id": ["0AT1"], "LogFile": ["A\n1\n"]}))
    [row] = call(org, "query", q="SELECT LogFile FROM EventLogFile").json()["records"]
    assert call(org, row["LogFile"]).text == "A\n1\n"


def test_grants(org):
    def grant(**form):
        return requests.post(f"{org.url}/services/oauth2/token", form, verify=org.ca_file).json()

    secret = {"grant_type": "client_credentials", "client_id": org.client_id}
    assert grant(**secret, client_secret=org.client_secret)["access_token"] == org.token
    assert grant(**secret, client_secret="wrong")["error"] == "invalid_client"
    claims = {"iss": org.client_id, "sub": org.username, "aud": org.url, "exp": time.time() + 60}
    assertion = jwt.encode(claims, jwt.Key.load(Path(org.key_file).read_text(), "RS256"))
    bearer = "urn:ietf:params:oauth:grant-type:jwt-bearer"
    assert grant(grant_type=bearer, assertion=assertion)["access_token"] == org.token


def test_cli_gives_the_current_token(org, tmp_path):
    def sf(command):
        done = subprocess.run([tmp_path / "sf", *command.split(), "--json"], capture_output=True)
        return json.loads(done.stdout).get("result", {}).get("accessToken", done.returncode)

    org.install_cli(tmp_path)
    org.expire_token()
    assert sf("org auth show-access-token --target-org fake") == org.token
    assert sf("org display --target-org other") == 1
    hidden = {"Authorization": f"Bearer {sf('org display --target-org fake')}"}
    assert code(call(org, "limits", headers=hidden)) == "INVALID_AUTH_HEADER"


def test_faults_wait_for_a_call_they_fit(org):
    org.faults = [Fault(kind) for kind in ("empty_page", "drop", "drop_body", "expire_token")]
    for _ in range(2):
        with pytest.raises(requests.RequestException):
            call(org, "limits")
    assert code(call(org, "limits")) == "INVALID_SESSION_ID"
    org.api_max = 4
    assert call(org, "limits").headers["Sforce-Limit-Info"] == "api-usage=4/4"
    assert code(call(org, "limits")) == "REQUEST_LIMIT_EXCEEDED"
    assert [request.status for request in org.requests] == [None, None, 401, 200, 403]
    assert (org.faults[0].times, org.max_concurrent) == (1, 1)
