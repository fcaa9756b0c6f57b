package dev.tenure.benchmarks;

import static dev.tenure.DType.BFLOAT16;
import static dev.tenure.DType.FLOAT16;
import static dev.tenure.DType.FLOAT32;
import static dev.tenure.DType.FLOAT64;
import static dev.tenure.DType.INT32;
import static dev.tenure.DType.INT64;
import static dev.tenure.DType.INT8;
import static dev.tenure.benchmarks.Library.DJL;
import static dev.tenure.benchmarks.Library.ND4J;
import static dev.tenure.benchmarks.Library.NUMPY;
import static dev.tenure.benchmarks.Library.PYTORCH;
import static dev.tenure.benchmarks.Operand.square;
import static dev.tenure.benchmarks.Operation.ADD;
import static dev.tenure.benchmarks.Operation.ARGMAX;
import static dev.tenure.benchmarks.Operation.EXP;
import static dev.tenure.benchmarks.Operation.MATMUL;
import static dev.tenure.benchmarks.Operation.MAX;
import static dev.tenure.benchmarks.Operation.SCALE;
import static dev.tenure.benchmarks.Operation.SOFTMAX;
import static dev.tenure.benchmarks.Operation.SUM;
import static dev.tenure.benchmarks.Operation.TANH;
import static dev.tenure.benchmarks.Target.times;

import dev.tenure.DType;
import java.util.Collections;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What is timed, and the targets. */
final class Workloads {
  private Workloads() {}

  /** Workloads under one heading, and the grid that shows them, if they have one. */
  record Section(String title, List<Workload> workloads, Optional<Grid> grid) {
    static Section of(String title, Workload... workloads) {
      return new Section(title, List.of(workloads), Optional.empty());
    }

    static Section of(String title, Grid grid) {
      return new Section(title, grid.members(), Optional.of(grid));
    }
  }

  private static final Target LEVEL = times(0.95, NUMPY, PYTORCH);
  private static final Target NEAR = times(0.9, NUMPY, PYTORCH);
  private static final Target AT_CEILING = new Target.OfCeiling(0.85);

  private static final Operand SMALL = Operand.of(16);
  private static final Operand MEDIUM = Operand.of(1 << 20);
  private static final Operand LARGE = Operand.of(1 << 24);
  private static final Operand MATRIX = square(2048);
  private static final Operand HEADS = Operand.of(8, 12, 128, 64);

  private static final Workload SMALL_ADD =
      isolated("add-16", ADD, SMALL, SMALL)
          .aimingAt(times(6, NUMPY), times(15, PYTORCH), times(15, DJL), times(50, ND4J));
  private static final Workload MIXED =
      isolated("mixed", Operation.MIXED, square(64), Operand.of(1 << 16));

  private static final Section CALLS =
      Section.of(
          "Small calls and threads",
          isolated("empty-scope", Operation.EMPTY_SCOPE, SMALL),
          SMALL_ADD,
          SMALL_ADD.fromThreads(2).aimingAt(new Target.OverWorkload(1.7, SMALL_ADD)),
          isolated("sum-100-to-double", Operation.SUM_TO_NUMBER, Operand.of(100))
              .aimingAt(times(5, NUMPY)),
          isolated(
              "workspace-cycle",
              Operation.WORKSPACE_CYCLE,
              Operand.of(32, 64),
              Operand.of(64, 256),
              Operand.of(256)),
          MIXED.fromThreads(2),
          MIXED.fromThreads(32).aimingAt(new Target.OverWorkload(0.9, MIXED.fromThreads(2))));

  private static final Section JVM_PEERS =
      Section.of(
          "Beside the JVM's libraries",
          isolated("jvm-add-1M", ADD, MEDIUM, MEDIUM),
          isolated("jvm-exp-1M", EXP, MEDIUM),
          isolated("jvm-sum-1M", SUM, MEDIUM),
          isolated("jvm-matmul-512", MATMUL, square(512), square(512)));

  static final Grid SIZES = sizes();

  private static final Section LAYOUTS =
      Section.of(
          "Strided, broadcast and transposed operands",
          kernel("layout-add-row", ADD, MATRIX, Operand.of(2048)),
          kernel("layout-add-column", ADD, MATRIX, Operand.of(2048, 1)),
          kernel("layout-add-short-row", ADD, Operand.of(1 << 20, 3), Operand.of(3)),
          kernel("layout-add-alternate", ADD, MATRIX.alternate(), MATRIX.alternate()),
          kernel("layout-add-one-transposed", ADD, MATRIX, MATRIX.transposed()),
          kernel("layout-add-both-transposed", ADD, MATRIX.transposed(), MATRIX.transposed()),
          kernel("layout-exp-transposed", EXP, MATRIX.transposed()),
          kernel("layout-copy-transposed", Operation.COPY, MATRIX.transposed()),
          kernel("layout-sum-alternate", SUM, MATRIX.alternate()),
          kernel("layout-sum-transposed", SUM, MATRIX.transposed()),
          kernel("layout-sum-first-axis", Operation.SUM_FIRST_AXIS, MATRIX),
          kernel("layout-sum-last-axis", Operation.SUM_LAST_AXIS, MATRIX),
          kernel("layout-sum-short-rows", Operation.SUM_LAST_AXIS, Operand.of(1 << 20, 3)));

  private static final Section OTHERS =
      Section.of(
          "Other operations",
          kernel("softmax-1M", SOFTMAX, square(1024)),
          kernel("softmax-16M", SOFTMAX, square(4096)),
          kernel("row-gather", Operation.GATHER_ROWS, Operand.of(8193, 512), Operand.of(4096)),
          kernel("cast-to-f64", Operation.CAST_TO_FLOAT64, MATRIX),
          kernel("top-10", Operation.TOP_TEN, Operand.of(1024, 4096)),
          isolated(
                  "cosine-top-10",
                  Operation.NEAREST,
                  Operand.of(1000, 384),
                  Operand.of(1000, 384),
                  Operand.of(384))
              .aimingAt(times(1.2, NUMPY, PYTORCH)),
          kernel("sort-1M", Operation.SORT, MEDIUM),
          kernel("sort-rows", Operation.SORT, square(1024)),
          kernel(
              "layer-norm",
              Operation.LAYER_NORM,
              Operand.of(4096, 1024),
              Operand.of(1024),
              Operand.of(1024)),
          kernel("attention", Operation.ATTENTION, HEADS, HEADS, HEADS),
          kernel("conv2d", Operation.CONV2D, Operand.of(8, 64, 56, 56), Operand.of(64, 64, 3, 3)),
          kernel("load-1GiB", Operation.LOAD, MEDIUM).inIsolation());

  private static final Workload EAGER_RUN = program("eager", Operation.LONG_PROGRAM, 1000);
  private static final Workload FIRST_CALL =
      program("first-call", Operation.FIRST_CALL, 1000).aimingAt(new Target.Within(20, EAGER_RUN));

  private static final Workload SHORT_TABLE = setRow(82);

  /** These names, and no others, begin with "graph". */
  private static final Section GRAPHS =
      Section.of(
          "Compiled functions, training and models",
          chain("graph-chain-1M", MEDIUM, 1.5),
          chain("graph-chain-16M", LARGE, 1),
          EAGER_RUN,
          FIRST_CALL,
          // Linear growth, with a fifth to spare for a graph that outgrows the processor's caches.
          program("first-call", Operation.FIRST_CALL, 10_000)
              .aimingAt(new Target.Within(12, FIRST_CALL)),
          kernel(
                  "graph-constant-matmul",
                  Operation.CONSTANT_MATMUL,
                  Operand.of(16, 384),
                  Operand.of(384, 1536))
              .aimingAt(times(1.5, NUMPY, PYTORCH)),
          recurrent("graph-scan-rnn", Operation.RNN, 1),
          recurrent("graph-scan-gru", Operation.GRU, 3),
          SHORT_TABLE,
          setRow(8192).aimingAt(new Target.Within(1.2, SHORT_TABLE)),
          training("graph-adamw-small", 32, 64, 128, 10).aimingAt(times(15, PYTORCH)),
          training("graph-adamw-large", 256, 784, 1024, 1024, 10).aimingAt(times(1.2, PYTORCH)),
          miniLm(1, 16),
          miniLm(8, 128),
          isolated("graph-distilgpt2", Operation.GENERATE, Operand.of(16), Operand.of(48))
              .aimingAt(times(1.2, PYTORCH)));

  static final List<Section> SECTIONS =
      List.of(
          CALLS,
          Section.of("Sizes", SIZES),
          Section.of("Functions", functions()),
          Section.of("Dtypes", dtypes()),
          LAYOUTS,
          Section.of("Matrix products", products()),
          OTHERS,
          GRAPHS,
          JVM_PEERS);

  static final List<Workload> ALL =
      SECTIONS.stream().flatMap(section -> section.workloads().stream()).toList();

  /** The workloads in whose name a regular expression is found. */
  static List<Workload> matching(String filter) {
    Pattern pattern = Pattern.compile(filter);
    return ALL.stream().filter(workload -> pattern.matcher(workload.name()).find()).toList();
  }

  static Workload named(String name) {
    return ALL.stream().filter(workload -> workload.name().equals(name)).findAny().orElseThrow();
  }

  /** Elementwise operations and reductions, at each power of four. The last is past the cache. */
  private static Grid sizes() {
    List<String> columns =
        List.of("16", "64", "256", "1K", "4K", "16K", "64K", "256K", "1M", "4M", "16M");
    Map<String, List<Workload>> rows = new LinkedHashMap<>();
    for (Operation operation : List.of(ADD, SCALE, EXP, TANH, SUM, MAX, ARGMAX)) {
      for (DType dtype : List.of(FLOAT32, FLOAT64)) {
        String label = label(operation) + "-" + label(dtype);
        rows.put(
            label,
            IntStream.range(0, columns.size())
                .mapToObj(
                    i -> {
                      Workload workload =
                          vectors(
                              "size-" + label + "-" + columns.get(i),
                              operation,
                              dtype,
                              16L << (2 * i));
                      return i == columns.size() - 1
                          ? workload.aimingAt(LEVEL, AT_CEILING)
                          : workload.aimingAt(LEVEL);
                    })
                .toList());
      }
    }
    return new Grid(columns, rows, times(2, NUMPY, PYTORCH));
  }

  private static Grid functions() {
    EnumSet<Operation> functions = EnumSet.range(Operation.DIVIDE, Operation.GELU);
    functions.addAll(List.of(Operation.MEAN, Operation.VAR));
    functions.removeAll(List.of(EXP, TANH));
    return byDType(
        "function",
        functions.stream().map(Workloads::label).toList(),
        List.of(FLOAT32, FLOAT64),
        LEVEL,
        (name, dtype) -> vectors("", operation(name), dtype, 1 << 18));
  }

  private static Grid dtypes() {
    return byDType(
        "dtype",
        List.of("add", "scale", "less", "sum", "max", "argmax"),
        List.of(INT8, INT32, INT64, FLOAT16, BFLOAT16),
        NEAR,
        (name, dtype) -> vectors("", operation(name), dtype, 1 << 20));
  }

  private static Grid products() {
    Map<String, List<Operand>> shapes = new LinkedHashMap<>();
    for (int side = 32; side <= 2048; side *= 2) {
      shapes.put(Integer.toString(side), List.of(square(side), square(side)));
    }
    shapes.put("512-left-transposed", List.of(square(512).transposed(), square(512)));
    shapes.put("512-right-transposed", List.of(square(512), square(512).transposed()));
    shapes.put("16-rows", List.of(Operand.of(16, 1024), square(1024)));
    shapes.put("64-batches-of-64", Collections.nCopies(2, Operand.of(64, 64, 64)));
    shapes.put("4096-batches-of-8", Collections.nCopies(2, Operand.of(4096, 8, 8)));
    for (int side : new int[] {512, 4096}) {
      shapes.put(side + "-by-vector", List.of(square(side), Operand.of(side)));
      shapes.put("vector-by-" + side, List.of(Operand.of(side), square(side)));
    }
    return byDType(
        "matmul",
        List.copyOf(shapes.keySet()),
        List.of(FLOAT32, FLOAT64),
        LEVEL,
        (name, dtype) -> {
          Workload product =
              Workload.of(
                  "", MATMUL, dtype, shapes.getOrDefault(name, List.of()).toArray(Operand[]::new));
          return name.matches("512|1024") ? product.aimingAt(AT_CEILING) : product;
        });
  }

  /**
   * A column for each dtype. Each cell's workload is named here, and given the {@code target}
   * first.
   */
  private static Grid byDType(
      String prefix,
      List<String> labels,
      List<DType> dtypes,
      Target target,
      BiFunction<String, DType, Workload> cell) {
    Map<String, List<Workload>> rows = new LinkedHashMap<>();
    for (String label : labels) {
      rows.put(
          label,
          dtypes.stream()
              .map(
                  dtype -> {
                    Workload work = cell.apply(label, dtype);
                    return Workload.of(
                            String.join("-", prefix, label, label(dtype)),
                            work.operation(),
                            dtype,
                            work.operands().toArray(Operand[]::new))
                        .aimingAt(
                            Stream.concat(Stream.of(target), work.targets().stream())
                                .toArray(Target[]::new));
                  })
              .toList());
    }
    return new Grid(dtypes.stream().map(Workloads::label).toList(), rows, target);
  }

  private static Workload vectors(String name, Operation operation, DType dtype, long size) {
    int count = EnumSet.range(ADD, Operation.HYPOT).contains(operation) ? 2 : 1;
    return Workload.of(
        name,
        operation,
        dtype,
        Collections.nCopies(count, Operand.of(size)).toArray(Operand[]::new));
  }

  private static Operation operation(String label) {
    return Operation.valueOf(label.toUpperCase(Locale.ROOT));
  }

  private static String label(Operation operation) {
    return operation.name().toLowerCase(Locale.ROOT);
  }

  private static String label(DType dtype) {
    return dtype.name().toLowerCase(Locale.ROOT).replace("float", "f").replace("int", "i");
  }

  private static Workload isolated(String name, Operation operation, Operand... operands) {
    return Workload.of(name, operation, FLOAT32, operands).inIsolation();
  }

  /** Work that a kernel dominates, where Tenure must at least keep up with the Python peers. */
  private static Workload kernel(String name, Operation operation, Operand... operands) {
    return Workload.of(name, operation, FLOAT32, operands).aimingAt(NEAR);
  }

  private static Workload chain(String name, Operand operand, double overCompiled) {
    return isolated(name, Operation.CHAIN, operand, operand)
        .aimingAt(times(2.5, NUMPY, PYTORCH), times(overCompiled, Library.INDUCTOR));
  }

  private static Workload program(String how, Operation operation, int operations) {
    Operand vector = Operand.of(1000);
    return isolated(
        "graph-" + how + "-" + operations, operation, vector, vector, Operand.of(operations / 4));
  }

  /** A thousand steps of one sequence, with 32 inputs and 32 hidden units. */
  private static Workload recurrent(String name, Operation cell, long gates) {
    Operand weights = Operand.of(32, 32 * gates);
    return isolated(name, cell, Operand.of(1000, 1, 32), weights, weights)
        .aimingAt(times(10, PYTORCH));
  }

  private static Workload setRow(long rows) {
    return isolated(
        "graph-set-row-of-" + rows,
        Operation.SET_ROW,
        Operand.of(rows, 2048),
        Operand.of(2048),
        Operand.of(1));
  }

  private static Workload training(String name, long batch, long... widths) {
    Stream<Operand> data = Stream.of(Operand.of(batch, widths[0]), Operand.of(batch));
    Stream<Operand> weights =
        IntStream.range(1, widths.length).mapToObj(i -> Operand.of(widths[i - 1], widths[i]));
    return isolated(
        name, Operation.ADAMW_STEP, Stream.concat(data, weights).toArray(Operand[]::new));
  }

  private static Workload miniLm(long batch, long length) {
    return isolated(
            "graph-minilm-" + batch + "x" + length, Operation.EMBED, Operand.of(batch, length))
        .aimingAt(times(1.1, Library.ONNX), new Target.Leaner(Library.ONNX));
  }
}
