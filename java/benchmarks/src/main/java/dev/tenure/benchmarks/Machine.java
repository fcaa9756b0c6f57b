package dev.tenure.benchmarks;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;

/** The hardware that a run has, and how much of it each library may use. */
final class Machine {
  private Machine() {}

  /** The size of every library's compute pool. The build gives OpenMP and BLAS the same number. */
  static final int THREADS = Integer.parseInt(System.getenv().getOrDefault("BENCH_THREADS", "1"));

  /**
   * The fraction of all cores that other programs use during a short pause. It belongs with the
   * results: OpenMP's threads spin, so a busy machine slows the peers far more than Tenure.
   */
  static double backgroundLoad() throws InterruptedException {
    var system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    double unused = system.getCpuLoad(); // Each reading covers the time since the last.
    Thread.sleep(200);
    return system.getCpuLoad();
  }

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
