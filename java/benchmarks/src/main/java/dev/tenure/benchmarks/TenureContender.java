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
  /** Owns the operands and what was prepared from them. It is never current during a step. */
  private final ResourceScope kept = ResourceScope.unscoped(ResourceScope::open);

  TenureContender() {
    Tenure.setThreads(Machine.THREADS);
  }

  @Override
  public String version() {
    return Tenure.class.getPackage().getImplementationVersion();
  }

  @Override
  public NDArray array(double[] values, DType dtype, long[] shape) {
    return kept.within(() -> ResourceScope.using(() -> ND.array(values, shape).astype(dtype)));
  }

  @Override
  public NDArray view(NDArray array, Operand.View view) {
    return kept.within(
        () -> view == Operand.View.TRANSPOSED ? array.matrixTranspose() : array.get("..., ::2"));
  }

  @Override
  public void close() {
    kept.close();
  }

  @Override
  public double[] values(NDArray array) {
    return array.toDoubleArray();
  }

  @Override
  public Step<NDArray> prepare(Operation operation, List<NDArray> operands) {
    return kept.within(() -> step(operation, operands));
  }

  private static Step<NDArray> step(Operation operation, List<NDArray> operands) {
    NDArray a = operands.get(0);
    NDArray b = operands.get(Math.min(1, operands.size() - 1));
    return switch (operation) {
      case EMPTY_SCOPE -> scoped(() -> a);
      case ADD -> scoped(() -> a.add(b));
      case DIVIDE -> scoped(() -> a.div(b));
      case MAXIMUM -> scoped(() -> a.maximum(b));
      case LESS -> scoped(() -> a.less(b));
      case POW -> scoped(() -> a.pow(b));
      case ATAN2 -> scoped(() -> a.atan2(b));
      case HYPOT -> scoped(() -> a.hypot(b));
      case ABS -> scoped(a::abs);
      case FLOOR -> scoped(a::floor);
      case SQRT -> scoped(a::sqrt);
      case EXP -> scoped(a::exp);
      case EXPM1 -> scoped(a::expm1);
      case LOG -> scoped(a::log);
      case LOG2 -> scoped(a::log2);
      case LOG10 -> scoped(a::log10);
      case LOG1P -> scoped(a::log1p);
      case SIN -> scoped(a::sin);
      case COS -> scoped(a::cos);
      case TAN -> scoped(a::tan);
      case ASIN -> scoped(a::asin);
      case ACOS -> scoped(a::acos);
      case ATAN -> scoped(a::atan);
      case SINH -> scoped(a::sinh);
      case COSH -> scoped(a::cosh);
      case TANH -> scoped(a::tanh);
      case ASINH -> scoped(a::asinh);
      case ACOSH -> scoped(a::acosh);
      case ATANH -> scoped(a::atanh);
      case ERF -> scoped(a::erf);
      case SIGMOID -> scoped(a::sigmoid);
      case GELU -> scoped(a::gelu);
      case SUM -> scoped(a::sum);
      case MEAN -> scoped(a::mean);
      case MAX -> scoped(a::max);
      case ARGMAX -> scoped(a::argmax);
      case VAR -> scoped(a::variance);
      case SCALE -> scoped(() -> a.mul(3));
      case SOFTMAX -> scoped(() -> a.softmax(-1));
      case MATMUL -> scoped(() -> a.matmul(b));
      case MIXED -> scoped(() -> a.matmul(a).add(a).softmax(-1).sum().add(b.exp().sum()));
      case NEAREST -> scoped(TenurePrograms.nearest(a, b, operands.get(2)));
      case WORKSPACE_CYCLE -> workspaceCycle(a, b, operands.get(2));
      case COPY -> scoped(a::copy);
      case SUM_FIRST_AXIS -> scoped(() -> a.sum(0));
      case SUM_LAST_AXIS -> scoped(() -> a.sum(-1));
      case SUM_TO_NUMBER -> scoped(() -> readBack(a.sum()));
      case GATHER_ROWS -> gatherRows(a, TenurePrograms.integers(b));
      case CAST_TO_FLOAT64 -> scoped(() -> a.astype(DType.FLOAT64));
      case TOP_TEN -> scoped(() -> a.topk(10).get(0));
      case SORT -> scoped(a::sort);
      case LAYER_NORM -> scoped(() -> a.layerNorm(b, operands.get(2)));
      case ATTENTION -> scoped(() -> ND.scaledDotProductAttention(a, b, operands.get(2)));
      case CONV2D -> scoped(() -> a.conv2d(b, null, new int[] {1}, new int[] {1}));
      case LOAD -> load(a);
      case CHAIN -> scoped(TenurePrograms.chain(a, b));
      case LONG_PROGRAM -> scoped(TenurePrograms.longProgram(a, b, operands.get(2)));
      case FIRST_CALL -> scoped(TenurePrograms.firstCall(a, b, operands.get(2)));
      case CONSTANT_MATMUL -> scoped(TenurePrograms.constantMatmul(a, b));
      case RNN -> scoped(TenurePrograms.recurrent(TenurePrograms::tanhCell, a, b, operands.get(2)));
      case GRU -> scoped(TenurePrograms.recurrent(TenurePrograms::gruCell, a, b, operands.get(2)));
      case SET_ROW -> scoped(TenurePrograms.setRow(a, b, operands.get(2)));
      case ADAMW_STEP ->
          scoped(TenurePrograms.adamWStep(a, b, operands.subList(2, operands.size())));
      case EMBED -> scoped(TenurePrograms.embed(a));
      case GENERATE -> scoped(TenurePrograms.generate(a, (int) b.size()));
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
