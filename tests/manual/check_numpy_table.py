"""Checks the results in docs/numpy.md against NumPy. Java's and Clojure's tests check their columns."""

import re
from pathlib import Path

import numpy as np

PAGE = Path(__file__).parents[2] / "docs" / "numpy.md"
ROW = re.compile(r"^\| `([^`]+)` \| `[^`]+` \| `[^`]+` \| `([^`]+)` \|$", re.MULTILINE)


def result_of(code: str) -> str:
    """Runs statements that end with an expression, and prints that as the table does."""
    names: dict[str, object] = {"np": np, "x": np.array([[1.0, 2.0], [3.0, 4.0]])}
    *statements, expression = code.split("; ")
    exec("\n".join(statements), names)  # noqa: S102 - the code is the page's own
    return str(eval(expression, names).tolist()).lower()


def main() -> None:
    rows = ROW.findall(PAGE.read_text(encoding="utf-8"))
    wrong = [code for code, claim in rows if result_of(code) != claim]
    if wrong or not rows:
        raise SystemExit(f"{PAGE}: of {len(rows)} rows, NumPy disagrees with {wrong}")
    print(f"NumPy agrees with all {len(rows)} rows")


if __name__ == "__main__":
    main()
