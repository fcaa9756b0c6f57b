"""Checks that NumPy and the safetensors package read what Tenure writes.

Python writes a file, the `convert` example of rust/formats saves it anew, and Python must get back
the same bits.

Needs cargo, numpy, ml_dtypes and safetensors: python tests/files/check_python_reads.py
"""

import io
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from write_fixtures import BFLOAT16, Arrays, common_arrays, npy, npz, sample

ROOT = Path(__file__).resolve().parents[2]
CONVERT = ["cargo", "run", "--quiet", "--package", "tenure-formats", "--example", "convert", "--"]


def convert(content: bytes, target: Path) -> Path:
    source = target.with_name("source")
    source.write_bytes(content)
    subprocess.run([*CONVERT, source, target], cwd=ROOT, check=True)
    return target


def pipe(content: bytes, option: str) -> bytes:
    command = [*CONVERT, option]
    return subprocess.run(
        command, input=content, stdout=subprocess.PIPE, cwd=ROOT, check=True
    ).stdout


def assert_same(found: NDArray[Any], expected: NDArray[Any], name: str) -> None:
    assert (found.dtype, found.shape) == (expected.dtype, expected.shape), name
    assert found.tobytes() == expected.tobytes(), name


def assert_all_same(found: Arrays, expected: Arrays) -> None:
    assert found.keys() == expected.keys()
    for name, array in expected.items():
        assert_same(found[name], array, name)


def check_streams(arrays: Arrays) -> None:
    large = arrays["fortran"]
    assert_same(np.load(io.BytesIO(pipe(npy(large), "--npy"))), large, "fortran")
    content = pipe(npz(arrays, compressed=True), "--safetensors")
    assert_all_same(safetensors.numpy.load(content), arrays)
    with np.load(io.BytesIO(pipe(content, "--npz"))) as archive:
        assert_all_same(dict(archive), arrays)


def check_shards_and_metadata(directory: Path) -> None:
    arrays = {f"layer.{n}": sample("f4", (10, 5 * n)) for n in range(7)}
    metadata = {"format": "pt", "größe": 'a "quoted"\nline'}
    content = safetensors.numpy.save(arrays, metadata=metadata)
    index = json.loads(convert(content, directory / "out.safetensors.index.json").read_bytes())
    assert index["metadata"] == {"total_size": sum(array.nbytes for array in arrays.values())}
    assert len(set(index["weight_map"].values())) > 1
    found = {}
    for name, shard in index["weight_map"].items():
        with safetensors.safe_open(directory / shard, framework="np") as file:
            assert file.metadata() == metadata
            found[name] = file.get_tensor(name)
    assert_all_same(found, arrays)


def main(directory: Path) -> None:
    arrays = common_arrays() | {
        "fortran": np.asfortranarray(sample("f8", (70, 50, 30))),
        "special": np.array([np.nan, np.inf, -0.0, 5e-324]),
    }
    for name, array in arrays.items():
        assert_same(np.load(convert(npy(array), directory / "out.npy")), array, name)

    with np.load(convert(npz(arrays, compressed=True), directory / "out.npz")) as archive:
        assert archive.files == list(arrays)
        assert_all_same(dict(archive), arrays)

    with np.load(convert(npz({}), directory / "out.npz")) as archive:
        assert archive.files == []

    target = directory / "out.safetensors"
    assert_all_same(safetensors.numpy.load_file(convert(npz(arrays), target)), arrays)
    narrow = {"byte": sample("u1", (3,)), "bfloat16": sample(BFLOAT16)}
    content = safetensors.numpy.save(narrow)
    assert_all_same(safetensors.numpy.load_file(convert(content, target)), narrow)
    check_streams(arrays)
    check_shards_and_metadata(directory)
    print(f"Python read {len(arrays)} arrays in three formats, bfloat16, streams and shards.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
