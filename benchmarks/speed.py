"""Run all speed benchmarks, or the named ones: python benchmarks/speed.py [env vector ...]"""

import sys

import costs
import own_code
import peers
import scaling

BENCHMARKS = {
    function.__name__: function
    for module in (peers, own_code, costs, scaling)
    for function in module.BENCHMARKS
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - BENCHMARKS.keys():
        sys.exit(f"unknown benchmark {unknown.pop()!r}; choose from {', '.join(BENCHMARKS)}")
    for name in sys.argv[1:] or BENCHMARKS:
        try:
            BENCHMARKS[name]()
        except ModuleNotFoundError as error:
            print(f"Skipping {name}: it needs {error.name}", file=sys.stderr)
