"""./dev bench-text: language models in Tenure beside llama.cpp and Jlama, printed as Markdown tables."""

import json
import os
import re
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from commands import run
from model_files import TOOLS, conda, file_of, llama, small_folder

FORMS = ["F16", "Q8_0", "Q4_0", "Q4_K_M"]
THREADS = os.environ.get("BENCH_THREADS", str(len(os.sched_getaffinity(0))))
PROMPT, DEPTH = 200, 2000
# The bytes that SmolLM2-135M caches for a token, in float16.
CACHED = 30 * 2 * 3 * 64 * 2

Figures = dict[str, float]


def figures(printed: str) -> Figures:
    return {
        name: float(figure)
        for name, figure in re.findall(r"(?m)^(\S+) ([\d.E]+)$", printed.split("\0")[0])
    }


def tenure(file: Path, steps: int, *tasks: object) -> Figures:
    flags = ["-cp", os.environ["BENCH_TENURE"], f"-Dbench.ceilings={os.environ['BENCH_CEILINGS']}"]
    return figures(
        run(
            "java",
            *flags,
            "dev.tenure.benchmarks.TextSpeed",
            file,
            steps,
            *tasks,
            BENCH_THREADS=THREADS,
        )
    )


def llama_cpp(file: Path, steps: int, depth: int) -> Figures:
    """Its best medians, with and without flash attention, and for the prompt with and without MKL."""
    found: Figures = {}
    usual = ["-m", file, "-t", THREADS, "-d", depth, "-r", 3, "-fa", "0,1", "-o", "json"]
    for work in (["-p", PROMPT, "-n", steps], ["-p", PROMPT, "-n", 0, "-nopo", 1, "-dev", "none"]):
        for row in json.loads(llama("llama-bench", *usual, *work).split("\0")[0]):
            name = f"{'prompt' if row['n_prompt'] else 'generating'}@{depth}"
            found[name] = max(found.get(name, 0), statistics.median(row["samples_ts"]))
    return found


def jlama(form: str) -> Figures:
    """It reads no GGUF. Its own Q4 has the blocks of Q4_0, and it takes the folder's bfloat16 for F16."""
    java = conda("openjdk-25", "openjdk=25") / "lib/jvm/bin/java"
    flags = [
        "--add-modules",
        "jdk.incubator.vector",
        "--enable-preview",
        "--source",
        25,
        "-cp",
        os.environ["BENCH_JLAMA"],
    ]
    with tempfile.TemporaryDirectory(dir=TOOLS) as copy:  # It writes beside the model.
        shutil.copytree(small_folder(), copy, dirs_exist_ok=True)
        Path(copy, "README.md").touch()
        return figures(
            run(
                java,
                *flags,
                Path(__file__).parents[1] / "jlama/JlamaSpeed.java",
                copy,
                form,
                THREADS,
            )
        )


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(*names: str) -> None:
    print()
    row(*names)
    print("|---" + "|--:" * (len(names) - 1) + "|")


def speeds(model: str, depth: int, bandwidth: float) -> None:
    title = (
        "Llama 1B's shape"
        if model == "large"
        else f"SmolLM2-135M after {depth:,} tokens"
        if depth
        else "SmolLM2-135M"
    )
    heading(
        title, "Prompt", "llama.cpp", "Ratio", "Generating", "llama.cpp", "Ratio", "Of bandwidth"
    )
    steps = 16 if model == "large" else 80
    for form in FORMS:
        file = file_of(model, form)
        ours, theirs = (
            tenure(file, steps, "deep" if depth else "short"),
            llama_cpp(file, steps, depth),
        )
        cells = [
            cell
            for name in (f"prompt@{depth}", f"generating@{depth}")
            for cell in (
                f"{ours[name]:.1f}" if ours[name] < 100 else f"{ours[name]:.0f}",
                f"{theirs[name]:.3g}",
                f"{ours[name] / theirs[name]:.2f}×",
            )
        ]
        row(
            form,
            *cells,
            f"{ours[f'generating@{depth}'] * (file.stat().st_size + depth * CACHED) / bandwidth:.0%}",
        )


def rest() -> None:
    heading(
        "SmolLM2-135M",
        "8 sequences",
        "Ratio to one",
        "Memory beyond file and cache",
        "Perplexity",
        "llama.cpp",
    )
    with tempfile.NamedTemporaryFile("w") as text:
        text.write(
            (TOOLS.parent / "LICENSE").read_text()
            + (TOOLS.parent / "docs/architecture.md").read_text()
        )
        text.flush()
        for form in FORMS:
            file = file_of("small", form)
            ours = tenure(file, 80, "short", "memory", "batch", text.name)
            printed = llama(
                "llama-perplexity",
                "-m",
                file,
                "-f",
                text.name,
                "-t",
                THREADS,
                "-c",
                512,
                "--no-escape",
            )
            spare = ours["memory"] - file.stat().st_size - 256 * CACHED
            ratio = ours["batch"] / ours["generating@0"]
            theirs = float(re.findall(r"PPL = ([\d.]+)", printed)[-1])
            row(
                form,
                f"{ours['batch']:.0f}",
                f"{ratio:.1f}×",
                f"{spare / 1e6:.0f} MB",
                f"{ours['perplexity']:.2f}",
                f"{theirs:.2f}",
            )


def main() -> None:
    parts = sys.argv[1:] or ["small", "deep", "large", "rest", "jlama"]
    bandwidth = tenure(file_of("small", "Q4_0"), 0, "bandwidth")["bandwidth"]
    print(
        f"Tokens a second on {THREADS} threads, which read {bandwidth / 1e9:.1f} GB/s from memory."
    )
    for part in parts:
        if part in ("small", "deep", "large"):
            speeds(
                "large" if part == "large" else "small", DEPTH if part == "deep" else 0, bandwidth
            )
        elif part == "rest":
            rest()
        elif part == "jlama":
            heading("SmolLM2-135M in Jlama", "Prompt", "Generating")
            for form in ("BF16", "Q4"):
                row(form, *(f"{figure:.0f}" for figure in jlama(form).values()))
        else:
            sys.exit(f"There is no part '{part}'. Choose from small, deep, large, rest and jlama.")


if __name__ == "__main__":
    main()
