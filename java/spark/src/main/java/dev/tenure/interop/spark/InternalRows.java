package dev.tenure.interop.spark;

import static java.util.Objects.requireNonNull;

import dev.tenure.ArgumentException;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;

/**
 * The way below Spark's public {@code Row}, which boxes every element of an array and would cost
 * more than the model does. It needs a session that runs in this JVM.
 */
final class InternalRows {
  private InternalRows() {}

  /** Spark reuses the rows, so one that is kept must be copied. */
  static JavaRDD<InternalRow> of(Dataset<?> dataset) {
    classic(dataset.sparkSession());
    return dataset.queryExecution().toRdd().toJavaRDD();
  }

  static Dataset<Row> toDataset(SparkSession spark, JavaRDD<InternalRow> rows, StructType schema) {
    return classic(spark).internalCreateDataFrame(rows.rdd(), schema, false);
  }

  static <T> Broadcast<T> broadcast(SparkSession spark, T value) {
    return JavaSparkContext.fromSparkContext(classic(spark).sparkContext()).broadcast(value);
  }

  private static org.apache.spark.sql.classic.SparkSession classic(SparkSession spark) {
    if (requireNonNull(spark, "the session is null")
        instanceof org.apache.spark.sql.classic.SparkSession classic) {
      return classic;
    }
    throw new ArgumentException("Tenure needs a classic SparkSession, and not Spark Connect");
  }
}
