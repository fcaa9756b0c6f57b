package dev.tenure.graph;

import static dev.tenure.DType.FLOAT32;
import static dev.tenure.DType.FLOAT64;
import static dev.tenure.DType.INT64;

import dev.tenure.Generator;
import dev.tenure.Index;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.Shape;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * The simple statements of a {@link RandomProgram}. They are valid at any size from 2, and add only
 * small whole numbers, so that the order of a sum makes no difference.
 *
 * <p>A signature has a letter for the kind of each operand, and after {@code >} that of any result:
 * S is of rank 0, V of shape (n), M of shape (n, n), and R of rank 1 with any length.
 */
final class Statements {
  private Statements() {}

  /** Its {@code text} is a format for the names of the operands. */
  record Form(String signature, String text, BiFunction<NDArray[], Generator, NDArray> action) {}

  /** A form may have several signatures, with spaces between them. */
  private static Form form(String signatures, String text, Function<NDArray[], NDArray> action) {
    return new Form(signatures, text, (x, generator) -> action.apply(x));
  }

  static NDArray small(NDArray x) {
    return x.remainder(5).sub(2);
  }

  private static NDArray index(NDArray x) {
    return x.astype(INT64).remainder(4).sub(2);
  }

  private static final double[] THREE = {3};
  private static final String UNARY = "S>S V>V M>M R>R";
  private static final String BINARY = "SS>S VV>V MM>M MM>M MV>M VM>M MS>M SV>V RS>R";

  static final List<Form> COMPUTATIONS =
      List.of(
          form(BINARY, "%s.add(%s)", x -> x[0].add(x[1])),
          form(BINARY, "%s.sub(%s)", x -> x[0].sub(x[1])),
          form(BINARY, "small(%s).mul(small(%s))", x -> small(x[0]).mul(small(x[1]))),
          form(UNARY, "%s.add(1)", x -> x[0].add(1)),
          form(UNARY, "%s.negative()", x -> x[0].negative()),
          form(UNARY, "%s.copy()", x -> x[0].copy()),
          form(UNARY, "ND.onesLike(%s)", x -> ND.onesLike(x[0])),
          form(
              UNARY,
              "small(%s).astype(FLOAT32).astype(FLOAT64)",
              x -> small(x[0]).astype(FLOAT32).astype(FLOAT64)),
          form(
              "MMV>M VSV>V SSS>S",
              "ND.where(%s.greater(0), %s, %s)",
              x -> ND.where(x[0].greater(0), x[1], x[2])),
          form("V>S M>S R>S", "small(%s).sum()", x -> small(x[0]).sum()),
          form("M>V", "small(%s).sum(0)", x -> small(x[0]).sum(0)),
          form("V>V M>M", "small(%s).cumulativeSum(0)", x -> small(x[0]).cumulativeSum(0)),
          form(
              "MM>M MV>V VM>V VV>S",
              "small(%s).matmul(small(%s))",
              x -> small(x[0]).matmul(small(x[1]))),
          form("MS>V VS>S MV>M VV>V", "%s.get(index(%s))", x -> x[0].get(index(x[1]))),
          form(">S", "ND.array(new double[] {3}, Shape.of())", x -> ND.array(THREE, Shape.of())),
          form("VM>V SR>S", "%s.add(ND.dimOf(%s, 0))", x -> x[0].add(ND.dimOf(x[1], 0))),
          form("V>V M>M", "%s.roll(1, 0)", x -> x[0].roll(1, 0)));

  static final List<Form> VIEWS =
      List.of(
          form(UNARY, "%s.get(\"...\")", x -> x[0].get("...")),
          form("M>M", "%s.transpose()", x -> x[0].transpose()),
          form("V>V M>M R>R", "%s.get(\"::-1\")", x -> x[0].get("::-1")),
          form("M>V V>S", "%s.get(\"0\")", x -> x[0].get("0")),
          form("M>V V>S", "%s.get(\"..., -1\")", x -> x[0].get("..., -1")),
          form("M>V", "%s.diagonal()", x -> x[0].diagonal()),
          form(
              "VM>M SM>M SV>V",
              "ND.broadcastArrays(List.of(%s, %s)).get(0)",
              x -> ND.broadcastArrays(List.of(x[0], x[1])).get(0)),
          form("M>R V>R", "%s.reshape(-1).get(\"1:\")", x -> x[0].reshape(-1).get("1:")));

  static final List<Form> WRITES =
      List.of(
          form("SS VV MM MM", "%s.assign(%s)", x -> x[0].assign(x[1])),
          form("SS VV MM MV", "%1$s.assign(%1$s.add(%2$s))", x -> x[0].assign(x[0].add(x[1]))),
          form("MV MS VS", "%s.set(\"0\", %s)", x -> x[0].set("0", x[1])),
          form("MV VS", "%s.set(\"..., -1\", %s)", x -> x[0].set("..., -1", x[1])),
          form("MM MV VV", "%s.set(\"::-1\", %s)", x -> x[0].set("::-1", x[1])),
          form("MM VV", "%s.set(\"1:\", %s.get(\":-1\"))", x -> x[0].set("1:", x[1].get(":-1"))),
          form("M V", "%1$s.set(\"1\", %1$s.get(\"0\"))", x -> x[0].set("1", x[0].get("0"))),
          form("MSV VSS MVM VVV", "%s.set(index(%s), %s)", x -> x[0].set(index(x[1]), x[2])));

  static final List<Form> MASKS =
      List.of(
          form("MM>R VV>R", "%s.get(%s.greater(0))", x -> x[0].get(x[1].greater(0))),
          form(
              "VS>R",
              "%s.get(Index.between(index(%s), null))",
              x -> x[0].get(Index.between(index(x[1]), null))),
          form("MMS VVS MVV", "%s.set(%s.less(0), %s)", x -> x[0].set(x[1].less(0), x[2])));

  static final List<Form> DRAWS =
      List.of(new Form("S>S V>V M>M", "generator.dropout(%s)", (x, from) -> from.dropout(x[0])));
}
