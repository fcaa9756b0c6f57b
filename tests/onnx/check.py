"""Runs ONNX models in Tenure, and compares its answers with those that are right.

Usage: check.py FOLDER PART[:PATTERN]... -- JAVA_COMMAND...

Cases are written to FOLDER/PART once. A pattern is a regular expression that chooses some of them.
"""

import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import onnx
from cases import Case, in_runtime
from classical_cases import write_classical
from contributed_cases import write_contributed
from layer_cases import write_layers
from node_cases import write_nodes, write_older
from real_cases import write_models

PARTS: dict[str, Callable[[Path], None]] = {
    "nodes": write_nodes,
    "older": write_older,
    "layers": write_layers,
    "contributed": write_contributed,
    "classical": write_classical,
    "models": write_models,
}
# ONNX Runtime must give the same for these once Tenure has loaded and saved them.
EXPORTED = {"older", "layers", "contributed", "classical", "models"}
HERE = Path(__file__).parent


def export_fault(case: Case, name: str) -> str | None:
    try:
        onnx.checker.check_model(case.folder / name, full_check=True)
        return case.fault(in_runtime(case.folder / name, case.batches("inputs")))
    except Exception as error:  # noqa: BLE001 The checker and the runtime have no common kind of error.
        return " ".join(str(error).split())[:300]


def check_catalogue(folder: Path) -> bool:
    """ONNX Runtime runs what the conformance suite has exported."""

    def suits(case: Case) -> bool:
        """Its Python API takes no bfloat16, and its powers of integers do not wrap."""
        (inputs,), (outputs,) = case.batches("inputs"), case.batches("expected")
        dtypes = {x.dtype.name for x in [*inputs.values(), *outputs.values()]}
        may_wrap = case.folder.name.startswith("pow-") and outputs["y0"].dtype.kind in "iu"
        return "bfloat16" not in dtypes and not may_wrap

    cases, failed = list(filter(suits, map(Case, sorted(folder.iterdir())))), 0
    for case in cases:
        (case.folder / "tolerance.json").write_text('{"share": 2e-4}')
        if fault := export_fault(case, "model.onnx"):
            failed += 1
            print(f"{case.folder.name}: {fault}")
    print(f"catalogue: {len(cases) - failed} pass, and {failed} fail.")
    return bool(cases) and not failed


def check_damaged(home: Path, pattern: str, java: list[str]) -> bool:
    """Damages the smaller models among all the cases that have been written."""
    files = [file for part in PARTS for file in sorted(home.glob(f"{part}/*/model.onnx"))]
    folders = [
        file.parent
        for file in files
        if file.stat().st_size < 5e6 and re.search(pattern, file.parent.name)
    ]
    (home / "damaged.txt").write_text("".join(f"{folder}\n" for folder in folders))
    return not subprocess.run(
        [*java, HERE / "DamageModels.java", home / "damaged.txt", "60"], check=False
    ).returncode


def check(home: Path, part: str, pattern: str, java: list[str]) -> bool:
    if part == "damaged":
        return check_damaged(home, pattern, java)
    if part == "catalogue":
        return check_catalogue(home / part)
    folder, listing = home / part, home / f"{part}.txt"
    if not listing.exists():
        PARTS[part](folder)
    cases = [Case(each) for each in sorted(folder.iterdir()) if re.search(pattern, each.name)]
    for case in cases:
        case.clear()
    listing.write_text("".join(f"{case.folder}\n" for case in cases))
    exports = ["export"] * (part in EXPORTED)
    subprocess.run([*java, HERE / "RunModels.java", listing, *exports], check=True)

    lines = (HERE / "refused.txt").read_text().splitlines()
    refusable = re.compile("|".join(line for line in lines if line and not line.startswith("#")))
    refused = failed = 0
    for case in cases:
        refusal, may_refuse = case.refusal(), refusable.search(case.folder.name)
        if refusal and may_refuse and refusal.startswith("dev.tenure.FormatException"):
            refused += 1
            continue
        fault = refusal or case.fault(case.batches("outputs"))
        if not fault and exports and (fault := export_fault(case, "exported.onnx")):
            fault = f"once exported, {fault}"
        if fault:
            failed += 1
            print(f"{case.folder.name}: {fault}")
    print(
        f"{part}: {len(cases) - refused - failed} pass, {refused} are refused, and {failed} fail."
    )
    return bool(cases) and not failed


if __name__ == "__main__":
    split = sys.argv.index("--")
    chosen = [part.partition(":") for part in sys.argv[2:split]]
    passed = [
        check(Path(sys.argv[1]), part, pattern, sys.argv[split + 1 :])
        for part, _, pattern in chosen
    ]
    sys.exit(not all(passed))
