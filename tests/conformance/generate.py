"""Writes cases/FAMILY.jsonl from families/FAMILY.py, for the families named or else for all.

    pip install -r tests/conformance/requirements.txt
    python tests/conformance/generate.py [FAMILY...]

rust/conformance runs the cases.
"""

import importlib
import sys
import warnings
from pathlib import Path

from encoding import line

HERE = Path(__file__).parent


def write(family: str) -> None:
    cases = importlib.import_module(f"families.{family}").cases()
    # Loops over tables repeat a few cases. A dict drops those and keeps the order.
    lines = dict.fromkeys(map(line, cases))
    (HERE / "cases" / f"{family}.jsonl").write_text("".join(lines), "ascii", newline="\n")
    print(f"{family}: {len(lines)} cases")


def main() -> None:
    # Overflow and division by zero are what many of the cases are about.
    warnings.simplefilter("ignore", RuntimeWarning)
    for family in sys.argv[1:] or sorted(path.stem for path in HERE.glob("families/[a-z]*.py")):
        write(family)


if __name__ == "__main__":
    main()
