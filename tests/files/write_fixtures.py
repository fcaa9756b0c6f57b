"""Writes the files that the tests of rust/formats load. They are committed.

Needs gguf, numpy, ml_dtypes and safetensors: python tests/files/write_fixtures.py
"""

import io
import pickle
import warnings
import zipfile
from pathlib import Path
from typing import Any
from unittest import mock

import gguf
import ml_dtypes
import numpy as np
import safetensors.numpy
from numpy.typing import DTypeLike, NDArray

FIXTURES = Path(__file__).resolve().parents[2] / "rust/formats/tests/fixtures"

NUMPY_DTYPES = [np.dtype(code) for code in "?bhiqBHIQefd"]
BFLOAT16 = np.dtype(ml_dtypes.bfloat16)
NAMES = [
    "z",
    "",
    "a/b",
    "../up",
    "dir/",
    "x.npy",
    'quote"\\',
    "line\nbreak",
    "größe 重み 🙂",
]
SHAPES = {"rank 0": (), "empty": (2, 0, 3), "rank 64": (1,) * 63 + (2,)}

Arrays = dict[str, NDArray[Any]]


def sample(dtype: DTypeLike, shape: tuple[int, ...] = (2, 3)) -> NDArray[Any]:
    """Elements that follow from their position. The Rust tests have the same formulas."""
    dtype = np.dtype(dtype)
    position = np.arange(np.prod(shape, dtype=int), dtype=np.uint64)
    values: NDArray[Any]
    if dtype.kind == "b":
        values = position % 3 == 0
    elif dtype.kind in "iu":
        values = (position + 1) * np.uint64(0x0123456789ABCDEF)
    else:
        values = position * 0.75 - 1.5
    return values.astype(dtype).reshape(shape)


def common_arrays() -> Arrays:
    """Every dtype of NumPy's, then awkward shapes, then awkward names."""
    return (
        {dtype.name: sample(dtype) for dtype in NUMPY_DTYPES}
        | {name: sample("f4", shape) for name, shape in SHAPES.items()}
        | {name: sample("u1") for name in NAMES}
    )


def npy(array: NDArray[Any], version: tuple[int, int] | None = None) -> bytes:
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


def npz(arrays: dict[str, Any], compressed: bool = False) -> bytes:
    file = io.BytesIO()
    (np.savez_compressed if compressed else np.savez)(file, **arrays)
    return file.getvalue()


def zip64_npz(arrays: Arrays) -> bytes:
    """A small archive with the records that one past 4 GB would have."""
    with mock.patch.object(zipfile, "ZIP64_LIMIT", 0):
        return npz(arrays)


def zipped(members: list[tuple[str, bytes]], method: int = zipfile.ZIP_STORED) -> bytes:
    """An archive that NumPy reads but does not write. A name may come twice."""
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), zipfile.ZipFile(file, "w") as archive:
        for name, content in members:
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return file.getvalue()


def mixed_arrays() -> Arrays:
    """Numbers among members that Tenure has no dtype for."""
    return {
        "words": np.array(["ash", "elm"]),
        "x": sample("f4"),
        "none": np.array(None),
        "days": np.zeros(3, "M8[D]"),
        "table": np.zeros(2, [("it's ]", "f4"), ("y", [("z", "i4", (2,))])]),
        "y": np.asfortranarray(sample(">i2")),
    }


def fixtures() -> dict[str, bytes]:
    matrix = sample("f4")
    big_endian = {dtype.name: sample(dtype.newbyteorder(">")) for dtype in NUMPY_DTYPES}
    return {
        "version1.npy": npy(matrix, (1, 0)),
        "version2.npy": npy(matrix, (2, 0)),
        "version3.npy": npy(matrix, (3, 0)),
        "fortran.npy": npy(np.asfortranarray(sample("i2", (2, 3, 4)))),
        "loose_booleans.npy": npy(np.array([0, 1, 2, 255], np.uint8).view(bool)),
        "stored.npz": npz(common_arrays()),
        "deflated.npz": npz(common_arrays(), compressed=True),
        "big_endian.npz": npz(big_endian, compressed=True),
        "zip64.npz": zip64_npz({"a": matrix, "b": sample("i8")}),
        "zeros.npz": npz({"zeros": np.zeros(1 << 20, np.uint8)}, compressed=True),
        "bzip2.npz": zipped([("a.npy", npy(matrix))], zipfile.ZIP_BZIP2),
        "lzma.npz": zipped([("a.npy", npy(matrix))], zipfile.ZIP_LZMA),
        "appended.npz": zipped([("a.npy", npy(matrix)), ("a.npy", npy(sample("i8")))]),
        "mixed.npz": npz(mixed_arrays(), compressed=True),
        "mixed.safetensors": safetensors.numpy.save(
            {"x": matrix, "w": sample(ml_dtypes.float8_e4m3fn, (4,)), "y": sample("u1")}
        ),
        "nothing.npz": npz({}),
        "common.safetensors": safetensors.numpy.save(
            common_arrays() | {"bfloat16": sample(BFLOAT16)}, metadata={"format": "np"}
        ),
        "nothing.safetensors": safetensors.numpy.save({}),
        "complex.npy": npy(sample("f4", (2, 3, 2)).view("c8")[..., 0].astype(">c8")),
        "complex.npz": npz({"waves": sample("f8", (2, 3, 2)).view("c16")[..., 0]}),
        "complex.safetensors": safetensors.numpy.save(
            {"waves": sample("f4", (2, 3, 2)).view("c8").reshape(2, 3)}
        ),
        "refused/objects.npy": npy(np.array([None, 1])),
        "refused/structured.npy": npy(np.zeros(2, [("x", "f4"), ("y", [("z", "i4")])])),
        "refused/strings.npy": npy(np.array(["a"])),
        "refused/dates.npy": npy(np.zeros(1, "M8[s]")),
        "refused/bfloat16.npy": npy(sample(BFLOAT16)),
        "refused/list.pickle": pickle.dumps([1.0, 2.0], protocol=4),
    }


def write_gguf(path: Path) -> None:
    """Its rows of Q4_0 count from -8 to 7, which that format holds exactly."""
    kind, writer = gguf.GGUFValueType, gguf.GGUFWriter(path, "test")
    writer.add_key_value("numbers", [255, -1], kind.ARRAY, kind.INT64)
    writer.add_int16("short", -2)
    writer.add_uint64("huge", 2**64 - 1)
    writer.add_float32("half", 0.5)
    writer.add_float64("tenth", 0.1)
    writer.add_bool("flag", True)
    writer.add_array("nested", [["é", ""], ["日本"]])
    steps = (np.arange(64, dtype=np.float32) % 16 - 8).reshape(2, 1, 32)
    blocks = gguf.GGMLQuantizationType.Q4_0
    writer.add_tensor("halves", np.arange(6, dtype=np.float16).reshape(2, 3))
    writer.add_tensor("blocks", gguf.quants.quantize(steps, blocks), raw_dtype=blocks)
    writer.add_tensor("count", np.array([7], np.int32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def main() -> None:
    write_gguf(FIXTURES / "small.gguf")
    for name, content in fixtures().items():
        path = FIXTURES / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


if __name__ == "__main__":
    main()
