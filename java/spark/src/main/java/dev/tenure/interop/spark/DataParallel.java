package dev.tenure.interop.spark;

import static java.util.Objects.requireNonNull;

import dev.tenure.ArgumentException;
import dev.tenure.DTypeException;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.ResourceScope;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Dataset;

/** Gradients over a dataset that is spread across executors. The driver applies them. */
public final class DataParallel {
  private static final int DEFAULT_BATCH_ROWS = 1024;

  private DataParallel() {}

  /** The loss of a model. It runs on the executors, so what it captures must be serialisable. */
  @FunctionalInterface
  public interface Loss extends Serializable {
    /**
     * Returns the mean of the losses of a batch's rows.
     *
     * @param columns one array for each of the dataset's columns, in the column's own type: {@code
     *     (rows,)} for numbers, and {@code (rows, length)} for arrays
     */
    NDArray apply(List<NDArray> parameters, List<NDArray> columns);
  }

  /** As {@link #valueAndGrad(Dataset, List, Loss, int)}, in batches of 1,024 rows. */
  public static List<NDArray> valueAndGrad(Dataset<?> rows, List<NDArray> parameters, Loss loss) {
    return valueAndGrad(rows, parameters, loss, DEFAULT_BATCH_ROWS);
  }

  /**
   * Runs one Spark job, and returns the mean loss of all rows, as {@code FLOAT64}, followed by its
   * gradient for each parameter. They join the current scope.
   *
   * <p>Batches are weighted by their rows and summed in {@code FLOAT64}, so the partitions and
   * {@code batchRows} change the result only by rounding.
   *
   * @throws ArgumentException if there are no rows
   */
  public static List<NDArray> valueAndGrad(
      Dataset<?> rows, List<NDArray> parameters, Loss loss, int batchRows) {
    requireNonNull(rows, "the dataset is null");
    requireNonNull(loss, "the loss is null");
    if (batchRows <= 0) {
      throw new ArgumentException("valueAndGrad: a batch cannot have " + batchRows + " rows");
    }
    for (NDArray parameter : requireNonNull(parameters, "the parameters are null")) {
      if (!parameter.dtype().isFloat()) {
        throw new DTypeException(
            "valueAndGrad: a parameter must be of a floating-point dtype, not "
                + parameter.dtype());
      }
    }
    List<Column> columns =
        Stream.of(rows.columns()).map(name -> Column.find(rows.schema(), name)).toList();

    Broadcast<byte[]> shared =
        InternalRows.broadcast(rows.sparkSession(), Differentiation.pack(parameters));
    Sums sums;
    try {
      sums =
          InternalRows.of(rows)
              .mapPartitions(new Differentiation(shared, columns, loss, batchRows))
              .treeAggregate(Sums.NONE, Sums::plus, Sums::plus);
    } finally {
      shared.destroy();
    }
    if (sums.rows == 0) {
      throw new ArgumentException("valueAndGrad: the dataset has no rows to take a mean of");
    }
    return ResourceScope.using(() -> means(sums, parameters));
  }

  private static List<NDArray> means(Sums sums, List<NDArray> parameters) {
    List<NDArray> means = new ArrayList<>();
    means.add(ND.scalar(sums.values[0][0] / (double) sums.rows));
    for (int i = 0; i < parameters.size(); i++) {
      NDArray parameter = parameters.get(i);
      NDArray total = ND.array(sums.values[i + 1], parameter.shape());
      means.add(total.div(sums.rows).astype(parameter.dtype()));
    }
    return List.copyOf(means);
  }
}
