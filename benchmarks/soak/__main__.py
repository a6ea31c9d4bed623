"""Edit and query one repository through three servers and the CLI, while killing them at random moments.

The first server is never killed (its workers are), so that its memory shows a leak. Needs Linux.
"""

import argparse
import ctypes
import math
import signal
import sys
import tempfile
from pathlib import Path

from benchmarks.soak.run import FAULTS, Soak

PR_SET_CHILD_SUBREAPER = 36


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.soak", description=__doc__)
    parser.add_argument("--vera", type=Path, default=Path(sys.executable).with_name("vera"), help="the command to run")
    parser.add_argument("--model", type=Path, help="folder of a static embedding model (default: no vectors)")
    parser.add_argument("--rounds", type=int, default=10_000, help="each makes one edit")
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--minutes", type=float, default=math.inf, help="start no round after so long")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if options.rounds < 100 or not 0 <= options.kills <= options.rounds:
        parser.error("use at least 100 rounds, and at most one kill a round")
    # Whatever outlives its parent becomes a child of this process, so orphans can be told from strangers.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with tempfile.TemporaryDirectory(prefix="vera-soak-") as folder:
        soak = Soak(Path(folder), options.vera.absolute(), options.model, options.seed)
        try:
            soak.run(options.rounds, options.kills, 60 * options.minutes)
        finally:
            soak.stop()
    print(soak.report())
    sys.exit(any(soak.counts[fault] for fault in FAULTS))


if __name__ == "__main__":
    main()
