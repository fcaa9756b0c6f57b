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
from node_cases import write_nodes, write_older
from real_cases import write_models
from classical_cases import write_classical
from contributed_cases import write_contributed
from layer_cases import write_layers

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
    except Exception as error:  # The checker and the runtime have no common kind of error.
        return " ".join(str(error).split())[:300]


def check_catalogue(folder: Path) -> bool:
    """ONNX Runtime runs what the conformance suite has exported."""
    cases, failed = [Case(each) for each in sorted(folder.iterdir())], 0
    for case in cases:
        (case.folder / "tolerance.json").write_text('{"share": 2e-4}')
        if fault := export_fault(case, "model.onnx"):
            failed += 1
            print(f"{case.folder.name}: {fault}")
    print(f"catalogue: {len(cases) - failed} pass, and {failed} fail.")
    return bool(cases) and not failed


def check(home: Path, part: str, pattern: str, java: list[str]) -> bool:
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
    print(f"{part}: {len(cases) - refused - failed} pass, {refused} are refused, and {failed} fail.")
    return bool(cases) and not failed


if __name__ == "__main__":
    split = sys.argv.index("--")
    chosen = [part.partition(":") for part in sys.argv[2:split]]
    passed = [check(Path(sys.argv[1]), part, pattern, sys.argv[split + 1 :]) for part, _, pattern in chosen]
    sys.exit(not all(passed))
