package dev.tenure.benchmarks;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;

/** Times a workload in a Python library, through measure.py and in an interpreter of its own. */
final class PythonMeter {
  private PythonMeter() {}

  static Measurement measure(
      Workload workload, Library library, Exchange exchange, Optional<Path> model)
      throws IOException, InterruptedException {
    List<String> command = command(workload, library, exchange);
    model.ifPresent(path -> command.add("--model=" + path));
    Process python =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    List<String> lines;
    try (var output = python.inputReader()) {
      lines = output.lines().toList();
    }
    if (python.waitFor() != 0) {
      throw new IOException(library.title() + " failed on " + workload.name());
    }
    return Measurement.of(lines.get(0), lines.stream().skip(1).mapToDouble(Double::parseDouble));
  }

  private static List<String> command(Workload workload, Library library, Exchange exchange) {
    List<String> command =
        new ArrayList<>(
            List.of(
                System.getProperty("bench.python"),
                System.getProperty("bench.script"),
                "--library=" + library.name(),
                "--operation=" + workload.operation().name(),
                "--dtype=" + workload.dtype().name().toLowerCase(Locale.ROOT),
                "--result=" + exchange.result(),
                "--samples=" + Measurement.SAMPLES,
                "--sample-ms=" + Measurement.SAMPLE_MILLIS));
    for (int i = 0; i < workload.operands().size(); i++) {
      String shape =
          Arrays.stream(workload.operands().get(i).toArray())
              .mapToObj(Long::toString)
              .collect(Collectors.joining(","));
      command.addAll(List.of("--operand", exchange.operand(i).toString(), shape));
    }
    return command;
  }
}
