#!/usr/bin/env python3
"""Usage: samples.py DCCHECK TESTS_JSON host|cuda

Runs the samples' own tests again under dccheck, which must find nothing. They are read from Meson's
list, so that no new sample is left out.
"""

import json
import os
import subprocess
import sys

SKIPPED = 77


def environment(test):
    """Meson lists only the folders that it adds to the library path."""
    merged = {**os.environ, **test["env"]}
    paths = [env.get("LD_LIBRARY_PATH") for env in (test["env"], os.environ)]
    merged["LD_LIBRARY_PATH"] = ":".join(filter(None, paths))
    return merged


def verdict(dccheck, test):
    """TAP's first word for the test, and what follows its name."""
    result = subprocess.run(
        [dccheck] + test["cmd"],
        env=environment(test),
        cwd=test["workdir"],
        capture_output=True,
        text=True,
        check=False,
    )
    if "library can't be loaded" in result.stderr:
        return "ok", " # SKIP no libasan"
    if "dccheck:" not in result.stderr and result.returncode in (0, SKIPPED):
        return "ok", " # SKIP the sample was skipped" if result.returncode else ""
    lines = [f"exit status {result.returncode}"] + result.stderr.splitlines()
    return "not ok", "".join(f"\n# {line}" for line in lines)


def main(dccheck, tests_json, backend):
    with open(tests_json, encoding="utf-8") as file:
        tests = json.load(file)
    count = 0
    for test in tests:
        suites = {suite.split(":")[-1] for suite in test["suite"]}
        if "samples" in suites and ("gpu" in suites) == (backend == "cuda"):
            count += 1
            word, rest = verdict(os.path.abspath(dccheck), test)
            print(f"{word} {count} - {test['name']}{rest}", flush=True)
    print(f"1..{count}")


if __name__ == "__main__":
    main(*sys.argv[1:])
