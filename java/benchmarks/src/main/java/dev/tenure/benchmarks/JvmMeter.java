package dev.tenure.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.util.concurrent.TimeUnit;
import java.util.stream.DoubleStream;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Times a workload in a JVM library, through JMH and in a JVM of its own. */
final class JvmMeter {
  private JvmMeter() {}

  static Measurement measure(Workload workload, Library library, Exchange exchange)
      throws IOException, RunnerException {
    // Small calls spend their time in Java, and ND4J's take seconds to be compiled.
    int warmUps =
        Files.size(exchange.operand(0)) < 1 << 20 ? (library == Library.TENURE ? 3 : 8) : 1;
    Options options =
        new OptionsBuilder()
            .include(StepBenchmark.class.getName())
            .param("library", library.name())
            .param("workload", workload.name())
            .param("directory", exchange.directory().toString())
            .forks(1)
            .threads(workload.callers())
            .warmupIterations(warmUps)
            .warmupTime(TimeValue.milliseconds(500))
            .measurementIterations(isSlow(workload) ? 8 : Measurement.SAMPLES)
            .measurementTime(TimeValue.milliseconds(Measurement.SAMPLE_MILLIS))
            .mode(Mode.Throughput)
            .timeUnit(TimeUnit.NANOSECONDS)
            .shouldFailOnError(true)
            .verbosity(VerboseMode.SILENT)
            .build();
    // A score sums the runs per nanosecond of all callers, so its inverse falls as threads scale.
    DoubleStream nanos =
        new Runner(options)
            .runSingle().getAggregatedResult().getIterationResults().stream()
                .mapToDouble(iteration -> 1 / iteration.getPrimaryResult().getScore());
    return Measurement.of(Files.readString(exchange.version()), nanos);
  }

  /** Whether one run outlasts several samples, so that fewer are taken. */
  private static boolean isSlow(Workload workload) {
    return workload.operation() == Operation.LOAD
        || workload.operation() == Operation.GENERATE
        || (workload.operation() == Operation.MATMUL && workload.operands().get(0).dim(0) > 1024);
  }
}
