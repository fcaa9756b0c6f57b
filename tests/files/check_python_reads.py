"""Checks that NumPy and the safetensors package read what Tenure writes.

Python writes a file, the `convert` example of rust/formats saves it anew, and Python must get back
the same bits.

Needs cargo, numpy, ml_dtypes and safetensors: python tests/files/check_python_reads.py
"""

import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from write_fixtures import BFLOAT16, Arrays, common_arrays, npy, npz, sample

ROOT = Path(__file__).resolve().parents[2]


def convert(content: bytes, target: Path) -> Path:
    source = target.with_name("source")
    source.write_bytes(content)
    example = [
        "cargo",
        "run",
        "--quiet",
        "--package",
        "tenure-formats",
        "--example",
        "convert",
    ]
    subprocess.run([*example, source, target], cwd=ROOT, check=True)
    return target


def assert_same(found: NDArray[Any], expected: NDArray[Any], name: str) -> None:
    assert (found.dtype, found.shape) == (expected.dtype, expected.shape), name
    assert found.tobytes() == expected.tobytes(), name


def assert_all_same(found: Arrays, expected: Arrays) -> None:
    assert found.keys() == expected.keys()
    for name, array in expected.items():
        assert_same(found[name], array, name)


def main(directory: Path) -> None:
    arrays = common_arrays() | {
        "fortran": np.asfortranarray(sample("f8", (70, 50, 30))),
        "special": np.array([np.nan, np.inf, -0.0, 5e-324]),
    }
    for name, array in arrays.items():
        assert_same(np.load(convert(npy(array), directory / "out.npy")), array, name)

    with np.load(
        convert(npz(arrays, compressed=True), directory / "out.npz")
    ) as archive:
        assert archive.files == list(arrays)
        assert_all_same(dict(archive), arrays)

    with np.load(convert(npz({}), directory / "out.npz")) as archive:
        assert archive.files == []

    target = directory / "out.safetensors"
    assert_all_same(safetensors.numpy.load_file(convert(npz(arrays), target)), arrays)
    narrow = {"byte": sample("u1", (3,)), "bfloat16": sample(BFLOAT16)}
    content = safetensors.numpy.save(narrow)
    assert_all_same(safetensors.numpy.load_file(convert(content, target)), narrow)
    print(f"Python read {len(arrays)} arrays in each of three formats, and bfloat16.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
