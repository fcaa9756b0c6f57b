package dev.tenure.benchmarks;

import static java.util.stream.Collectors.joining;

import dev.tenure.benchmarks.twins.Input;
import dev.tenure.benchmarks.twins.Twin;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.stream.DoubleStream;

/** Times twins in NumPy or PyTorch, through twins.py. */
final class PythonTwinMeter implements TwinMeter {
  private final Library library;
  private final TwinInputs files;

  /** The interpreters, by whether they have huge pages. */
  private final Map<Boolean, Process> processes = new HashMap<>();

  PythonTwinMeter(Library library, TwinInputs files) {
    this.library = library;
    this.files = files;
  }

  /** What a library runs for a twin, which is empty if it has no way to. */
  static String source(Twin twin, Library library) {
    return library == Library.NUMPY ? twin.python().numpy() : twin.python().pytorch();
  }

  @Override
  public Round round(Twin twin, Schedule schedule) throws IOException {
    var request = new StringBuilder(source(twin, library));
    request.append('\t').append(schedule.warmUpMillis() / 1e3);
    request
        .append(' ')
        .append(schedule.sampleMillis() / 1e3)
        .append(' ')
        .append(schedule.samples());
    for (int n = 0; n < twin.inputs().size(); n++) {
      Input input = twin.inputs().get(n);
      String sizes =
          Arrays.stream(input.shape().toArray()).mapToObj(Long::toString).collect(joining(" "));
      String dtype = input.dtype().name().toLowerCase(Locale.ROOT);
      request.append('\t').append(String.join(",", files.file(twin, n).toString(), dtype, sizes));
    }
    Process python = processFor(twin);
    python.outputWriter().append(request).append('\n').flush();
    String answer = python.inputReader().readLine();
    if (answer == null) {
      processes.values().remove(python);
      throw new IOException(library.title() + " failed on " + twin.name());
    }
    String[] fields = answer.split("\t", -1);
    return new Round(
        Measurement.of(fields[0], 0, numbers(fields[1])), numbers(fields[2]).toArray());
  }

  /** {@link PythonMeter} says when huge pages help. */
  private Process processFor(Twin twin) throws IOException {
    boolean hugePages =
        library != Library.NUMPY
            && twin.inputs().stream()
                .anyMatch(x -> x.shape().size() * x.dtype().itemSize() >= 16 << 20);
    Process python = processes.get(hugePages);
    if (python == null) {
      python = PythonMeter.start(hugePages, "twins.py", library.name());
      processes.put(hugePages, python);
    }
    return python;
  }

  private static DoubleStream numbers(String text) {
    return Arrays.stream(text.replace("inf", "Infinity").replace("nan", "NaN").split(" "))
        .mapToDouble(Double::parseDouble);
  }

  @Override
  public void close() {
    processes.values().forEach(Process::destroy);
    processes.clear();
  }
}
