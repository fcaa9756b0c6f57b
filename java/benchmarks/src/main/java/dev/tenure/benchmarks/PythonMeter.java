package dev.tenure.benchmarks;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** Times a Python library, through measure.py. */
final class PythonMeter implements Meter {
  private final Library library;
  private final Exchange exchange;

  /** The interpreters that stay, by whether they have huge pages. */
  private final Map<Boolean, Process> resident = new HashMap<>();

  PythonMeter(Library library, Exchange exchange) {
    this.library = library;
    this.exchange = exchange;
  }

  @Override
  public Measurement round(Workload workload) throws IOException, InterruptedException {
    boolean hugePages = library != Library.NUMPY && wantsHugePages(workload);
    if (workload.isolated()) {
      Process python = start(hugePages, "measure.py");
      try {
        return ask(python, workload);
      } finally {
        python.getOutputStream().close();
        python.waitFor();
      }
    }
    Process python = resident.get(hugePages);
    if (python == null) {
      python = start(hugePages, "measure.py");
      resident.put(hugePages, python);
    }
    return ask(python, workload);
  }

  /**
   * From 32 MiB malloc maps fresh pages every time, and huge ones are several times faster. Below
   * that, their alignment can defeat malloc's reuse. NumPy asks for them itself.
   */
  private static boolean wantsHugePages(Workload workload) {
    Demand demand = Demand.of(workload);
    return workload.operation() == Operation.NEAREST
        || demand.written() >= 32 << 20
        || workload.operands().get(0).size() * workload.dtype().itemSize() >= 32 << 20;
  }

  /** Starts one of the peers' scripts. */
  static Process start(boolean hugePages, String script, String... arguments) throws IOException {
    List<String> command = new ArrayList<>(List.of(System.getProperty("bench.python")));
    command.add(Path.of(System.getProperty("bench.scripts"), script).toString());
    command.addAll(List.of(arguments));
    var builder = new ProcessBuilder(command);
    if (hugePages) {
      builder.environment().put("THP_MEM_ALLOC_ENABLE", "1");
    }
    return builder.redirectError(ProcessBuilder.Redirect.INHERIT).start();
  }

  private Measurement ask(Process python, Workload workload) throws IOException {
    python.outputWriter().append(String.join("\t", request(workload))).append('\n').flush();
    String answer = python.inputReader().readLine();
    if (answer == null) {
      throw new IOException(library.title() + " failed on " + workload.name());
    }
    String[] fields = answer.split("\t", -1);
    long peakBytes = workload.isolated() ? Long.parseLong(fields[1]) : 0;
    return Measurement.of(
        fields[0], peakBytes, Arrays.stream(fields).skip(2).mapToDouble(Double::parseDouble));
  }

  private List<String> request(Workload workload) throws IOException {
    Schedule schedule = Schedule.of(workload);
    List<String> request =
        new ArrayList<>(
            List.of(
                "--library=" + library.name(),
                "--workload=" + workload.name(),
                "--operation=" + workload.operation().name(),
                "--dtype=" + workload.dtype().name().toLowerCase(Locale.ROOT),
                "--result=" + exchange.result(),
                "--warm-up-ms=" + schedule.warmUpMillis(),
                "--samples=" + schedule.samples(),
                "--sample-ms=" + schedule.sampleMillis()));
    Models.fetch(workload.operation(), library).ifPresent(path -> request.add("--model=" + path));
    int index = 0;
    for (Operand operand : workload.operands()) {
      String shape =
          Arrays.stream(operand.stored().toArray())
              .mapToObj(Long::toString)
              .collect(Collectors.joining(","));
      request.addAll(
          List.of("--operand", exchange.operand(index++).toString(), shape, operand.view().name()));
    }
    return request;
  }

  @Override
  public void close() {
    resident.values().forEach(Process::destroy);
    resident.clear();
  }
}
