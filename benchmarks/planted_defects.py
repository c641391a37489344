"""Missed defects and false alarms over N seeds: python -m benchmarks.planted_defects N"""

import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.audits.planted import ORGS, false_alarms, missed

if __name__ == "__main__":
    seeds = range(100, 100 + int(sys.argv[1]))
    misses, alarms = Counter(), Counter()
    for seed in seeds:
        with TemporaryDirectory() as folder:
            alarms.update(false_alarms(Path(folder, "healthy"), seed))
            for number, expected in enumerate(ORGS):
                misses.update(missed(Path(folder, str(number)), seed, expected))
    print(f"Of {len(seeds) * (sum(map(len, ORGS)) + 1)} planted defects, missed: {dict(misses)}")
    print(f"In {len(seeds)} healthy orgs, findings of high severity: {dict(alarms)}")
