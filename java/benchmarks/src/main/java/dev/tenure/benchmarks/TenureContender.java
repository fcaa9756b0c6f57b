package dev.tenure.benchmarks;

import dev.tenure.DType;
import dev.tenure.Device;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.ResourceScope;
import dev.tenure.Tenure;
import dev.tenure.memory.Memory;
import dev.tenure.memory.Workspace;
import dev.tenure.memory.WorkspaceConfig;
import dev.tenure.memory.WorkspaceManager;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;

/** The operations in Tenure, each in a scope of its own. */
final class TenureContender implements Contender<NDArray> {
  TenureContender() {
    Tenure.setThreads(Machine.THREADS);
  }

  @Override
  public String version() {
    return Tenure.class.getPackage().getImplementationVersion();
  }

  @Override
  public NDArray array(double[] values, DType dtype, long[] shape) {
    return ResourceScope.using(() -> ND.array(values, shape).astype(dtype));
  }

  @Override
  public double[] values(NDArray array) {
    return array.toDoubleArray();
  }

  @Override
  public Step<NDArray> prepare(Operation operation, List<NDArray> operands) {
    NDArray a = operands.get(0);
    return switch (operation) {
      case EMPTY_SCOPE -> scoped(() -> a);
      case ADD -> scoped(() -> a.add(operands.get(1)));
      case EXP -> scoped(a::exp);
      case TANH -> scoped(a::tanh);
      case SOFTMAX -> scoped(() -> a.softmax(-1));
      case SUM -> scoped(a::sum);
      case MATMUL -> scoped(() -> a.matmul(operands.get(1)));
      case WORKSPACE_CYCLE -> workspaceCycle(a, operands.get(1), operands.get(2));
      case TRANSPOSED_COPY -> scoped(() -> a.transpose().copy());
      case SUM_FIRST_AXIS -> scoped(() -> a.sum(0));
      case SUM_LAST_AXIS -> scoped(() -> a.sum(-1));
      case SUM_TO_NUMBER -> scoped(() -> readBack(a.sum()));
      case GATHER_ROWS -> gatherRows(a, TenurePrograms.integers(operands.get(1)));
      case CAST_TO_FLOAT64 -> scoped(() -> a.astype(DType.FLOAT64));
      case TOP_TEN -> scoped(() -> a.topk(10).get(0));
      case SORT -> scoped(a::sort);
      case LAYER_NORM -> scoped(() -> a.layerNorm(operands.get(1), operands.get(2)));
      case ATTENTION ->
          scoped(() -> ND.scaledDotProductAttention(a, operands.get(1), operands.get(2)));
      case CONV2D -> scoped(() -> a.conv2d(operands.get(1), null, new int[] {1}, new int[] {1}));
      case LOAD -> load(a);
      case CHAIN -> scoped(TenurePrograms.chain(a, operands.get(1)));
      case LONG_PROGRAM -> scoped(TenurePrograms.longProgram(a, operands.get(1), operands.get(2)));
      case FIRST_CALL -> scoped(TenurePrograms.firstCall(a, operands.get(1), operands.get(2)));
      case CONSTANT_MATMUL -> scoped(TenurePrograms.constantMatmul(a, operands.get(1)));
      case ADAMW_STEP ->
          scoped(
              TenurePrograms.adamWStep(a, operands.get(1), operands.subList(2, operands.size())));
      case EMBED -> scoped(TenurePrograms.embed(a));
      case GENERATE -> scoped(TenurePrograms.generate(a, (int) operands.get(1).size()));
    };
  }

  private static Step<NDArray> scoped(Supplier<NDArray> body) {
    return observer -> {
      try (var scope = ResourceScope.open()) {
        observer.accept(body.get());
      }
    };
  }

  private static NDArray readBack(NDArray sum) {
    if (Double.isNaN(sum.toDouble())) {
      throw new IllegalStateException("the operands are finite");
    }
    return sum;
  }

  private static Step<NDArray> gatherRows(NDArray a, NDArray rows) {
    return scoped(() -> a.take(rows, 0));
  }

  private static Step<NDArray> load(NDArray row) {
    try {
      Path file = Files.createTempFile("tenure-bench", ".npy");
      file.toFile().deleteOnExit();
      ND.save(file, row.broadcastTo((1L << 28) / row.size(), row.size()));
      // A program loads a checkpoint once, so it finds no block of that size in the cache.
      Memory.setCacheLimit(Device.cpu(), 0);
      return scoped(() -> lastRow(file));
    } catch (IOException cause) {
      throw new UncheckedIOException(cause);
    }
  }

  private static NDArray lastRow(Path file) {
    try {
      return ND.load(file).get("-1");
    } catch (IOException cause) {
      throw new UncheckedIOException(cause);
    }
  }

  private static Step<NDArray> workspaceCycle(NDArray a, NDArray b, NDArray c) {
    Workspace workspace = WorkspaceManager.create(WorkspaceConfig.builder().build());
    return observer -> {
      try (var cycle = workspace.enter()) {
        observer.accept(a.matmul(b).add(c.mul(c)).tanh().softmax(-1));
      }
    };
  }
}
