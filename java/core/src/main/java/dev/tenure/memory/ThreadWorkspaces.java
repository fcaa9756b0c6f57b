package dev.tenure.memory;

import dev.tenure.ResourceScope;
import dev.tenure.internal.collector.Collector;
import dev.tenure.internal.diagnostics.AllocationSites;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Each thread's own workspaces. Java gives no notice of a thread's end, so a sweep looks. */
final class ThreadWorkspaces {
  /** Each list is immutable, and only its thread replaces it. */
  private static final Map<Thread, List<Workspace>> BY_THREAD = new ConcurrentHashMap<>();

  static {
    Collector.addSweeper(ThreadWorkspaces::sweep);
  }

  private ThreadWorkspaces() {}

  static Workspace getOrCreate(String id, WorkspaceConfig config) {
    Thread thread = Thread.currentThread();
    for (Workspace workspace : BY_THREAD.getOrDefault(thread, List.of())) {
      if (workspace.id().equals(id) && !workspace.isClosed()) {
        return workspace;
      }
    }
    Workspace workspace = Workspace.create(id, config, thread);
    AllocationSites.excuse(workspace.handle);
    List<Workspace> all = new ArrayList<>(list());
    all.add(workspace);
    BY_THREAD.put(thread, List.copyOf(all));
    return workspace;
  }

  static List<Workspace> list() {
    return BY_THREAD.getOrDefault(Thread.currentThread(), List.of()).stream()
        .filter(workspace -> !workspace.isClosed())
        .toList();
  }

  static void closeAll(Thread thread) {
    List<Workspace> workspaces = BY_THREAD.remove(thread);
    if (workspaces != null) {
      // A scope closes them all even if one fails, and gathers the failures.
      try (ResourceScope closer = ResourceScope.open()) {
        workspaces.forEach(closer::add);
      }
    }
  }

  private static void sweep() {
    for (Thread thread : BY_THREAD.keySet()) {
      try {
        if (!thread.isAlive()) {
          closeAll(thread);
        }
      } catch (RuntimeException failure) {
        System.getLogger("dev.tenure")
            .log(Level.WARNING, "could not close all that " + thread + " left open", failure);
      }
    }
  }
}
