import json
import subprocess
import sys

from tests.conftest import KILLS, ROOT


def test_kills_and_a_full_disk_lose_nothing_that_was_committed(tmp_path):
    # A process of its own, because it forks, which is unsafe under a test runner's threads.
    command = [sys.executable, "-m", "tests.store.kills", tmp_path, KILLS]
    seen = json.loads(subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout)
    assert seen["killed"] == int(KILLS)
    assert seen["damaged"] == []
    assert "free space" in seen["full_disk"]
