"""Making a case by asking NumPy or PyTorch for its answer."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from samples import Seeded

ErrorKind = Literal["Shape", "DType", "Index", "Argument"]

ROUNDING = {"bfloat16": 1e-2, "float16": 2e-3, "float32": 3e-6, "float64": 2e-14}
ROUNDING |= {"complex64": ROUNDING["float32"], "complex128": ROUNDING["float64"]}


@dataclass(frozen=True)
class Failure:
    """An expected error, and words that its message must contain."""

    kind: ErrorKind
    says: str = ""


@dataclass(frozen=True)
class Case:
    """One call, and the array, text or Failure that it must give."""

    op: str
    args: tuple[Any, ...]
    named: dict[str, Any]
    want: Any
    ulps: int | None = None
    slack: float | None = None

    def within(self, ulps: int) -> "Case":
        """Allows rounding error, for an operation whose documentation states no bound."""
        return replace(self, ulps=ulps)

    def near(self, fraction: float) -> "Case":
        """Allows an error of this fraction of the largest element, where terms may cancel."""
        return replace(self, slack=fraction)

    def rounded(self) -> "Case":
        """Allows what a few dozen roundings lose, as a fraction of the largest element."""
        results = self.want if isinstance(self.want, list) else [self.want]
        kinds = [x.dtype for x in results if isinstance(x, np.ndarray) and x.dtype.kind in "fcV"]
        return self.near(max((ROUNDING[kind.name] for kind in kinds), default=0.0))

    def instead(self, want: Any) -> "Case":
        """Departs from the reference, in a way that docs/arrays.md must list."""
        return replace(self, want=want)


Cases = Iterator[Case]


@dataclass(frozen=True)
class Op:
    """A catalogue operation, and a reference that takes the same parameters by the same names.

    Calling it gives a case. If the reference raises, the case expects an error of the like kind;
    `invalid` is the kind for a ValueError, which NumPy raises for shapes and values alike.
    """

    name: str
    reference: Callable[..., Any]
    invalid: ErrorKind = "Shape"

    def __call__(self, *args: Any, **named: Any) -> Case:
        values = [arg.array() if isinstance(arg, Seeded) else arg for arg in args]
        return Case(self.name, args, named, self._answer(values, named))

    def _answer(self, args: list[Any], named: dict[str, Any]) -> Any:
        try:
            answer = self.reference(*args, **named)
        except np.exceptions.AxisError:
            return Failure("Shape")
        except IndexError as error:
            culprit = re.match(r"index -?\d+ ", str(error))
            return Failure("Index", culprit[0] if culprit else "")
        except TypeError:
            return Failure("DType")
        except (OverflowError, ZeroDivisionError):
            return Failure("Argument")
        except ValueError:
            return Failure(self.invalid)
        if isinstance(answer, list | tuple):
            return [np.asarray(part) for part in answer]
        return answer if isinstance(answer, str) else np.asarray(answer)
