"""Usage: values.py DCINSPECT IMAGE_2 IMAGE_1, with the images from tests/compat.

Checks dcinspect --get with Python's JSON reader, and --npy with NumPy's.
"""

import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
import unittest

import numpy

DCINSPECT, IMAGE, OLD_IMAGE = sys.argv[1:4]


def run(*arguments, image=IMAGE):
    return subprocess.run([DCINSPECT, image, *arguments], capture_output=True, check=False)


def refuse_constant(name):
    raise ValueError(name + " is not JSON")


class Get(unittest.TestCase):
    def get(self, path):
        done = run("--get", path)
        self.assertEqual(done.returncode, 0, done.stderr)
        return json.loads(done.stdout.decode("ascii"), parse_constant=refuse_constant)

    def test_values(self):
        tenth = float(numpy.float32(0.1))
        for path, expected in {
            "gauges[*].mass": [0.1 + 0.2, 1e-300],
            "gauges[0]": {"level": -128, "mass": 0.1 + 0.2, "position": [1, 2], "is_live": True},
            "[0].largest": 2**64 - 1,
            "least": -(2**63),
            "specials": ["NaN", "-Infinity", 0, 5e-324],
            "wave": [1, -2],
            "slices[*].values": [[tenth, 1.5, 2.5], [tenth, 1.5], []],
            "tagged->next.value": 2,
            "raw": 0x5678,
            "archive.mode": 5,
            "archive.table": [[0.5, 1.5, 2.5], [3.5, 4.5, 5.5]],
            "archive.table[*][1]": [1.5, 4.5],
            "archive.ghosts[102]": 3.5,
            "archive.stops": [8, 9, -1],
            "archive.raw": list(b"seven!\0"),
            "archive.any.value": 2,
            "archive.inside.value": 1,
            "archive.ring": {"value": 1, "next": "..."},
            "archive.blob": {"length": 5, "bytes": list(b"abcde")},
            "archive.entries[*].text": [None, "for good"],
            "archive.packed.value": 77,
            "archive.work": None,
            "ledger.pages[*].lines": [[10, 11, 12], [], [30]],
        }.items():
            with self.subTest(path):
                self.assertEqual(self.get(path), expected)
        self.assertEqual(math.copysign(1, self.get("specials[2]")), -1)

    def test_text_stays_text(self):
        self.assertEqual(self.get("text"), '"},\\\n\x1b[2J \xe9 \ufffd\ufffd\ufffd')
        self.assertEqual(self.get("wide"), "\xe9\U0001f600\ufffd")
        self.assertEqual(self.get("label"), "tab\t")
        self.assertEqual(self.get("label[*]"), list(b"tab\t\0\0\0\0"))
        self.assertEqual(self.get("[*]")[0]["text"], self.get("text"))

    def test_bad_paths(self):
        for path, cause in {
            "": "empty",
            "gauges[": "goes wrong",
            "gauges..mass": "goes wrong",
            "missing": "no member `missing`",
            "gauges.mass": "is an array",
            "gauges[2]": "elements 0 to 1",
            "gauges[-1]": "elements 0 to 1",
            "gauges[99999999999999999999]": "elements 0 to 1",
            "archive.ghosts[0]": "elements 100 to 102",
            "least[0]": "no array",
            "slices[*].values[2]": "elements 0 to 1",
            "slices[2].values[*].x": "no member `x`",
            "archive.entries[0].text[0]": "is NULL",
        }.items():
            with self.subTest(path):
                done = run("--get", path)
                self.assertEqual((done.returncode, done.stdout), (1, b""))
                self.assertIn(cause, done.stderr.decode())

    def test_version_1_has_no_values(self):
        done = run("--get", "rows", image=OLD_IMAGE)
        self.assertEqual(done.returncode, 1)
        self.assertIn(b"format version 1", done.stderr)


class Npy(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.out = os.path.join(folder.name, "out.npy")

    def load(self, path):
        done = run("--get", path, "--npy", self.out)
        self.assertEqual((done.returncode, done.stdout), (0, b""), done.stderr)
        return numpy.load(self.out)

    def test_arrays(self):
        for path, values, dtype in [
            ("archive.table", [[0.5, 1.5, 2.5], [3.5, 4.5, 5.5]], "f8"),
            ("gauges[*].position", [[1, 2], [3, 4]], "f4"),
            ("gauges[*].level", [-128, 127], "i1"),
            ("gauges[*].is_live", [True, False], "?"),
            ("largest", 2**64 - 1, "u8"),
            ("archive.mode", 5, "u4"),
            ("wave", 1 - 2j, "c8"),
            ("specials", [math.nan, -math.inf, -0.0, 5e-324], "f8"),
            ("slices[2].values", [], "f4"),
            ("ledger.totals", [70, 71], "i4"),
        ]:
            with self.subTest(path):
                got, expected = self.load(path), numpy.array(values, dtype)
                self.assertEqual((got.dtype, got.shape), (expected.dtype, expected.shape))
                self.assertEqual(got.tobytes(), expected.tobytes())

    def test_structs(self):
        gauges = self.load("gauges")
        self.assertEqual(gauges.dtype.names, ("level", "mass", "position", "is_live"))
        self.assertEqual(gauges["mass"].tolist(), [0.1 + 0.2, 1e-300])
        self.assertEqual(gauges["position"].tolist(), [[1, 2], [3, 4]])

    def test_image_is_not_overwritten(self):
        shutil.copy(IMAGE, self.out)
        self.assertEqual(run("--get", "least", "--npy", self.out, image=self.out).returncode, 1)
        self.assertEqual(run(image=self.out).returncode, 0)

    def test_refusals_write_nothing(self):
        for path, cause in {
            "slices[*].values": "ragged",
            "archive.entries[*].text": "ragged",
            "slices": "pointers",
            "archive.cursor": "no stored elements",
            "missing": "no member",
        }.items():
            with self.subTest(path):
                done = run("--get", path, "--npy", self.out)
                self.assertEqual(done.returncode, 1)
                self.assertIn(cause, done.stderr.decode())
                self.assertFalse(os.path.exists(self.out))
        self.assertEqual(run("--get", "least", "--npy", self.out + "/below").returncode, 1)
        self.assertEqual(run("--npy", self.out).returncode, 2)


unittest.main(argv=sys.argv[:1])
