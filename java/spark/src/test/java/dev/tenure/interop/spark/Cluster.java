package dev.tenure.interop.spark;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.memory.Memory;
import java.io.Serializable;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;

/** One cluster for all the tests, with two executors in JVMs of their own. */
final class Cluster {
  static final int EXECUTORS = 2;

  private static SparkSession session;

  private Cluster() {}

  interface Probe<T> extends Callable<T>, Serializable {}

  static synchronized SparkSession spark() {
    if (session == null) {
      session =
          SparkSession.builder()
              .master("local-cluster[" + EXECUTORS + ",1,1024]")
              .config("spark.ui.enabled", false)
              .config("spark.driver.host", "127.0.0.1")
              .config("spark.task.maxFailures", 2)
              .config("spark.serializer", "org.apache.spark.serializer.KryoSerializer")
              .config("spark.kryo.registrator", TenureRegistrator.class.getName())
              // With room to spare, the collector seldom runs, and so cannot hide a leak.
              .config(
                  "spark.executor.extraJavaOptions",
                  "-XX:+UseSerialGC -Xmn700m -XX:TieredStopAtLevel=1")
              .getOrCreate();
    }
    return session;
  }

  static JavaSparkContext context() {
    return JavaSparkContext.fromSparkContext(spark().sparkContext());
  }

  /** Returns what a probe gives on each executor, by its id. */
  static <T> Map<String, T> onEachExecutor(Probe<T> probe) throws Exception {
    Map<String, T> answers = new HashMap<>();
    await(
        () -> {
          answers.clear();
          context()
              .parallelize(Collections.nCopies(8, 0), 8)
              .mapToPair(task -> new scala.Tuple2<>(SparkEnv.get().executorId(), probe.call()))
              .collect()
              .forEach(answer -> answers.put(answer._1(), answer._2()));
          return answers.size() == EXECUTORS;
        });
    return answers;
  }

  /** Waits until each executor has this many resources open, and with none, no memory either. */
  static void awaitLiveResources(long count) throws Exception {
    Probe<Boolean> isSettled =
        () -> {
          Memory.trim();
          return Memory.stats().liveResources() == count
              && (count > 0 || Memory.stats().reservedBytes() == 0);
        };
    await(() -> List.copyOf(onEachExecutor(isSettled).values()).equals(List.of(true, true)));
  }

  /** The bound only turns a hang into a failure. */
  static void await(Callable<Boolean> condition) throws Exception {
    long deadline = System.nanoTime() + MINUTES.toNanos(3);
    while (!condition.call()) {
      assertTrue(System.nanoTime() < deadline, "the condition never held");
      Thread.sleep(200);
    }
  }
}
