package dev.tenure.benchmarks.catalogue;

import static dev.tenure.benchmarks.catalogue.Rows.BOOLEAN;
import static dev.tenure.benchmarks.catalogue.Rows.DOUBLE;
import static dev.tenure.benchmarks.catalogue.Rows.EVERY;
import static dev.tenure.benchmarks.catalogue.Rows.FLOATS;
import static dev.tenure.benchmarks.catalogue.Rows.INTEGERS;
import static dev.tenure.benchmarks.catalogue.Rows.NUMBERS;

import dev.tenure.ND;

/** Arithmetic, functions, logic and bits. */
final class ElementwiseRows {
  private ElementwiseRows() {}

  static void addTo(Rows rows) {
    arithmetic(rows);
    functions(rows);
    logic(rows);
    layouts(rows);
  }

  private static void arithmetic(Rows rows) {
    rows.on(EVERY, Case::vector, Case::vector)
        .add("add", (a, b) -> a.add(b), "a + b")
        .add("less", (a, b) -> a.less(b), "a < b");
    rows.on(EVERY, Case::vector).add("mul/number", a -> a.mul(3), "a * 3");
    rows.on(NUMBERS, Case::vector, Case::positive)
        .add("sub", (a, b) -> a.sub(b), "a - b")
        .add("mul", (a, b) -> a.mul(b), "a * b")
        .add("div", (a, b) -> a.div(b), "a / b")
        .add("floorDivide", (a, b) -> a.floorDivide(b), "a // b")
        .add("remainder", (a, b) -> a.remainder(b), "a % b")
        .add("maximum", (a, b) -> a.maximum(b), "xp.maximum(a, b)")
        .add("minimum", (a, b) -> a.minimum(b), "xp.minimum(a, b)");
    rows.on(INTEGERS, Case::vector)
        .add("floorDivide/number", a -> a.floorDivide(7), "a // 7")
        .add("remainder/number", a -> a.remainder(7), "a % 7");
    rows.on(NUMBERS, Case::positive, Case::positive).add("pow", (a, b) -> a.pow(b), "a ** b");
    rows.on(NUMBERS, Case::vector)
        .add("pow/cube", a -> a.pow(3), "a ** 3")
        .add("clip", a -> a.clip(0, 50), "a.clip(0, 50)")
        .add("negative", a -> a.negative(), "xp.negative(a)")
        .add("abs", a -> a.abs(), "xp.abs(a)")
        .add("positive", a -> a.positive(), "xp.positive(a)")
        .add("sign", a -> a.sign(), "xp.sign(a)")
        .add("square", a -> a.square(), "xp.square(a)");
    rows.on(FLOATS, Case::positive)
        .add("round/decimals", a -> a.round(2), "xp.round(a, decimals=2)")
        .add("reciprocal", a -> a.reciprocal(), "xp.reciprocal(a)")
        .add("floor", a -> a.floor(), "xp.floor(a)")
        .add("ceil", a -> a.ceil(), "xp.ceil(a)")
        .add("trunc", a -> a.trunc(), "xp.trunc(a)")
        .add("round", a -> a.round(), "xp.round(a)");
  }

  private static void functions(Rows rows) {
    rows.on(FLOATS, Case::vector)
        .add("exp", a -> a.exp(), "xp.exp(a)")
        .add("expm1", a -> a.expm1(), "xp.expm1(a)")
        .add("sin", a -> a.sin(), "xp.sin(a)")
        .add("cos", a -> a.cos(), "xp.cos(a)")
        .add("tan", a -> a.tan(), "xp.tan(a)")
        .add("asin", a -> a.asin(), "xp.asin(a)")
        .add("acos", a -> a.acos(), "xp.acos(a)")
        .add("atan", a -> a.atan(), "xp.atan(a)")
        .add("sinh", a -> a.sinh(), "xp.sinh(a)")
        .add("cosh", a -> a.cosh(), "xp.cosh(a)")
        .add("tanh", a -> a.tanh(), "xp.tanh(a)")
        .add("asinh", a -> a.asinh(), "xp.asinh(a)")
        .add("atanh", a -> a.atanh(), "xp.atanh(a)");
    rows.on(FLOATS, Case::positive)
        .add("log", a -> a.log(), "xp.log(a)")
        .add("log1p", a -> a.log1p(), "xp.log1p(a)")
        .add("log2", a -> a.log2(), "xp.log2(a)")
        .add("log10", a -> a.log10(), "xp.log10(a)")
        .add("sqrt", a -> a.sqrt(), "xp.sqrt(a)")
        .add("acosh", a -> a.acosh(), "xp.acosh(a)");
    rows.on(FLOATS, Case::vector, Case::vector)
        .add("atan2", (a, b) -> a.atan2(b), "xp.atan2(a, b)")
        .add("hypot", (a, b) -> a.hypot(b), "xp.hypot(a, b)")
        .add("logaddexp", (a, b) -> a.logaddexp(b), "xp.logaddexp(a, b)")
        .add("copysign", (a, b) -> a.copysign(b), "xp.copysign(a, b)")
        .add("nextafter", (a, b) -> a.nextafter(b), "xp.nextafter(a, b)");
  }

  private static void logic(Rows rows) {
    rows.on(FLOATS, Case::vector, Case::vector)
        .add("equal", (a, b) -> a.equal(b), "a == b")
        .add("notEqual", (a, b) -> a.notEqual(b), "a != b")
        .add("lessEqual", (a, b) -> a.lessEqual(b), "a <= b")
        .add("greaterEqual", (a, b) -> a.greaterEqual(b), "a >= b")
        .add("isclose", (a, b) -> a.isclose(b), "xp.isclose(a, b)")
        .add("allclose", (a, b) -> a.allclose(b), "xp.allclose(a, b)");
    rows.on(FLOATS, Case::vector)
        .add("greater", a -> a.greater(0.5), "a > 0.5")
        .add("isnan", a -> a.isnan(), "xp.isnan(a)")
        .add("isinf", a -> a.isinf(), "xp.isinf(a)")
        .add("isfinite", a -> a.isfinite(), "xp.isfinite(a)")
        .add("signbit", a -> a.signbit(), "xp.signbit(a)");
    rows.on(FLOATS, Case::mask, Case::vector, Case::vector)
        .add("where", (a, b, c) -> ND.where(a, b, c), "xp.where(a, b, c)");
    rows.on(BOOLEAN, Case::vector, Case::vector)
        .add("logicalAnd", (a, b) -> a.logicalAnd(b), "xp.logical_and(a, b)")
        .add("logicalOr", (a, b) -> a.logicalOr(b), "xp.logical_or(a, b)")
        .add("logicalXor", (a, b) -> a.logicalXor(b), "xp.logical_xor(a, b)")
        .add("logicalNot", a -> a.logicalNot(), "~a");
    rows.on(INTEGERS, Case::vector, Case::positive)
        .add("bitwiseAnd", (a, b) -> a.bitwiseAnd(b), "a & b")
        .add("bitwiseOr", (a, b) -> a.bitwiseOr(b), "a | b")
        .add("bitwiseXor", (a, b) -> a.bitwiseXor(b), "a ^ b")
        .add("bitwiseLeftShift", (a, b) -> a.bitwiseLeftShift(b), "a << b")
        .add("bitwiseRightShift", (a, b) -> a.bitwiseRightShift(b), "a >> b")
        .add("bitwiseInvert", a -> a.bitwiseInvert(), "~a");
  }

  private static void layouts(Rows rows) {
    rows.on(FLOATS, Case::matrix, Case::row, Case::column)
        .add("sub/row", (a, b) -> a.sub(b), "a - b")
        .add("sub/column", (a, b, c) -> a.sub(c), "a - c")
        .add("sub/outer", (a, b, c) -> b.sub(c), "b - c")
        .add("sub/slices", a -> a.get("1:, 1:").sub(a.get(":-1, :-1")), "a[1:, 1:] - a[:-1, :-1]")
        .add(
            "sub/alternate",
            a -> a.get(":, 1::2").sub(a.get(":, :-1:2")),
            "a[:, 1::2] - a[:, :-1:2]");
    rows.on(FLOATS, Case::points, at -> at.values(3), at -> at.values(at.length() / 3, 1))
        .add("sub/short-row", (a, b) -> a.sub(b), "a - b")
        .add("sub/short-column", (a, b, c) -> a.sub(c), "a - c");
    rows.on(DOUBLE, Case::vector, Case::mask).add("mul/mask", (a, b) -> a.mul(b), "a * b");
  }
}
