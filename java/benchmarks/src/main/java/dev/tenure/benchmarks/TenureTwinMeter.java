package dev.tenure.benchmarks;

import dev.tenure.Index;
import dev.tenure.NDArray;
import dev.tenure.ResourceScope;
import dev.tenure.Tenure;
import dev.tenure.benchmarks.twins.Input;
import dev.tenure.benchmarks.twins.Twin;
import java.io.IOException;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;

/** Times twins in Tenure, with a scope for each run. */
final class TenureTwinMeter implements TwinMeter {
  private static final int MOST_ATTEMPTS = 4;

  private final TwinInputs files;
  private final Map<List<Object>, NDArray> loaded = new HashMap<>();

  TenureTwinMeter(TwinInputs files) {
    this.files = files;
    Tenure.setThreads(Machine.THREADS);
  }

  @Override
  public Round round(Twin twin, Schedule schedule) throws IOException {
    if (loaded.size() > 16) {
      close();
    }
    List<NDArray> inputs = new ArrayList<>();
    while (inputs.size() < twin.inputs().size()) {
      inputs.add(load(twin, inputs.size()));
    }
    try (var scope = ResourceScope.open()) {
      if (twin.python().writes()) {
        inputs.set(0, inputs.get(0).copy());
      }
      Supplier<NDArray> run = twin.tenure().apply(inputs);
      double[] digest = digest(run);
      DoubleStream nanos = Arrays.stream(sampleOnceCompiled(run, schedule));
      return new Round(
          Measurement.of(Tenure.class.getPackage().getImplementationVersion(), 0, nanos), digest);
    }
  }

  /**
   * Samples during which the JIT compiler worked count as more warm-up: it takes one of the cores.
   */
  private static double[] sampleOnceCompiled(Supplier<NDArray> run, Schedule schedule) {
    CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
    for (int attempt = 1; ; attempt++) {
      long before = compiler.getTotalCompilationTime();
      double[] nanos = schedule.sample(runs -> time(run, runs)).toArray();
      if (compiler.getTotalCompilationTime() - before <= 1 || attempt == MOST_ATTEMPTS) {
        return nanos;
      }
    }
  }

  private NDArray load(Twin twin, int position) throws IOException {
    Input input = twin.inputs().get(position);
    List<Object> key = List.of(input, position);
    NDArray array = loaded.get(key);
    if (array == null) {
      array = input.array(Exchange.read(files.file(twin, position)));
      loaded.put(key, array);
    }
    return array;
  }

  private static double[] digest(Supplier<NDArray> run) {
    try (var scope = ResourceScope.open()) {
      NDArray result = run.get();
      NDArray flat = (result.dtype().isComplex() ? result.viewAsReal() : result).flatten();
      double[] some = flat.get(Index.all().step(flat.size() / DIGEST + 1)).toDoubleArray();
      return DoubleStream.concat(DoubleStream.of((double) flat.size()), Arrays.stream(some))
          .toArray();
    }
  }

  private static double time(Supplier<NDArray> run, long runs) {
    long start = System.nanoTime();
    for (long n = 0; n < runs; n++) {
      try (var scope = ResourceScope.open()) {
        var unused = run.get();
      }
    }
    return (double) (System.nanoTime() - start) / runs;
  }

  @Override
  public void close() {
    loaded.values().forEach(NDArray::close);
    loaded.clear();
  }
}
