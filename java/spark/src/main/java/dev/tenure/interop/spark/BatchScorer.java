package dev.tenure.interop.spark;

import static java.util.Objects.requireNonNull;

import dev.tenure.ArgumentException;
import dev.tenure.ClosedResourceException;
import dev.tenure.NDArray;
import dev.tenure.ResourceScope;
import dev.tenure.ShapeException;
import dev.tenure.graph.Symbol;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/**
 * Applies a {@link Symbol} to the rows of datasets, a batch at a time.
 *
 * <p>The symbol is broadcast once and compiled once on each executor. Each task computes in a
 * workspace of its own, which is freed however the task ends, and on as many threads as it has
 * CPUs. Each row of an output must depend on that row of the inputs alone.
 */
public final class BatchScorer implements AutoCloseable {
  final Broadcast<SharedSymbol> symbol;
  private final SparkSession spark;
  private final List<Port> inputs;
  private final List<Port> outputs;
  private final AtomicBoolean closed = new AtomicBoolean();

  private BatchScorer(SparkSession spark, Symbol symbol, List<Port> inputs, List<Port> outputs) {
    this.spark = spark;
    this.inputs = inputs;
    this.outputs = outputs;
    this.symbol = InternalRows.broadcast(spark, new SharedSymbol(symbol));
  }

  /**
   * Broadcasts a copy of {@code symbol}, after running it here on {@code example} to learn its
   * outputs. The caller may then close both.
   *
   * @param example one batch for each input, of any values. It fixes the dtypes, the shape of a
   *     row, and by its first axis the rows in a batch. About a thousand suit a small model.
   * @throws ShapeException unless all inputs and outputs have those rows as their first axis
   */
  public static BatchScorer of(SparkSession spark, Symbol symbol, Map<String, NDArray> example) {
    requireNonNull(symbol, "the symbol is null");
    List<Port> inputs = portsOf(requireNonNull(example, "the example is null"));
    List<Port> outputs = ResourceScope.using(() -> portsOf(symbol.run(example)));
    if (inputs.isEmpty()) {
      throw new ArgumentException("a symbol without inputs has no rows to score");
    }
    Port first = inputs.get(0);
    inputs.forEach(input -> checkRows(input, first));
    for (Port output : outputs) {
      checkRows(output, first);
      var unused = ElementType.holding(output.dtype(), output.name());
    }
    return new BatchScorer(spark, symbol, inputs, outputs);
  }

  private static List<Port> portsOf(Map<String, NDArray> batch) {
    return batch.entrySet().stream().map(e -> Port.of(e.getKey(), e.getValue())).toList();
  }

  private static void checkRows(Port port, Port first) {
    if (port.sizes().isEmpty()
        || port.sizes().get(0) == 0
        || !port.sizes().get(0).equals(first.sizes().get(0))) {
      throw new ShapeException(
          "'%s' has shape %s, but its first axis must count the rows of a batch, as for '%s' %s"
              .formatted(port.name(), port.shape(), first.name(), first.shape()));
    }
  }

  /**
   * Returns {@code rows} with one more column for each output.
   *
   * <p>Each input is read from the column of its name, and cast to its dtype. A cell is a number
   * where a row has no axes, and otherwise a flat array in row-major order. A null, or an array of
   * another length, fails its task.
   */
  public Dataset<Row> score(Dataset<?> rows) {
    if (closed.get()) {
      throw new ClosedResourceException("this BatchScorer is closed");
    }
    StructType schema = requireNonNull(rows, "the dataset is null").schema();
    List<Scoring.Binding> reads = new ArrayList<>();
    for (Port input : inputs) {
      reads.add(new Scoring.Binding(input, columnFor(input, schema)));
    }
    List<Scoring.Binding> writes = new ArrayList<>();
    for (Port output : outputs) {
      String name = output.name();
      if (List.of(schema.fieldNames()).contains(name)) {
        throw new ArgumentException("output '" + name + "' is a column already. Rename that one.");
      }
      ElementType type = ElementType.holding(output.dtype(), name);
      Column column = new Column(name, schema.size(), type, output.sizes().size() > 1, false);
      writes.add(new Scoring.Binding(output, column));
      schema = schema.add(name, column.sparkType(), false);
    }
    Scoring scoring = new Scoring(symbol, reads, writes);
    return InternalRows.toDataset(spark, InternalRows.of(rows).mapPartitions(scoring), schema);
  }

  private static Column columnFor(Port input, StructType schema) {
    Column column = Column.find(schema, input.name());
    if (!column.isArray() && input.shape().size() != input.shape().dim(0)) {
      throw new ShapeException(
          "input '%s' takes batches of shape %s, so its column must hold arrays, not %s"
              .formatted(input.name(), input.shape(), column.sparkType().simpleString()));
    }
    return column;
  }

  /**
   * Has the executors free the symbol, without waiting for them. The datasets that it scored can
   * then no longer be computed.
   */
  @Override
  public void close() {
    if (!closed.getAndSet(true) && !spark.sparkContext().isStopped()) {
      symbol.destroy();
    }
  }
}
