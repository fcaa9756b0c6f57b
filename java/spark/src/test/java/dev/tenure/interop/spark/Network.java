package dev.tenure.interop.spark;

import static org.apache.spark.sql.functions.array;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.sin;

import dev.tenure.DType;
import dev.tenure.Generator;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.ResourceScope;
import dev.tenure.Shape;
import dev.tenure.graph.Deferred;
import dev.tenure.graph.Symbol;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The 64-128-10 network, and made-up data that both Spark and Tenure can compute. */
final class Network {
  static final int INPUTS = 64;
  static final int HIDDEN = 128;
  static final int CLASSES = 10;

  private Network() {}

  static List<NDArray> parameters() {
    Generator random = Generator.of(7);
    return Stream.of(
            Shape.of(INPUTS, HIDDEN),
            Shape.of(HIDDEN),
            Shape.of(HIDDEN, CLASSES),
            Shape.of(CLASSES))
        .map(shape -> random.normal(shape, 0, 0.1))
        .toList();
  }

  static NDArray logits(List<NDArray> p, NDArray x) {
    return x.matmul(p.get(0)).add(p.get(1)).relu().matmul(p.get(2)).add(p.get(3));
  }

  /** Returns a symbol from {@code features} to {@code scores}. */
  static Symbol symbol(List<NDArray> parameters) {
    return ResourceScope.using(
        () -> {
          NDArray x = ND.zeros(1, INPUTS);
          try (Deferred deferred = Deferred.open()) {
            NDArray scores = logits(parameters, x).softmax();
            return deferred.symbol(Map.of("features", x), Map.of("scores", scores));
          }
        });
  }

  static BatchScorer scorer(SparkSession spark, List<NDArray> parameters, int batchRows) {
    try (ResourceScope scope = ResourceScope.open()) {
      return BatchScorer.of(
          spark, symbol(parameters), Map.of("features", ND.zeros(batchRows, INPUTS)));
    }
  }

  /** Returns the columns {@code id} and {@code features}. */
  static Dataset<Row> rows(SparkSession spark, long count, int partitions) {
    var features =
        IntStream.rangeClosed(1, INPUTS)
            .mapToObj(i -> sin(col("id").multiply(i)).cast("float"))
            .toArray(org.apache.spark.sql.Column[]::new);
    return spark.range(0, count, 1, partitions).withColumn("features", array(features));
  }

  /** Returns the features of {@link #rows}. */
  static NDArray features(long count) {
    return ND.arange(count).outer(ND.arange(1, INPUTS + 1)).sin().astype(DType.FLOAT32);
  }
}
