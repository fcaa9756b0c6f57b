package dev.tenure.graph;

import dev.tenure.internal.scope.Watch;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** Which thread is tracing which signature of a function, so that the others wait for its trace. */
final class Claims {
  /** What each waiting thread waits for, in any function. It is guarded by itself. */
  private static final Map<Thread, Claim> AWAITED = new HashMap<>();

  private final Map<Object, Claim> held = new ConcurrentHashMap<>();

  /**
   * Claims a signature. If another thread has done so, this waits until that has finished, or the
   * call is cancelled, and returns null.
   */
  @Nullable Claim takeOrAwait(Object signature) {
    Claim mine = new Claim(signature);
    Claim other = held.putIfAbsent(signature, mine);
    // Tracing twice is better than waiting for ever.
    return other == null || !await(other) ? mine : null;
  }

  /** Returns false at once if the claim's owner is this thread, or is waiting for it. */
  private static boolean await(Claim claim) {
    Thread self = Thread.currentThread();
    synchronized (AWAITED) {
      for (Claim link = claim; link != null && link.isHeld(); link = AWAITED.get(link.owner)) {
        if (link.owner == self) {
          return false;
        }
      }
      AWAITED.put(self, claim);
    }
    try {
      Watch.lock(claim.lock);
      claim.lock.unlock();
      return true;
    } finally {
      synchronized (AWAITED) {
        AWAITED.remove(self);
      }
    }
  }

  /** One thread's right to trace a signature, until that thread closes it. */
  final class Claim implements AutoCloseable {
    private final Object signature;
    private final Thread owner = Thread.currentThread();
    private final ReentrantLock lock = new ReentrantLock();

    @SuppressWarnings("LockNotBeforeTry") // close() unlocks it.
    private Claim(Object signature) {
      this.signature = signature;
      lock.lock();
    }

    private boolean isHeld() {
      return held.get(signature) == this;
    }

    @Override
    public void close() {
      try {
        held.remove(signature, this);
      } finally {
        lock.unlock();
      }
    }
  }
}
