package dev.tenure.internal.scope;

import dev.tenure.TenureException;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** An {@code AutoCloseable} that is not Tenure's own, while a scope owns it. */
final class Guest extends Member {
  /**
   * Finds a resource's guest by identity, so that it has one owner at a time. Only its scope holds
   * a guest strongly, so a scope that is never closed leaves nothing here.
   */
  private static final ConcurrentHashMap<Key, Key> GUESTS = new ConcurrentHashMap<>();

  private static final ReferenceQueue<Guest> COLLECTED = new ReferenceQueue<>();

  private final AutoCloseable resource;
  private final Key key;

  private Guest(AutoCloseable resource) {
    this.resource = resource;
    this.key = new Key(this);
  }

  static @Nullable Guest lookUp(AutoCloseable resource) {
    Guest probe = new Guest(resource);
    try {
      Key known = GUESTS.get(probe.key);
      return known == null ? null : known.get();
    } finally {
      Reference.reachabilityFence(probe);
    }
  }

  static Guest of(AutoCloseable resource) {
    for (Reference<?> stale; (stale = COLLECTED.poll()) != null; ) {
      GUESTS.remove((Key) stale);
    }
    Guest fresh = new Guest(resource);
    while (true) {
      Key known = GUESTS.putIfAbsent(fresh.key, fresh.key);
      Guest guest = known == null ? fresh : known.get();
      if (guest != null) {
        return guest;
      }
    }
  }

  @Override
  void prepareFor(@Nullable Scope target) {}

  @Override
  void orphan() {
    GUESTS.remove(key);
  }

  /** Closes the resource, and returns its failure, made unchecked, if there is one. */
  @Nullable Throwable close() {
    orphan();
    try {
      // It may compute, and closing must work in a cancelled thread too.
      Watch.shielded(
          () -> {
            resource.close();
            return resource;
          });
      return null;
    } catch (RuntimeException | Error unchecked) {
      return unchecked;
    } catch (Throwable checked) {
      if (checked instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      return new TenureException(
          "could not close a " + resource.getClass().getName() + ": " + checked, checked);
    }
  }

  private static final class Key extends WeakReference<Guest> {
    private final int hash;

    Key(Guest guest) {
      super(guest, COLLECTED);
      hash = System.identityHashCode(guest.resource);
    }

    @Override
    public boolean equals(@Nullable Object other) {
      Guest mine = get();
      Guest theirs = other instanceof Key key ? key.get() : null;
      return other == this || (mine != null && theirs != null && mine.resource == theirs.resource);
    }

    @Override
    public int hashCode() {
      return hash;
    }
  }
}
