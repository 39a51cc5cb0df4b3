"""Names the device, and times a checked search beside NumPy's."""

import argparse
import sys
import time
from functools import partial

import numpy as np

import copse


def main() -> int:
    parser = argparse.ArgumentParser("python -m copse", description=__doc__)
    parser.add_argument(
        "--warm", action="store_true", help="instead, compile the kernels that later runs will need"
    )
    options = parser.parse_args()
    try:
        context = copse.Context()
        device = context.device
        print(f"Copse {copse.__version__} on {device.name} ({device.kind}, {device.platform})")
        if options.warm:
            context._handle.warm()
            print("The kernels are compiled.")
            return 0
        random = np.random.default_rng(1)
        keys = np.sort(random.integers(2**62, size=1_000_000))
        queries = random.integers(2**62, size=10_000_000)
        print(f"searchsorted: {len(queries):,} values among {len(keys):,}")

        ours = partial(copse.searchsorted, context=context)
        answers = []
        for name in ("Copse, first call", "Copse", "NumPy"):
            start = time.perf_counter()
            answers.append(keys.searchsorted(queries) if name == "NumPy" else ours(keys, queries))
            print(f"{name:>20} {1000 * (time.perf_counter() - start):8.1f} ms")
    except copse.Error as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    passed = all(np.array_equal(answer, answers[-1]) for answer in answers)
    print(
        "Passed: the answers are NumPy's." if passed else "Failed: the answers differ from NumPy's."
    )
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
