package dev.tenure.interop.spark;

import dev.tenure.Tenure;
import dev.tenure.memory.Workspace;
import dev.tenure.memory.WorkspaceConfig;
import dev.tenure.memory.WorkspaceManager;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.TaskContext;
import org.apache.spark.util.TaskCompletionListener;

/** Gives the running task memory and threads, and takes them back however it ends. */
final class Tasks {
  /** The CPUs of each task that is using Tenure in this JVM. Guarded by the class. */
  private static final Map<Long, Integer> CPUS = new HashMap<>();

  private static int threadsWhenIdle;

  private Tasks() {}

  /** Returns a new workspace that lasts as long as the task. */
  @SuppressWarnings(
      "deprecation") // Its successor is new in Spark 4.3, and threads are whole anyway.
  static Workspace begin() {
    TaskContext task = TaskContext.get();
    long id = task.taskAttemptId();
    join(id, task.cpus());
    atEnd(() -> leave(id));
    Workspace workspace = WorkspaceManager.create(WorkspaceConfig.builder().build(), "task " + id);
    atEnd(workspace::close);
    return workspace;
  }

  /** Runs {@code action} when the task has succeeded, failed or been cancelled. */
  static void atEnd(Runnable action) {
    TaskCompletionListener listener = task -> action.run();
    TaskContext.get().addTaskCompletionListener(listener);
  }

  private static synchronized void join(long task, int cpus) {
    if (CPUS.isEmpty()) {
      threadsWhenIdle = Tenure.threads();
    }
    CPUS.put(task, cpus);
    resize();
  }

  private static synchronized void leave(long task) {
    if (CPUS.remove(task) != null) {
      resize();
    }
  }

  /** One pool serves the process, and each task's own thread counts as one of it. */
  private static void resize() {
    int granted = CPUS.values().stream().mapToInt(Integer::intValue).sum();
    Tenure.setThreads(granted > 0 ? granted : threadsWhenIdle);
  }
}
