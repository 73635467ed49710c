"""/validate under wrk: each server on one core, the load on the other, in turns."""

import json
import os
import shutil
import subprocess
from statistics import median

from tests.benchmarks.rows import compared, row
from tests.benchmarks.servers import REVIEW, contenders, large_review

ROUNDS = 5
SECONDS = 4
CONNECTIONS = 32
SOAK_REVIEWS = 200_000
MOST_SOAK_ROUNDS = 100
SCRIPT = """
wrk.method = "POST"
wrk.headers["Content-Type"] = "application/json"
wrk.body = io.open("BODY"):read("*a")
function done(summary, latency)
  local e = summary.errors
  print(summary.requests, summary.duration, latency:percentile(99), e.connect + e.read + e.write + e.status + e.timeout)
end
"""


def measure(folder):
    if not shutil.which("wrk"):
        raise SystemExit("the webhook benchmark needs wrk (Debian: apt-get install wrk)")
    cores = sorted(os.sched_getaffinity(0))
    small, large = _script(folder, "small", REVIEW), _script(folder, "large", large_review())
    os.sched_setaffinity(0, cores[:1])  # the servers inherit this, and Go sizes itself by it
    with contenders(folder) as (ours, opa):
        os.sched_setaffinity(0, cores[-1:])
        for size, script, target in (("5 KB", small, 3), ("200 KB", large, 8)):
            (our_rate, our_p99), (opa_rate, opa_p99) = _in_turns((ours, opa), script)
            yield compared(f"`/validate`, {size} JobSet", our_rate, opa_rate, "req/s", at_least=target)
            yield compared(f"p99 latency, {size}", our_p99, opa_p99, "ms", at_most=0.5)
        after, peak = ours.megabytes("VmRSS"), ours.megabytes("VmHWM")
        theirs = f"{opa.megabytes('VmRSS'):.0f} MB"
        yield row(
            "memory after that load", f"{after:.0f} MB (peak {peak:.0f})", theirs, "", "at most 100 MB", after <= 100
        )
        yield _soak(ours, small)
    os.sched_setaffinity(0, cores)


def _script(folder, name, review):
    (folder / f"{name}.json").write_text(json.dumps(review, separators=(",", ":")))
    (folder / f"{name}.lua").write_text(SCRIPT.replace("BODY", str(folder / f"{name}.json")))
    return folder / f"{name}.lua"


def _load(contender, script):
    """Requests answered, requests a second, and the p99 in ms."""
    command = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{SECONDS}s", "--timeout=30s", f"--script={script}", contender.url]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    requests, microseconds, p99, failed = map(float, printed.splitlines()[-1].split())
    assert not failed, printed
    return requests, requests / microseconds * 1e6, p99 / 1000


def _in_turns(servers, script):
    rounds = [[_load(server, script) for server in servers] for _ in range(ROUNDS)]
    return [(median(run[1] for run in runs), median(run[2] for run in runs)) for runs in zip(*rounds, strict=True)]


def _soak(server, script):
    _load(server, script)
    before, answered = server.megabytes("VmRSS"), 0
    for _ in range(MOST_SOAK_ROUNDS):
        answered += _load(server, script)[0]
        if answered >= SOAK_REVIEWS:
            break
    growth = server.megabytes("VmRSS") - before
    met = growth < 2 and answered >= SOAK_REVIEWS
    return row(f"memory over {answered:,.0f} more reviews", f"{growth:+.1f} MB", "", "", "flat", met)
