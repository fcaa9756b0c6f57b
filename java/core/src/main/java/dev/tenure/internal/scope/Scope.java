package dev.tenure.internal.scope;

import dev.tenure.ClosedResourceException;
import dev.tenure.ResourceScope;
import dev.tenure.internal.Access;
import dev.tenure.internal.bridge.Native;
import dev.tenure.internal.collector.Tracker;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * The owner behind a {@link ResourceScope}: a list of members, oldest first.
 *
 * <p>Its newest handles are <em>young</em>: held strongly, at no cost. When they grow too many or
 * too heavy they are all tracked, so that the collector can free them while the scope goes on.
 */
public final class Scope {
  private static final int MAX_YOUNG = 16 << 10;
  private static final long MAX_YOUNG_BYTES = 16 << 20;

  /** What a member is taken to weigh for each move, unless {@link #passWeightTo} knows of more. */
  static final long MOVED_BYTES = 16 << 10;

  /** Up to this many handles, separate native calls are cheaper than filling an array. */
  private static final int FREE_SINGLY = 3;

  /** So few handles are still in the cache when they are unlinked. */
  private static final int MAX_BATCH = 256;

  /** What a workspace does when a scope that entered it closes. */
  public interface Cycle {
    /** Returns the scope that takes over the handles, or null if they are to be freed. */
    @Nullable Scope heir();

    /** Called once the scope has closed. */
    void leave(Scope scope);
  }

  final @Nullable Scope outer;
  private final @Nullable ScopeStack stack;
  private final @Nullable String label;
  private final @Nullable Cycle cycle;
  private final long arena;
  private final ResourceScope facade;

  /** What stands for the chain of its stack that it lies on, or null once it has left that. */
  @Nullable Object chain;

  /** Whether it is that of a trace. It is set once, before anything joins. */
  private boolean tracing;

  // These change under this scope's lock. Others read `closed` without it, as a hint.
  private boolean closed;
  private boolean abandoned;
  private @Nullable Member newest;
  private int size;
  private long joined;

  /** No member that joined before this rank is young. */
  private long firstYoung;

  private int young;

  /**
   * The bytes that have joined since all were last tracked. Closing an array takes nothing off,
   * since a view or a pending result may keep its storage alive, and those weigh next to nothing.
   */
  private long youngBytes;

  /** Likewise, the bytes that have joined since a member last left for another owner. */
  private long unclaimedBytes;

  /** Moves out what must outlive it, whatever its result is. */
  private @Nullable List<Runnable> spared;

  private Scope(
      @Nullable ScopeStack stack,
      @Nullable Scope outer,
      @Nullable String label,
      @Nullable Cycle cycle,
      long arena) {
    this.stack = stack;
    this.outer = outer;
    this.label = label;
    this.cycle = cycle;
    this.arena = arena;
    this.facade = Access.get().facadeFor(this);
  }

  /** Returns the innermost open scope of the calling thread. */
  public static @Nullable Scope current() {
    return ScopeStack.get().current();
  }

  /** Opens a scope that allocates where the current one does, and makes it current. */
  public static Scope open(@Nullable String name) {
    ScopeStack stack = ScopeStack.get();
    long arena = arenaOf(stack.current());
    return stack.push(new Scope(stack, stack.top(), name, null, arena));
  }

  /** Opens the scope of what a compiled function makes while it is traced. */
  public static Scope openForTrace() {
    Scope scope = open(null);
    scope.tracing = true;
    return scope;
  }

  /** Opens a scope that allocates in {@code arena}, and makes it current. */
  public static Scope enter(String workspace, Cycle cycle, long arena) {
    ScopeStack stack = ScopeStack.get();
    return stack.push(new Scope(stack, stack.top(), workspace, cycle, arena));
  }

  /**
   * Makes a scope that is on no thread, to be the {@linkplain Cycle#heir heir} of a ring's cycle.
   */
  public static Scope generation(String workspace, long arena) {
    Scope scope = new Scope(null, null, workspace, null, arena);
    scope.abandon();
    return scope;
  }

  /** Returns the id of the workspace in which a scope's arrays go, or 0 for none. */
  public static long arenaOf(@Nullable Scope scope) {
    return scope == null ? 0 : scope.arena;
  }

  /** Returns the first of {@code scope} and those around it that is open. */
  static @Nullable Scope nearestOpen(@Nullable Scope scope) {
    while (scope != null && scope.closed) {
      scope = scope.outer;
    }
    return scope;
  }

  public ResourceScope facade() {
    return facade;
  }

  boolean isTracing() {
    return tracing;
  }

  public boolean isClosed() {
    return closed;
  }

  public synchronized void checkOpen() {
    if (closed) {
      throw closedError();
    }
  }

  ClosedResourceException closedError() {
    return new ClosedResourceException(this + " is closed");
  }

  /** Returns how many members have ever joined. */
  synchronized long joined() {
    return joined;
  }

  synchronized long unclaimedBytes() {
    return unclaimedBytes;
  }

  synchronized void spare(Runnable move) {
    spared = spared == null ? new CopyOnWriteArrayList<>() : spared;
    spared.add(move);
  }

  void letSparedGo() {
    if (spared != null && !closed) {
      spared.forEach(Runnable::run);
    }
  }

  public synchronized boolean owns(Member member) {
    return member.owner == this && !closed;
  }

  /**
   * Takes a member that has no owner and may keep {@code extraBytes} alive, unless it is closed.
   */
  synchronized boolean link(Member member, long extraBytes) {
    if (closed) {
      return false;
    }
    member.owner = this;
    member.order = joined++;
    member.older = newest;
    member.newer = null;
    if (newest != null) {
      newest.newer = member;
    }
    newest = member;
    size++;
    if (member instanceof Handle handle && !handle.isTracked()) {
      young++;
      addWeight(handle.weight());
      youngBytes += extraBytes;
    }
    return true;
  }

  private void addWeight(long bytes) {
    youngBytes += bytes;
    unclaimedBytes += bytes;
    if (young > MAX_YOUNG || youngBytes > MAX_YOUNG_BYTES || abandoned) {
      trackAll();
    }
  }

  /** Notes that a member has left for {@code target}, and may keep alive whatever was made here. */
  void passWeightTo(@Nullable Scope target) {
    if (unclaimedBytes < MOVED_BYTES) {
      return;
    }
    long bytes;
    synchronized (this) {
      bytes = unclaimedBytes;
      unclaimedBytes = 0;
    }
    if (target == null) {
      Tracker.addWeight(bytes);
    } else {
      synchronized (target) {
        target.addWeight(bytes);
      }
    }
  }

  /**
   * Gives up a member, unless this scope is closed: its list then belongs to the closing thread.
   */
  synchronized boolean unlink(Member member) {
    if (!owns(member)) {
      return false;
    }
    if (member.older != null) {
      member.older.newer = member.newer;
    }
    if (member.newer != null) {
      member.newer.older = member.older;
    } else {
      newest = member.older;
    }
    member.owner = null;
    member.older = member.newer = null;
    size--;
    if (member instanceof Handle handle && !handle.isTracked()) {
      young--;
    }
    return true;
  }

  /** Lets the collector free whichever young handles are unreachable. */
  synchronized void trackAll() {
    if (closed) {
      return;
    }
    for (Member member = newest;
        member != null && member.order >= firstYoung;
        member = member.older) {
      if (member instanceof Handle handle) {
        handle.track();
      }
    }
    Tracker.addWeight(youngBytes);
    firstYoung = joined;
    young = 0;
    youngBytes = 0;
  }

  /** Notes that no thread has this scope on its stack, so that it may never be closed. */
  synchronized void abandon() {
    abandoned = true;
    trackAll();
  }

  synchronized void addHandlesTo(List<Handle> handles) {
    for (Member member = closed ? null : newest; member != null; member = member.older) {
      if (member instanceof Handle handle) {
        handles.add(handle);
      }
    }
  }

  public void close() {
    throwIfAny(close(null));
  }

  /** Closes scopes from the last to the first, and throws the first failure once all are closed. */
  public static void closeAll(List<Scope> scopes) {
    Throwable failure = null;
    for (int i = scopes.size() - 1; i >= 0; i--) {
      failure = scopes.get(i).close(failure);
    }
    throwIfAny(failure);
  }

  /** Closes this scope, and returns {@code failure} combined with those of closing. */
  @Nullable Throwable close(@Nullable Throwable failure) {
    if (stack != null) {
      failure = stack.unwind(this, failure);
    }
    try {
      letSparedGo();
    } catch (RuntimeException unmoved) {
      failure = combine(failure, unmoved);
    }
    boolean closing;
    synchronized (this) {
      closing = !closed;
      closed = true;
    }
    if (closing) {
      try {
        failure = release(cycle == null ? null : cycle.heir(), failure);
        if (cycle != null) {
          cycle.leave(this);
        }
      } catch (StackOverflowError | OutOfMemoryError exhausted) {
        // It stays open with what is left, for an enclosing scope to close when there is room.
        closed = false;
        throw exhausted;
      }
    }
    if (stack != null) {
      stack.pop(this);
    }
    return failure;
  }

  /** Frees members from the newest on. Each leaves the list only once it has been dealt with. */
  private @Nullable Throwable release(@Nullable Scope heir, @Nullable Throwable failure) {
    while (newest != null) {
      Member rest = newest.older;
      if (newest instanceof Guest guest) {
        Throwable own = guest.close();
        failure = own == null ? failure : combine(failure, own);
      } else if (heir != null && heir.link(newest, 0)) {
        newest = rest;
      } else if (heir == null && size > FREE_SINGLY) {
        rest = freeNeighbours(newest);
      } else if (newest instanceof Handle handle) {
        handle.markClosed(this);
        if (handle.id != Handle.UNMADE) {
          Native.free(handle.id);
        }
      }
      // A closed array that somebody keeps must not keep its neighbours on the heap.
      for (Member done = newest; done != null && done != rest; done = newest) {
        newest = done.older;
        done.older = done.newer = null;
      }
      if (rest != null) {
        rest.newer = null;
      }
    }
    return failure;
  }

  /** Frees a run of handles in one native call, and returns the member that follows them. */
  private @Nullable Member freeNeighbours(@Nullable Member member) {
    long[] ids = new long[Math.min(size, MAX_BATCH)];
    int count = 0;
    for (; member instanceof Handle handle && count < ids.length; member = handle.older) {
      handle.markClosed(this);
      ids[count] = handle.id;
      count += handle.id == Handle.UNMADE ? 0 : 1;
    }
    Native.freeAll(ids, count);
    return member;
  }

  /**
   * Returns the failure to report: {@code first} with {@code next} suppressed, or else {@code
   * next}.
   */
  private static Throwable combine(@Nullable Throwable first, Throwable next) {
    if (first == null) {
      return next;
    }
    if (first != next) {
      first.addSuppressed(next);
    }
    return first;
  }

  /** Throws a failure that is known to be unchecked, if there is one. */
  private static void throwIfAny(@Nullable Throwable failure) {
    if (failure instanceof Error error) {
      throw error;
    }
    if (failure != null) {
      throw (RuntimeException) failure;
    }
  }

  @Override
  public String toString() {
    if (cycle != null || stack == null) {
      return "a cycle of workspace '" + label + "'";
    }
    if (tracing) {
      return "the trace of a compiled function";
    }
    return label == null ? "an unnamed scope" : "scope '" + label + "'";
  }
}
