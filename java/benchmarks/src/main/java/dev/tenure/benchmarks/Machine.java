package dev.tenure.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The hardware that a run has, and how much of it each library may use. */
final class Machine {
  private Machine() {}

  /** The size of every library's compute pool. The build gives OpenMP and BLAS the same number. */
  static final int THREADS = Integer.parseInt(System.getenv().getOrDefault("BENCH_THREADS", "1"));

  /** The processor's model where the system tells it, and otherwise its architecture. */
  static String processor() throws IOException {
    String architecture = System.getProperty("os.arch");
    Path cpuInfo = Path.of("/proc/cpuinfo");
    if (!Files.isReadable(cpuInfo)) {
      return architecture;
    }
    return Files.readAllLines(cpuInfo).stream()
        .filter(line -> line.startsWith("model name"))
        .map(line -> line.substring(line.indexOf(':') + 1).strip())
        .findFirst()
        .orElse(architecture);
  }
}
