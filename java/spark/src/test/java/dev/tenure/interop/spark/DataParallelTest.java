package dev.tenure.interop.spark;

import static dev.tenure.Checks.assertArray;
import static dev.tenure.Checks.assertFails;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.ArgumentException;
import dev.tenure.DType;
import dev.tenure.DTypeException;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.Shape;
import dev.tenure.graph.Transforms;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DataParallelTest extends ClusterTest {
  private static final DataParallel.Loss CROSS_ENTROPY =
      (parameters, columns) ->
          Network.logits(parameters, columns.get(0)).crossEntropy(columns.get(1));

  private static void descend(List<NDArray> parameters, List<NDArray> valueAndGrad) {
    for (int i = 0; i < parameters.size(); i++) {
      parameters.get(i).assign(parameters.get(i).sub(valueAndGrad.get(i + 1).mul(0.5)));
    }
  }

  @Test
  void trainingOnUnevenPartitionsGivesWhatOneMachineDoes() {
    // Two partitions of 300 rows, one of 101, and two that are empty.
    Dataset<Row> rows =
        Network.rows(spark, 1500, 5).where("id < 701").selectExpr("features", "id % 10 label");
    List<NDArray> data = List.of(Network.features(701), ND.arange(701).remainder(10));
    List<NDArray> spread = Network.parameters();
    List<NDArray> local = Network.parameters();
    for (int step = 0; step < 4; step++) {
      List<NDArray> expected =
          Transforms.valueAndGrad(p -> List.of(CROSS_ENTROPY.apply(p, data))).apply(local);
      List<NDArray> actual = DataParallel.valueAndGrad(rows, spread, CROSS_ENTROPY, 128);
      assertClose(expected.get(0), actual.get(0));
      descend(local, expected);
      descend(spread, actual);
    }
    for (int i = 0; i < local.size(); i++) {
      assertClose(local.get(i), spread.get(i));
    }
  }

  @Test
  void aRetriedTaskCountsItsRowsOnce(@TempDir Path folder) {
    File failed = folder.resolve("failed").toFile();
    DataParallel.Loss flaky =
        (parameters, columns) -> {
          if (columns.get(0).size() < 16 && failed.mkdir()) {
            throw new IllegalStateException("on purpose, in a partition's last batch");
          }
          return parameters.get(0).mul(columns.get(0)).mean();
        };
    List<NDArray> result =
        DataParallel.valueAndGrad(spark.range(0, 101, 1, 2), List.of(ND.scalar(2f)), flaky, 16);
    assertTrue(failed.exists());
    // The mean of 2 * id, and its derivative.
    assertClose(ND.scalar(100.0), result.get(0));
    assertArray(result.get(1), DType.FLOAT32, Shape.of(), 50);
  }

  @Test
  void misuseIsExplained() {
    Dataset<Long> ids = spark.range(3);
    List<NDArray> weight = List.of(ND.ones(1));
    DataParallel.Loss loss = (parameters, columns) -> parameters.get(0).sum();
    assertFails(
        ArgumentException.class,
        () -> DataParallel.valueAndGrad(ids.limit(0), weight, loss),
        "no rows");
    assertFails(
        ArgumentException.class, () -> DataParallel.valueAndGrad(ids, weight, loss, 0), "0 rows");
    assertFails(
        DTypeException.class,
        () -> DataParallel.valueAndGrad(ids, List.of(ND.arange(1)), loss),
        "floating-point");
    assertJobFails(
        () ->
            DataParallel.valueAndGrad(
                ids.coalesce(1).selectExpr("sequence(0, id) x"), weight, loss),
        "column 'x' has an array of 2 elements");
  }
}
