"""chipgate beside OPA and conftest: python -m tests.benchmarks [PART ...]

Needs Linux, two cores and Debian's wrk. Prints Markdown. The peers run the five toy checks in peer/; we run every rule.
"""

import argparse
import os
import platform
import re
import tempfile
from pathlib import Path

from tests.benchmarks import admission, api_server, linter

PARTS = {"webhook": admission.measure, "api-server": api_server.measure, "linter": linter.measure}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; by default all")
    parts = parser.parse_args().parts or list(PARTS)
    if unknown := set(parts) - PARTS.keys():
        parser.error(f"there is no part {', '.join(unknown)}")
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    model = processor[1] if processor else platform.machine()
    print(f"{model}, {os.cpu_count()} cores, Python {platform.python_version()}")
    print("\n| Measure | chipgate | Peer | Ratio | Target | Met |\n|---|--:|--:|--:|---|---|", flush=True)
    for part in parts:
        with tempfile.TemporaryDirectory() as folder:
            for row in PARTS[part](Path(folder)):
                print(row, flush=True)


main()
