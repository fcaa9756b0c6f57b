package dev.tenure.benchmarks;

import static dev.tenure.DType.FLOAT32;
import static dev.tenure.DType.FLOAT64;
import static dev.tenure.benchmarks.Library.DJL;
import static dev.tenure.benchmarks.Library.ND4J;
import static dev.tenure.benchmarks.Library.NUMPY;
import static dev.tenure.benchmarks.Library.PYTORCH;
import static dev.tenure.benchmarks.Operation.ADD;
import static dev.tenure.benchmarks.Operation.EMPTY_SCOPE;
import static dev.tenure.benchmarks.Operation.EXP;
import static dev.tenure.benchmarks.Operation.MATMUL;
import static dev.tenure.benchmarks.Operation.SOFTMAX;
import static dev.tenure.benchmarks.Operation.SUM;
import static dev.tenure.benchmarks.Operation.TANH;
import static dev.tenure.benchmarks.Operation.WORKSPACE_CYCLE;
import static dev.tenure.benchmarks.Target.times;

import dev.tenure.DType;
import dev.tenure.Shape;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What is timed, and the targets. */
final class Workloads {
  private Workloads() {}

  /** Workloads whose speed-ups also have a target for their geometric mean. */
  record Suite(String name, Target target, List<Workload> members) {}

  private static final Shape SMALL = Shape.of(16);
  private static final Shape MEDIUM = Shape.of(1 << 20);
  private static final Shape LARGE = Shape.of(1 << 24);

  private static final Workload SMALL_ADD =
      Workload.of("add-16", ADD, FLOAT32, SMALL, SMALL)
          .aimingAt(times(3, NUMPY), times(10, DJL), times(50, ND4J));

  private static final List<Workload> OVERHEADS =
      List.of(
          Workload.of("empty-scope", EMPTY_SCOPE, FLOAT32, SMALL),
          SMALL_ADD,
          SMALL_ADD.fromThreads(2).aimingAt(new Target.OverWorkload(1.7, SMALL_ADD)),
          Workload.of(
              "workspace-cycle",
              WORKSPACE_CYCLE,
              FLOAT32,
              Shape.of(32, 64),
              Shape.of(64, 256),
              Shape.of(256)));

  private static final List<Workload> ARRAY_PASSES =
      List.of(
          kernel("add-1M", ADD, FLOAT32, MEDIUM, MEDIUM),
          kernel("add-16M", ADD, FLOAT32, LARGE, LARGE),
          kernel("exp-1M", EXP, FLOAT32, MEDIUM),
          kernel("exp-16M", EXP, FLOAT32, LARGE),
          kernel("tanh-1M", TANH, FLOAT32, MEDIUM),
          kernel("tanh-16M", TANH, FLOAT32, LARGE),
          kernel("softmax-1M", SOFTMAX, FLOAT32, square(1024)),
          kernel("softmax-16M", SOFTMAX, FLOAT32, square(4096)),
          kernel("sum-1M", SUM, FLOAT32, MEDIUM),
          kernel("sum-16M", SUM, FLOAT32, LARGE));

  private static final List<Workload> PRODUCTS =
      List.of(
          kernel("matmul-f32-512", MATMUL, FLOAT32, square(512), square(512)),
          kernel("matmul-f32-2048", MATMUL, FLOAT32, square(2048), square(2048)),
          kernel("matmul-f64-512", MATMUL, FLOAT64, square(512), square(512)),
          kernel("matmul-f64-2048", MATMUL, FLOAT64, square(2048), square(2048)));

  private static final Shape MATRIX = square(2048);
  private static final Shape HEADS = Shape.of(8, 12, 128, 64);

  private static final List<Workload> EVERYDAY =
      List.of(
          Workload.of("sum-100-to-double", Operation.SUM_TO_NUMBER, FLOAT32, Shape.of(100))
              .aimingAt(times(5, NUMPY)),
          kernel("broadcast-add", ADD, FLOAT32, MATRIX, Shape.of(2048)),
          kernel("transposed-copy", Operation.TRANSPOSED_COPY, FLOAT32, MATRIX),
          kernel("sum-first-axis", Operation.SUM_FIRST_AXIS, FLOAT32, MATRIX),
          kernel("sum-last-axis", Operation.SUM_LAST_AXIS, FLOAT32, MATRIX),
          kernel("row-gather", Operation.GATHER_ROWS, FLOAT32, Shape.of(8193, 512), Shape.of(4096)),
          kernel("cast-to-f64", Operation.CAST_TO_FLOAT64, FLOAT32, MATRIX),
          kernel("top-10", Operation.TOP_TEN, FLOAT32, Shape.of(1024, 4096)),
          kernel("sort-1M", Operation.SORT, FLOAT32, MEDIUM),
          kernel("sort-rows", Operation.SORT, FLOAT32, square(1024)),
          kernel(
              "layer-norm",
              Operation.LAYER_NORM,
              FLOAT32,
              Shape.of(4096, 1024),
              Shape.of(1024),
              Shape.of(1024)),
          kernel("attention", Operation.ATTENTION, FLOAT32, HEADS, HEADS, HEADS),
          Workload.of(
                  "conv2d",
                  Operation.CONV2D,
                  FLOAT32,
                  Shape.of(8, 64, 56, 56),
                  Shape.of(64, 64, 3, 3))
              .aimingAt(times(0.9, PYTORCH)),
          kernel("load-1GiB", Operation.LOAD, FLOAT32, MEDIUM));

  private static final Workload EAGER_RUN = program("eager", Operation.LONG_PROGRAM, 1000);
  private static final Workload FIRST_CALL =
      program("first-call", Operation.FIRST_CALL, 1000).aimingAt(new Target.Within(20, EAGER_RUN));

  /** These names, and no others, begin with "graph". */
  private static final List<Workload> GRAPHS =
      List.of(
          chain("graph-chain-1M", MEDIUM),
          chain("graph-chain-16M", LARGE),
          EAGER_RUN,
          FIRST_CALL,
          // Linear growth, with a fifth to spare for a graph that outgrows the processor's caches.
          program("first-call", Operation.FIRST_CALL, 10_000)
              .aimingAt(new Target.Within(12, FIRST_CALL)),
          kernel(
              "graph-constant-matmul",
              Operation.CONSTANT_MATMUL,
              FLOAT32,
              Shape.of(16, 384),
              Shape.of(384, 1536)),
          training("graph-adamw-small", 32, 64, 128, 10).aimingAt(times(8, PYTORCH)),
          training("graph-adamw-large", 256, 784, 1024, 1024, 10).aimingAt(times(1.2, PYTORCH)),
          miniLm(1, 16),
          miniLm(8, 128),
          Workload.of("graph-distilgpt2", Operation.GENERATE, FLOAT32, Shape.of(16), Shape.of(48))
              .aimingAt(times(1.2, PYTORCH)));

  static final List<Workload> ALL =
      Stream.of(OVERHEADS, ARRAY_PASSES, PRODUCTS, EVERYDAY, GRAPHS).flatMap(List::stream).toList();

  static final List<Suite> SUITES =
      List.of(new Suite("add to sum, 1M and 16M", times(1.5, NUMPY, PYTORCH), ARRAY_PASSES));

  /** The workloads in whose name a regular expression is found. */
  static List<Workload> matching(String filter) {
    Pattern pattern = Pattern.compile(filter);
    return ALL.stream().filter(workload -> pattern.matcher(workload.name()).find()).toList();
  }

  static Workload named(String name) {
    return ALL.stream().filter(workload -> workload.name().equals(name)).findAny().orElseThrow();
  }

  /** Work that a kernel dominates, where Tenure must at least keep up with the Python peers. */
  private static Workload kernel(String name, Operation operation, DType dtype, Shape... operands) {
    return Workload.of(name, operation, dtype, operands).aimingAt(times(0.9, NUMPY, PYTORCH));
  }

  private static Workload chain(String name, Shape shape) {
    return Workload.of(name, Operation.CHAIN, FLOAT32, shape, shape)
        .aimingAt(times(2.5, NUMPY, PYTORCH), times(1, Library.INDUCTOR));
  }

  private static Workload program(String how, Operation operation, int operations) {
    Shape vector = Shape.of(1000);
    String name = "graph-" + how + "-" + operations;
    return Workload.of(name, operation, FLOAT32, vector, vector, Shape.of(operations / 4));
  }

  private static Workload training(String name, long batch, long... widths) {
    Stream<Shape> data = Stream.of(Shape.of(batch, widths[0]), Shape.of(batch));
    Stream<Shape> weights =
        IntStream.range(1, widths.length).mapToObj(i -> Shape.of(widths[i - 1], widths[i]));
    Shape[] operands = Stream.concat(data, weights).toArray(Shape[]::new);
    return Workload.of(name, Operation.ADAMW_STEP, FLOAT32, operands);
  }

  private static Workload miniLm(long batch, long length) {
    String name = "graph-minilm-" + batch + "x" + length;
    return Workload.of(name, Operation.EMBED, FLOAT32, Shape.of(batch, length))
        .aimingAt(times(1.2, PYTORCH), times(0.9, Library.ONNX));
  }

  private static Shape square(long side) {
    return Shape.of(side, side);
  }
}
