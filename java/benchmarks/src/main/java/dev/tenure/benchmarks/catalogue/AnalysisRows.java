package dev.tenure.benchmarks.catalogue;

import static dev.tenure.benchmarks.catalogue.Rows.DOUBLE;

import dev.tenure.DType;
import dev.tenure.Generator;
import dev.tenure.ND;
import dev.tenure.ResourceScope;
import dev.tenure.benchmarks.twins.Input;

/** Everyday statistics, numerical methods, and functions of matrices. */
final class AnalysisRows {
  private static final Generator GENERATOR = ResourceScope.unscoped(() -> Generator.of(1));

  private AnalysisRows() {}

  static void addTo(Rows rows) {
    helpers(rows);
    statistics(rows);
    numerical(rows);
    matrices(rows);
  }

  private static void helpers(Rows rows) {
    rows.on(DOUBLE, Case::vector, Case::vector)
        .add("clipMin", a -> a.clipMin(0), "xp.at_least(a, 0)")
        .add("clipMax", a -> a.clipMax(0), "a.clip(None, 0)")
        .add("deg2rad", a -> a.deg2rad(), "xp.deg2rad(a)")
        .add("rad2deg", a -> a.rad2deg(), "xp.rad2deg(a)")
        .add("nanToNum", a -> a.nanToNum(), "xp.nan_to_num(a)")
        .add("spacing", a -> a.spacing(), "xp.spacing(a)", "")
        .add("isposinf", a -> a.isposinf(), "xp.isposinf(a)")
        .add("isneginf", a -> a.isneginf(), "xp.isneginf(a)")
        .add("arrayEqual", a -> a.arrayEqual(a), "xp.array_equal(a, a)", "")
        .add(
            "logspace",
            a -> ND.logspace(DType.FLOAT64, 0, 1, a.size()),
            "xp.logspace(0, 1, len(a))");
  }

  private static void statistics(Rows rows) {
    rows.on(DOUBLE, Case::vector, Case::positive)
        .add("ptp", a -> a.ptp(), "xp.ptp(a)", "a.max() - a.min()")
        .add("average", (a, b) -> a.average(b), "xp.average(a, weights=b)", "")
        .add("nanmin", a -> a.nanmin(), "xp.nanmin(a)", "")
        .add("nanmax", a -> a.nanmax(), "xp.nanmax(a)", "")
        .add("nanvar", a -> a.nanvar(), "xp.nanvar(a)", "")
        .add("nanstd", a -> a.nanstd(), "xp.nanstd(a)", "")
        .add("histogram", a -> a.histogram(50).counts(), "xp.histogram(a, 50)[0]");
    rows.on(DOUBLE, Case::keys)
        .add("nanmedian", a -> a.nanmedian(), "xp.nanmedian(a)", "xp.nanquantile(a, 0.5)")
        .add("nanquantile", a -> a.nanquantile(0.9), "xp.nanquantile(a, 0.9)");
    rows.on(DOUBLE, at -> at.values(at.pick(3, 10, 50), at.pick(7, 3001, 80_001)))
        .add("cov", a -> a.cov(), "xp.cov(a)")
        .add("corrcoef", a -> a.corrcoef(), "xp.corrcoef(a)");
    rows.on(DOUBLE, at -> at.values(100), at -> Input.below(100, at.length()), Case::vector)
        .add("scatterMax", (a, b, c) -> a.scatterMax(b, c), "", "a.scatter_reduce(0, b, c, 'amax')")
        .add(
            "scatterMin", (a, b, c) -> a.scatterMin(b, c), "", "a.scatter_reduce(0, b, c, 'amin')");
    rows.on(DOUBLE, Case::keys)
        .drawing()
        .add("choice", a -> GENERATOR.choice(a, a.shape()), "xp.generator.choice(a, len(a))", "");
  }

  private static void numerical(Rows rows) {
    rows.on(DOUBLE, Case::vector, at -> at.values(at.pick(5, 101, 1001)).thatIs(Input.Kind.SORTED))
        .add("interp", (a, b) -> ND.interp(a, b, b), "xp.interp(a, b, b)", "")
        .add("gradient", a -> a.gradient(), "xp.gradient(a)", "xp.gradient(a)[0]")
        .add("trapezoid", a -> a.trapezoid(), "xp.trapezoid(a)");
    rows.on(DOUBLE, Case::vector, at -> at.values(at.pick(3, 31, 31)))
        .add("convolve", (a, b) -> a.convolve(b), "xp.convolve(a, b)", "")
        .add("correlate", (a, b) -> a.correlate(b), "xp.correlate(a, b)", "");
    rows.on(DOUBLE, Case::vector, at -> at.values(5))
        .add("polyval", (a, b) -> ND.polyval(b, a), "xp.polyval(b, a)", "");
    rows.on(
            DOUBLE,
            at -> at.values(at.pick(17, 30_011, 500_009)),
            at -> at.values(at.pick(17, 30_011, 500_009)))
        .add("polyfit", (a, b) -> ND.polyfit(a, b, 3), "xp.polyfit(a, b, 3)", "");
  }

  private static void matrices(Rows rows) {
    rows.on(DOUBLE, Case::matrix, Case::row)
        .add("diag", (a, b) -> b.diag(), "xp.diag(b)")
        .add(
            "fillDiagonal",
            a -> a.fillDiagonal(0),
            "xp.fill_diagonal(x := a.copy(), 0) or x",
            "a.clone().fill_diagonal_(0)")
        .add("matrixNorm", a -> a.matrixNorm(), "xp.linalg.matrix_norm(a)");
    rows.on(DOUBLE, at -> at.values(at.pick(2, 13, 45), at.pick(2, 13, 45)))
        .add("kron", a -> a.kron(a), "xp.kron(a, a)");
    rows.on(DOUBLE, Case::points, Case::points)
        .add("cross", (a, b) -> a.cross(b), "xp.linalg.cross(a, b)");
    rows.on(DOUBLE, Case::system)
        .add("matrixPower", a -> a.matrixPower(5), "xp.linalg.matrix_power(a, 5)")
        .add("matrixRank", a -> a.matrixRank(), "xp.linalg.matrix_rank(a)")
        .add("nuclearNorm", a -> a.nuclearNorm(), "xp.linalg.matrix_norm(a, ord='nuc')");
    rows.on(DOUBLE, at -> at.values(at.pick(5, 67, 300), at.pick(5, 67, 300)))
        .add("eig", a -> a.eig().values().abs().max(), "abs(xp.linalg.eig(a)[0]).max()")
        .add("eigvals", a -> a.eigvals().abs().max(), "abs(xp.linalg.eigvals(a)).max()");
  }
}
