package dev.tenure.benchmarks.catalogue;

import static dev.tenure.benchmarks.catalogue.Rows.DOUBLE;
import static dev.tenure.benchmarks.catalogue.Rows.FLOATS;

import dev.tenure.DType;
import dev.tenure.ND;
import dev.tenure.benchmarks.twins.Input;
import java.util.List;

/** Products and factorizations. */
final class AlgebraRows {
  private AlgebraRows() {}

  static void addTo(Rows rows) {
    products(rows);
    narrowProducts(rows);
    factorizations(rows);
  }

  private static void products(Rows rows) {
    rows.on(FLOATS, Case::square, Case::square, Case::square)
        .add("matmul", (a, b) -> a.matmul(b), "a @ b")
        .add("tensordot", (a, b) -> a.tensordot(b, 1), "xp.tensordot(a, b, 1)")
        .add(
            "tensordotAxes",
            (a, b) -> a.tensordotAxes(b, new int[] {0}, 1),
            "xp.tensordot(a, b, ([0], [1]))")
        .add(
            "einsum", (a, b) -> ND.einsum("ij,ij->i", List.of(a, b)), "xp.einsum('ij,ij->i', a, b)")
        .add(
            "einsum/three",
            (a, b, c) -> ND.einsum("ij,jk,ik->i", List.of(a, b, c)),
            "xp.einsum('ij,jk,ik->i', a, b, c, optimize=True)",
            "xp.einsum('ij,jk,ik->i', a, b, c)")
        .add("vecdot", (a, b) -> a.vecdot(b), "xp.linalg.vecdot(a, b)")
        .add("trace", a -> a.trace(), "a.trace()");
    rows.on(FLOATS, Case::positive, Case::positive)
        .add("matmul/vectors", (a, b) -> a.matmul(b), "a @ b");
    rows.on(FLOATS, Case::matrix, Case::row)
        .add("matmul/vector", (a, b) -> a.matmul(b), "a @ b")
        .add(
            "matmul/gram",
            a -> a.get(":, :200").transpose().matmul(a.get(":, :200")),
            "a[:, :200].T @ a[:, :200]")
        .add("outer", (a, b) -> b.outer(b), "xp.outer(b, b)");
    rows.on(FLOATS, at -> at.values(at.side()), Case::matrix)
        .add("matmul/by-vector", (a, b) -> a.matmul(b), "a @ b");
    rows.on(FLOATS, Case::points, at -> at.values(3, 3))
        .add("matmul/points", (a, b) -> a.matmul(b), "a @ b")
        .add("matmul/points-gram", a -> a.transpose().matmul(a), "a.T @ a");
  }

  /** NumPy has no quick product of these. */
  private static void narrowProducts(Rows rows) {
    List<DType> halves = List.of(DType.FLOAT16, DType.BFLOAT16);
    rows.on(
            List.of(DType.FLOAT16, DType.BFLOAT16, DType.INT8, DType.INT32, DType.INT64),
            Case::square,
            Case::square)
        .add("matmul", (a, b) -> a.matmul(b), "", "a @ b");
    rows.on(
            halves,
            at -> at.values(1, 2 * at.side()),
            at -> at.values(2 * at.side(), 2 * at.side()))
        .add("matmul/one-row", (a, b) -> a.matmul(b), "", "a @ b")
        .add("matmul/linear", (a, b) -> a.matmul(b.transpose()), "", "a @ b.T");
  }

  private static void factorizations(Rows rows) {
    rows.on(DOUBLE, Case::system, at -> at.values(at.system().shape().dim(0)))
        .add("solve", (a, b) -> a.solve(b), "xp.linalg.solve(a, b)")
        .add("inv", a -> a.inv(), "xp.linalg.inv(a)")
        .add("slogdet", a -> a.slogdet().get(1), "xp.linalg.slogdet(a)[1]")
        .add("cholesky", a -> a.cholesky(), "xp.linalg.cholesky(a)")
        .add("qr", a -> a.qr().get(0), "xp.linalg.qr(a)[0]")
        .add("svd", a -> a.svd().get(1), "xp.linalg.svd(a)[1]")
        .add("svdvals", a -> a.svdvals(), "xp.linalg.svdvals(a)")
        .add("eigh", a -> a.eigh().get(0), "xp.linalg.eigh(a)[0]")
        .add("eigvalsh", a -> a.eigvalsh(), "xp.linalg.eigvalsh(a)")
        .add("pinv", a -> a.pinv(), "xp.linalg.pinv(a)");
    rows.on(DOUBLE, at -> at.values(at.pick(1, 200, 20_000), 3, 3).thatIs(Input.Kind.DEFINITE))
        .add("det", a -> a.det(), "xp.linalg.det(a)")
        .add("inv/batch", a -> a.inv(), "xp.linalg.inv(a)");
    rows.on(
            DOUBLE,
            at -> at.values(at.pick(9, 999, 20_001), at.pick(3, 11, 51)),
            at -> at.values(at.pick(9, 999, 20_001), 1))
        .add(
            "lstsq",
            (a, b) -> a.lstsq(b).get(0),
            "xp.linalg.lstsq(a, b)[0]",
            "xp.linalg.lstsq(a, b, driver='gelsd')[0]");
  }
}
