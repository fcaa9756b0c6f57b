package dev.tenure.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Times a JVM library: an isolated workload through JMH in a fork, and others in a loop here. */
final class JvmMeter implements Meter {
  private final Library library;
  private final Exchange exchange;
  private @Nullable Workload prepared;
  private @Nullable Trial<?> trial;

  /** Results end here, so that the compiler cannot leave out their making. */
  @SuppressWarnings("UnusedVariable")
  private @Nullable Object observed;

  JvmMeter(Library library, Exchange exchange) {
    this.library = library;
    this.exchange = exchange;
  }

  @Override
  public Measurement round(Workload workload)
      throws IOException, ReflectiveOperationException, RunnerException {
    if (workload.isolated()) {
      close();
      return forked(workload, Schedule.of(workload));
    }
    if (trial == null || !workload.equals(prepared)) {
      close();
      trial = Trial.of(library.newContender(), workload, exchange);
      prepared = workload;
      Exchange.write(exchange.result(), trial.result());
    }
    return looped(trial, Schedule.of(workload));
  }

  private Measurement looped(Trial<?> trial, Schedule schedule) {
    return Measurement.of(
        trial.contender().version(), 0, schedule.sample(runs -> time(trial, runs)));
  }

  private double time(Trial<?> trial, long runs) {
    Consumer<Object> observer = result -> observed = result;
    long start = System.nanoTime();
    for (long run = 0; run < runs; run++) {
      trial.step().run(observer);
    }
    return (double) (System.nanoTime() - start) / runs;
  }

  private Measurement forked(Workload workload, Schedule schedule)
      throws IOException, RunnerException {
    // Fetched here, since a fork could show no progress.
    var unused = Models.fetch(workload.operation(), library);
    // Small calls spend their time in Java, and ND4J's take seconds to be compiled.
    boolean peer = library == Library.DJL || library == Library.ND4J;
    int warmUps = Files.size(exchange.operand(0)) < 1 << 20 ? (peer ? 12 : 4) : 2;
    Options options =
        new OptionsBuilder()
            .include(StepBenchmark.class.getName())
            .param("library", library.name())
            .param("workload", workload.name())
            .param("directory", exchange.directory().toString())
            .forks(1)
            .threads(workload.callers())
            .warmupIterations(warmUps)
            .warmupTime(TimeValue.milliseconds(schedule.warmUpMillis()))
            .measurementIterations(
                isSlow(workload) ? schedule.samplesOf(Double.MAX_VALUE) : schedule.samples())
            .measurementTime(TimeValue.milliseconds(schedule.sampleMillis()))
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
    List<String> report = Files.readAllLines(exchange.report());
    return Measurement.of(report.get(0), Long.parseLong(report.get(1)), nanos);
  }

  /** Whether one run outlasts several samples. */
  private static boolean isSlow(Workload workload) {
    return switch (workload.operation()) {
      case LOAD, GENERATE, NEAREST -> true;
      case EMBED -> workload.operands().get(0).size() > 256;
      default -> false;
    };
  }

  @Override
  public void close() {
    if (trial != null) {
      trial.contender().close();
      trial = null;
    }
  }
}
