package dev.tenure.interop.spark;

import dev.tenure.ArchiveFormat;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.ResourceScope;
import dev.tenure.graph.ArrayFunction;
import dev.tenure.graph.Transforms;
import dev.tenure.memory.Workspace;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.catalyst.InternalRow;

/** What a task does with its partition for {@link DataParallel}. */
record Differentiation(
    Broadcast<byte[]> packedParameters, List<Column> columns, DataParallel.Loss loss, int batchRows)
    implements FlatMapFunction<Iterator<InternalRow>, Sums> {

  /** As bytes, so that each task can load a copy that its own scope frees. */
  static byte[] pack(List<NDArray> parameters) {
    Map<String, NDArray> numbered = new LinkedHashMap<>();
    parameters.forEach(parameter -> numbered.put(Integer.toString(numbered.size()), parameter));
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      ND.saveAll(bytes, numbered, ArchiveFormat.SAFETENSORS);
    } catch (IOException cause) {
      throw new UncheckedIOException(cause);
    }
    return bytes.toByteArray();
  }

  @Override
  public Iterator<Sums> call(Iterator<InternalRow> rows) throws IOException {
    if (!rows.hasNext()) {
      return Collections.emptyIterator();
    }
    Workspace workspace = Tasks.begin();
    try (ResourceScope task = ResourceScope.open("gradients")) {
      List<NDArray> parameters =
          List.copyOf(ND.loadAll(new ByteArrayInputStream(packedParameters.value())).values());
      List<ColumnBatch> batches = new ArrayList<>();
      Sums sums = Sums.NONE;
      while (rows.hasNext()) {
        TaskContext.get().killTaskIfInterrupted();
        int count = gather(rows, batches);
        try (ResourceScope cycle = workspace.enter()) {
          List<NDArray> data = batches.stream().map(b -> b.toArray().get(":" + count)).toList();
          ArrayFunction mean = watched -> List.of(loss.apply(watched, data));
          sums = sums.plus(Sums.ofMeans(count, Transforms.valueAndGrad(mean).apply(parameters)));
        }
      }
      return List.of(sums).iterator();
    }
  }

  /** Fills the batches, which the first row of all shapes, and returns the number of rows. */
  private int gather(Iterator<InternalRow> rows, List<ColumnBatch> batches) {
    int count = 0;
    for (; count < batchRows && rows.hasNext(); count++) {
      InternalRow row = rows.next();
      if (batches.isEmpty()) {
        columns.forEach(column -> batches.add(ColumnBatch.like(column, row, batchRows)));
      }
      for (ColumnBatch batch : batches) {
        batch.put(count, row);
      }
    }
    return count;
  }
}
