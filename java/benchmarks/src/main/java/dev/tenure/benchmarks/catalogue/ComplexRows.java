package dev.tenure.benchmarks.catalogue;

import static dev.tenure.benchmarks.catalogue.Rows.COMPLEX;
import static dev.tenure.benchmarks.catalogue.Rows.FLOATS;
import static dev.tenure.benchmarks.catalogue.Rows.SINGLE;

import dev.tenure.DType;
import dev.tenure.ND;
import java.util.List;

/** Operations on complex numbers. */
final class ComplexRows {
  private ComplexRows() {}

  static void addTo(Rows rows) {
    elementwise(rows);
    matrices(rows);
  }

  private static void elementwise(Rows rows) {
    rows.on(FLOATS, Case::vector, Case::vector)
        .add("complex", (a, b) -> ND.complex(a, b), "a + 1j * b", "xp.complex(a, b)");
    rows.on(SINGLE, at -> at.values(at.length(), 2))
        .add(
            "viewAsComplex",
            a -> a.viewAsComplex(),
            "a.view(xp.complex64)[:, 0]",
            "xp.view_as_complex(a)");
    rows.on(COMPLEX, Case::vector, Case::vector)
        .add("real", a -> a.real(), "a.real")
        .add("imag", a -> a.imag(), "a.imag")
        .add(
            "viewAsReal",
            a -> a.viewAsReal(),
            "a[:, None].view(a.real.dtype)",
            "xp.view_as_real(a)")
        .add("conj", a -> a.conj(), "a.conj()", "a.conj_physical()")
        .add("angle", a -> a.angle(), "xp.angle(a)")
        .add("abs", a -> a.abs(), "abs(a)")
        .add("add", (a, b) -> a.add(b), "a + b")
        .add("mul", (a, b) -> a.mul(b), "a * b")
        .add("mul/number", a -> a.mul(0.5), "a * 0.5")
        .add("div", (a, b) -> a.div(b), "a / b")
        .add("exp", a -> a.exp(), "xp.exp(a)")
        .add("sqrt", a -> a.sqrt(), "xp.sqrt(a)")
        .add("sum", a -> a.sum(), "a.sum()");
  }

  private static void matrices(Rows rows) {
    rows.on(COMPLEX, Case::square, Case::square).add("matmul", (a, b) -> a.matmul(b), "a @ b");
    rows.on(
            List.of(DType.COMPLEX128),
            at -> at.values(at.pick(5, 97, 400), at.pick(5, 97, 400)),
            at -> at.values(at.pick(5, 97, 400)))
        .add("solve", (a, b) -> a.solve(b), "xp.linalg.solve(a, b)")
        .add("svdvals", a -> a.svdvals(), "xp.linalg.svdvals(a)");
  }
}
