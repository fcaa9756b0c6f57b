package dev.tenure.loading;

import static dev.tenure.Checks.assertMentions;
import static dev.tenure.Checks.collectUntil;
import static dev.tenure.Checks.residentBytes;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.condition.OS.LINUX;

import dev.tenure.Device;
import dev.tenure.Fork;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.ResourceScope;
import dev.tenure.Tenure;
import dev.tenure.memory.Memory;
import dev.tenure.memory.WorkspaceManager;
import java.io.File;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;

/** Tenure as a server deploys it: in class loaders of its own, which come and go. */
class ClassLoadersTest {
  private static final int OWNED_MEGABYTES = 192;

  /** Holds arrays in every way that could outlive it, and reports its live bytes. */
  public static final class Application implements LongSupplier {
    static final List<NDArray> KEPT = new ArrayList<>();

    public Application() {
      long third = ((long) OWNED_MEGABYTES << 20) / 3 / Float.BYTES;
      Tenure.setThreads(3);
      KEPT.addAll(ResourceScope.using(() -> Map.of("x", List.of(ND.ones(third)))).get("x"));
      ResourceScope.open("left open");
      KEPT.add(ND.ones(third));
      WorkspaceManager.forCurrentThread("left entered").enter();
      KEPT.add(ND.ones(third));
    }

    @Override
    public long getAsLong() {
      return Memory.stats().liveBytes();
    }
  }

  /** Leaves an array to the collector, and a workspace to the sweep. */
  public static final class Forgetful implements LongSupplier {
    public Forgetful() throws InterruptedException {
      ND.ones(1000);
      Thread thread = new Thread(() -> WorkspaceManager.forCurrentThread("abandoned"));
      thread.start();
      thread.join();
    }

    @Override
    public long getAsLong() {
      return Memory.stats().liveResources();
    }
  }

  @Test
  void twoClassLoadersHaveALibraryEachAndBothReclaim() throws Exception {
    assertMentions(Fork.run(SideBySide.class), "done");
  }

  static final class SideBySide {
    public static void main(String[] args) throws Exception {
      LongSupplier owner = deploy(Application.class);
      LongSupplier forgetful = deploy(Forgetful.class);
      collectUntil(() -> forgetful.getAsLong() == 0);
      assertEquals((long) OWNED_MEGABYTES << 20, owner.getAsLong());
      assertEquals(0, Memory.stats().liveBytes());
      System.out.println("done");
    }
  }

  @Test
  @EnabledOnOs(LINUX)
  void aDiscardedClassLoaderIsCollectedAndItsMemoryAndThreadsGo() throws Exception {
    assertMentions(Fork.run(Redeploy.class, "-Xms32m", "-Xmx32m", "-XX:+AlwaysPreTouch"), "done");
  }

  static final class Redeploy {
    public static void main(String[] args) throws Exception {
      long limit = residentMegabytes() + OWNED_MEGABYTES / 2;
      for (int round = 0; round < 2; round++) {
        WeakReference<ClassLoader> loader = deployAndDiscard(limit);
        collectUntil(() -> loader.refersTo(null));
        collectUntil(() -> residentMegabytes() < limit && threadsNamed("tenure-") == 0);
        collectUntil(() -> threadsNamed("Cleaner-") == 0);
      }
      System.out.println("done");
    }

    private static WeakReference<ClassLoader> deployAndDiscard(long limit) throws Exception {
      LongSupplier application = deploy(Application.class);
      // The reaper is running once there has been a collection.
      collectUntil(() -> threadsNamed("tenure-compute") == 2 && threadsNamed("Cleaner-") == 1);
      System.gc();
      assertTrue(residentMegabytes() > limit);
      try (URLClassLoader loader = (URLClassLoader) application.getClass().getClassLoader()) {
        return new WeakReference<>(loader);
      }
    }
  }

  /** Leaves arrays, kernels, staging buffers and a cuBLAS handle on a device. */
  public static final class OnGpu implements LongSupplier {
    private final NDArray x = ND.ones(Device.cuda(0), 9, 9);

    @Override
    public long getAsLong() {
      return x.matmul(x).sum().toLong();
    }
  }

  @Test
  @Tag("cuda")
  void aDiscardedClassLoaderLeavesNothingOnAGpu() throws Exception {
    assertMentions(Fork.run(RedeployOnGpu.class), ": 0 bytes and 0 handles are left");
  }

  static final class RedeployOnGpu {
    public static void main(String[] args) throws Exception {
      assertEquals(729, deploy(OnGpu.class).getAsLong());
      // Standard error is a file, to which the emulator reports once the context is released.
      collectUntil(() -> new File("/proc/self/fd/2").length() > 0);
    }
  }

  private static LongSupplier deploy(Class<?> application) throws Exception {
    URL[] jars = {
      ND.class.getProtectionDomain().getCodeSource().getLocation(),
      application.getProtectionDomain().getCodeSource().getLocation()
    };
    ClassLoader loader = new URLClassLoader(jars, ClassLoader.getPlatformClassLoader());
    Thread.currentThread().setContextClassLoader(loader);
    try {
      return (LongSupplier) loader.loadClass(application.getName()).getConstructor().newInstance();
    } finally {
      Thread.currentThread().setContextClassLoader(ClassLoader.getSystemClassLoader());
    }
  }

  private static long residentMegabytes() {
    return residentBytes() >> 20;
  }

  private static int threadsNamed(String prefix) {
    int count = 0;
    for (File task : new File("/proc/self/task").listFiles()) {
      try {
        count += Files.readString(task.toPath().resolve("comm")).startsWith(prefix) ? 1 : 0;
      } catch (IOException ended) {
        // It no longer counts.
      }
    }
    return count;
  }
}
