package dev.tenure.memory;

import dev.tenure.ArgumentException;
import dev.tenure.Body;
import dev.tenure.Device;
import dev.tenure.NativeResource;
import dev.tenure.ResourceScope;
import dev.tenure.internal.bridge.Native;
import dev.tenure.internal.collector.Collector;
import dev.tenure.internal.scope.Handle;
import dev.tenure.internal.scope.Results;
import dev.tenure.internal.scope.Scope;
import java.lang.ref.Reference;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A named arena that a loop reuses, one cycle at a time. {@link WorkspaceManager} makes one.
 *
 * <pre>{@code
 * for (NDArray batch : batches) {
 *   try (ResourceScope cycle = workspace.enter()) {
 *     weights.assign(step(weights, batch));
 *   }
 * }
 * }</pre>
 *
 * <p>An array from an ended cycle throws when used; it never shows stale data. Whatever takes an
 * array out of the cycle's scope, or assigns it to another, also copies its data out.
 *
 * <p>One thread at a time may have a workspace entered. A workspace joins no scope.
 */
public final class Workspace implements NativeResource {
  final Handle handle;
  private final String id;
  private final WorkspaceConfig config;

  /** The only thread that may enter it, if it is a thread's own. */
  private final @Nullable Thread home;

  /** Guards the fields below. It is not a monitor, since resizing an arena can take a while. */
  private final ReentrantLock lock = new ReentrantLock();

  /** The scopes of the current cycle, outermost first. */
  private final Deque<Scope> entered = new ArrayDeque<>();

  /** For a ring, the scopes that own the arrays of recent cycles, oldest first. */
  private final Deque<Scope> generations = new ArrayDeque<>();

  private final Scope.Cycle cycle = new CurrentCycle();
  private @Nullable Thread user;
  private DebugMode mode = DebugMode.DISABLED;

  private Workspace(long arena, String id, WorkspaceConfig config, @Nullable Thread home) {
    this.handle = new Handle(Handle.Kind.WORKSPACE, arena, this);
    this.id = id;
    this.config = config;
    this.home = home;
    handle.name(id);
  }

  static Workspace create(String id, WorkspaceConfig config, @Nullable Thread home) {
    long arena = Collector.retrying(config::newArena);
    return Handle.adopt(
        arena, made -> new Workspace(made, id, config, home), workspace -> workspace.handle, null);
  }

  /** Returns its name. */
  public String id() {
    return id;
  }

  /** Returns its settings. */
  public WorkspaceConfig config() {
    return config;
  }

  /** Returns where its memory lies. */
  public Device device() {
    return config.device();
  }

  /** Returns its counters. */
  public WorkspaceStats stats() {
    try {
      return new WorkspaceStats(Native.arenaStats(handle.id()));
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  /**
   * Begins a cycle, and returns its scope, which is now current. New arrays of that scope, and of
   * scopes opened inside it, go in this workspace. Entering again within a cycle continues it.
   *
   * @throws ArgumentException if another thread has it entered, or it is another thread's own
   */
  public ResourceScope enter() {
    return open().facade();
  }

  /** Runs {@code body} as one cycle, and keeps its result as {@link ResourceScope#using} does. */
  public <T extends @Nullable Object, E extends Exception> T using(Body<T, E> body) throws E {
    return Results.keeping(open(), body);
  }

  private Scope open() {
    lock.lock();
    try {
      long arena = handle.id();
      Thread other = home != null ? home : user;
      if (other != null && other != Thread.currentThread()) {
        throw new ArgumentException(
            handle
                + (home != null ? " belongs to " : " is in use by ")
                + other
                + ". Give each thread its own, or use within() on the cycle's scope.");
      }
      if (entered.isEmpty()) {
        beginCycle(arena);
      }
      Scope scope = Scope.enter(id, cycle, mode == DebugMode.BYPASS_EVERYTHING ? 0 : arena);
      entered.add(scope);
      user = Thread.currentThread();
      return scope;
    } finally {
      lock.unlock();
    }
  }

  private void beginCycle(long arena) {
    DebugMode wanted = WorkspaceManager.debugMode();
    if (wanted != mode) {
      Native.spillEverything(arena, wanted == DebugMode.SPILL_EVERYTHING);
      mode = wanted;
    }
    if (config.ring() > 0) {
      if (generations.size() == config.ring()) {
        generations.removeFirst().close();
      }
      generations.addLast(Scope.generation(id, arena));
    }
  }

  private final class CurrentCycle implements Scope.Cycle {
    @Override
    public @Nullable Scope heir() {
      if (config.ring() == 0) {
        return null;
      }
      lock.lock();
      try {
        return generations.peekLast();
      } finally {
        lock.unlock();
      }
    }

    @Override
    public void leave(Scope scope) {
      lock.lock();
      try {
        if (forget(scope) && entered.isEmpty()) {
          user = null;
          Native.endCycle(handle.id());
        }
      } finally {
        lock.unlock();
      }
    }

    /** Scopes close from the newest, or from the oldest if another thread does it. */
    private boolean forget(Scope scope) {
      return entered.peekFirst() == scope
          ? entered.removeFirstOccurrence(scope)
          : entered.removeLastOccurrence(scope);
    }
  }

  /** Frees the arena, and closes the scopes and arrays of any cycle that is still alive. */
  @Override
  public void close() {
    List<Scope> scopes = new ArrayList<>();
    lock.lock();
    try {
      scopes.addAll(generations);
      scopes.addAll(entered);
      generations.clear();
      entered.clear();
      // Its arrays keep the memory until they have gone too.
      handle.close();
    } finally {
      lock.unlock();
    }
    Scope.closeAll(scopes);
  }

  @Override
  public boolean isClosed() {
    lock.lock();
    try {
      return handle.isClosed();
    } finally {
      lock.unlock();
    }
  }

  @Override
  public String toString() {
    return isClosed() ? handle + " <closed>" : handle.toString();
  }
}
