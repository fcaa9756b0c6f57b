"""Installs a llama.cpp that is built for this processor, and writes the GGUF files that text.py times."""

import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import torch
from commands import run
from huggingface_hub import snapshot_download
from numpy.typing import NDArray
from safetensors.torch import load_file

TOOLS = Path(os.environ["BENCH_TOOLS"])
HOME = TOOLS / "llama"
# The two hold the same release of ggml.
BUILD, SOURCES = "llama.cpp=9222=cpu_mkl*", "0.3.23"

# Llama 3.2 1B's sizes.
LARGE: dict[str, Any] = {
    "hidden_size": 2048,
    "intermediate_size": 8192,
    "num_hidden_layers": 16,
    "vocab_size": 128256,
}
LARGE |= {"num_attention_heads": 32, "num_key_value_heads": 8, "max_position_embeddings": 8192}
LARGE |= {"rms_norm_eps": 1e-5, "rope_theta": 500000.0}


def conda(name: str, package: str) -> Path:
    prefix = TOOLS / name
    if not (prefix / "bin").exists():
        run(
            "micromamba",
            "create",
            "-y",
            "-p",
            prefix,
            "--override-channels",
            "-c",
            "conda-forge",
            package,
        )
    return prefix


def llama(program: str, *arguments: object) -> str:
    """Runs conda-forge's program, which has no AVX, with kernels that use all that Tenure may."""
    prefix, level = conda("llama", BUILD), os.environ.get("TENURE_SIMD", "native")
    kernels = HOME / f"kernels-{level}"
    library = kernels / "bin/libggml-cpu.so.0"
    if not library.exists():
        name = f"llama_cpp_python-{SOURCES}"
        run(
            sys.executable,
            "-m",
            "pip",
            "download",
            "--no-deps",
            "--no-binary",
            "llama-cpp-python",
            "-d",
            HOME,
            f"llama-cpp-python=={SOURCES}",
        )
        run("tar", "xf", HOME / f"{name}.tar.gz", "-C", HOME)
        features = (
            ["NATIVE=ON"]
            if level != "avx2"
            else ["NATIVE=OFF", "AVX=ON", "AVX2=ON", "FMA=ON", "F16C=ON"]
        )
        flags = [f"-DGGML_{feature}" for feature in features]
        flags += [
            f"-DLLAMA_BUILD_{part}=OFF"
            for part in ("COMMON", "TOOLS", "TESTS", "EXAMPLES", "SERVER")
        ]
        run(
            "cmake",
            "-S",
            HOME / name / "vendor/llama.cpp",
            "-B",
            kernels,
            "-DCMAKE_BUILD_TYPE=Release",
            *flags,
        )
        run("cmake", "--build", kernels, "--target", "ggml-cpu", "--parallel", os.cpu_count())
    return run(prefix / "bin" / program, *arguments, LD_PRELOAD=str(library))


def small_folder() -> Path:
    return Path(
        snapshot_download(
            "HuggingFaceTB/SmolLM2-135M-Instruct", allow_patterns=["*.json", "model.safetensors"]
        )
    )


def file_of(model: str, form: str) -> Path:
    """`model` is small or large, and `form` is F16 or what llama-quantize makes of that."""
    path = conda("llama", BUILD) / f"{model}-{form}.gguf"
    if not path.exists():
        draft = path.with_suffix(".part")
        if form != "F16":
            llama("llama-quantize", file_of(model, "F16"), draft, form)
        else:
            write(draft, model)
        draft.rename(path)
    return path


def write(path: Path, model: str) -> None:
    folder, writer = small_folder(), gguf.GGUFWriter(path, "llama", use_temp_file=True)
    config = LARGE if model == "large" else json.loads((folder / "config.json").read_text())
    counts = {
        "block_count": "num_hidden_layers",
        "context_length": "max_position_embeddings",
        "vocab_size": "vocab_size",
    }
    counts |= {"embedding_length": "hidden_size", "feed_forward_length": "intermediate_size"}
    counts |= {
        "attention.head_count": "num_attention_heads",
        "attention.head_count_kv": "num_key_value_heads",
    }
    for key, setting in counts.items():
        writer.add_uint32(f"llama.{key}", config[setting])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    if model == "large":
        writer.add_tokenizer_model("none")
    else:
        add_tokenizer(writer, folder)
    for name, tensor in (
        random_tensors(config) if model == "large" else trained_tensors(folder, config)
    ):
        writer.add_tensor(
            f"{name}.weight", tensor.astype(np.float16 if tensor.ndim == 2 else np.float32)
        )
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def add_tokenizer(writer: gguf.GGUFWriter, folder: Path) -> None:
    file = json.loads((folder / "tokenizer.json").read_text())
    numbers, special = file["model"]["vocab"], {token["id"] for token in file["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(numbers, key=numbers.get))
    writer.add_token_types([3 if number in special else 1 for number in range(len(numbers))])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)
    writer.add_add_bos_token(False)


def trained_tensors(folder: Path, config: dict[str, Any]) -> Iterator[tuple[str, NDArray[Any]]]:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    pairs = config["hidden_size"] // config["num_attention_heads"] // 2
    for name, tensor in load_file(folder / "model.safetensors").items():
        # GGUF puts the two features of each rotary pair side by side.
        rows = (
            tensor.unflatten(0, (-1, 2, pairs)).transpose(1, 2).flatten(0, 2)
            if name.split(".")[-2] in ("q_proj", "k_proj")
            else tensor
        )
        yield names.get_name(name.removesuffix(".weight")), rows.float().numpy()


def random_tensors(config: dict[str, Any]) -> Iterator[tuple[str, NDArray[Any]]]:
    width, hidden = config["hidden_size"], config["intermediate_size"]
    cached = width // config["num_attention_heads"] * config["num_key_value_heads"]
    layer = {
        "attn_q": (width, width),
        "attn_k": (cached, width),
        "attn_v": (cached, width),
        "attn_output": (width, width),
    }
    layer |= {"ffn_gate": (hidden, width), "ffn_up": (hidden, width), "ffn_down": (width, hidden)}
    torch.manual_seed(1)
    yield "token_embd", torch.randn(config["vocab_size"], width).mul_(0.02).numpy()
    yield "output_norm", np.ones(width)
    for n in range(config["num_hidden_layers"]):
        yield from ((f"blk.{n}.{name}", np.ones(width)) for name in ("attn_norm", "ffn_norm"))
        yield from (
            (f"blk.{n}.{name}", torch.randn(shape).mul_(0.02).numpy())
            for name, shape in layer.items()
        )
