package dev.tenure.internal.scope;

import dev.tenure.internal.collector.Tracker;
import java.util.ArrayList;
import java.util.List;

/**
 * Lists what is alive in the whole process. Every handle is either tracked or young in a scope on
 * some thread's stack, and every stack is tracked, so nothing needs to register as it is made.
 */
public final class Census {
  private Census() {}

  /** Lets the collector free whichever young handles are unreachable, in every scope. */
  public static void trackAll() {
    scopes().forEach(Scope::trackAll);
  }

  private static List<Scope> scopes() {
    List<Scope> scopes = new ArrayList<>();
    for (Tracker tracker : Tracker.all()) {
      if (tracker.target instanceof ScopeStack stack) {
        scopes.addAll(stack.scopes());
      }
    }
    return scopes;
  }

  public static List<Handle> handles() {
    List<Handle> handles = new ArrayList<>();
    scopes().forEach(scope -> scope.addHandlesTo(handles));
    for (Tracker tracker : Tracker.all()) {
      if (tracker.target instanceof Handle handle) {
        handles.add(handle);
      }
    }
    return handles.stream().filter(handle -> !handle.isClosed()).distinct().toList();
  }
}
