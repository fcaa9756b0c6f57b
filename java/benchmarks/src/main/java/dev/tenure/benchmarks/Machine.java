package dev.tenure.benchmarks;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.DoubleStream;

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
    return field("/proc/cpuinfo", "model name").orElse(System.getProperty("os.arch"));
  }

  /** The most memory that this process has had resident, or 0 where the system does not tell. */
  static long peakResidentBytes() throws IOException {
    return field("/proc/self/status", "VmHWM")
        .map(size -> Long.parseLong(size.replace(" kB", "")) << 10)
        .orElse(0L);
  }

  private static Optional<String> field(String file, String name) throws IOException {
    if (!Files.isReadable(Path.of(file))) {
      return Optional.empty();
    }
    return Files.readAllLines(Path.of(file)).stream()
        .filter(line -> line.startsWith(name))
        .map(line -> line.substring(line.indexOf(':') + 1).strip())
        .findFirst();
  }

  /** Returns the most memory that this process has had resident, on Linux. */
  static double peakBytes() throws IOException {
    String line =
        Files.readAllLines(Path.of("/proc/self/status")).stream()
            .filter(text -> text.startsWith("VmHWM"))
            .findFirst()
            .orElseThrow();
    return 1024 * Double.parseDouble(line.replaceAll("\\D", ""));
  }

  /** Returns the median time of {@code work} in so many seconds, after half as many to warm up. */
  static double medianSeconds(Runnable work, double seconds) {
    times(work, seconds / 2);
    double[] sorted = times(work, seconds);
    return sorted[sorted.length / 2];
  }

  private static double[] times(Runnable work, double seconds) {
    DoubleStream.Builder times = DoubleStream.builder();
    long begun = System.nanoTime();
    do {
      long start = System.nanoTime();
      work.run();
      times.add((System.nanoTime() - start) / 1e9);
    } while (System.nanoTime() - begun < seconds * 1e9);
    return times.build().sorted().toArray();
  }
}
