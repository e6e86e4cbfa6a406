# SPDX-License-Identifier: GPL-2.0
"""run.py NAME...: runs unittest modules or classes, and reports in TAP."""
import sys
import unittest
from pathlib import Path

from lab import depends

# The import starts the watching, which has to begin before a test's own module is run.
depends.on_sources([Path(__file__)])


def cases(suite):
    for test in suite:
        yield from cases(test) if isinstance(test, unittest.TestSuite) else [test]


tests = list(cases(unittest.defaultTestLoader.loadTestsFromNames(sys.argv[1:])))
print(f"1..{len(tests)}")
for number, test in enumerate(tests, 1):
    result = test.run(unittest.TestResult())
    for _, trace in result.errors + result.failures:
        print("".join(f"# {line}\n" for line in trace.splitlines()), end="")
    skip = "".join(f" # SKIP {reason}" for _, reason in result.skipped)
    print(f"{'' if result.wasSuccessful() else 'not '}ok {number} {test.id()}{skip}", flush=True)
