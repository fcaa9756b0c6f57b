package dev.tenure.benchmarks;

import dev.tenure.DType;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.ResourceScope;
import dev.tenure.Tenure;
import dev.tenure.memory.Workspace;
import dev.tenure.memory.WorkspaceConfig;
import dev.tenure.memory.WorkspaceManager;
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
    };
  }

  private static Step<NDArray> scoped(Supplier<NDArray> body) {
    return observer -> {
      try (var scope = ResourceScope.open()) {
        observer.accept(body.get());
      }
    };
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
