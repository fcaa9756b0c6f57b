package dev.tenure.internal.collector;

import dev.tenure.Body;
import dev.tenure.OutOfNativeMemoryException;
import dev.tenure.internal.bridge.Native;
import dev.tenure.internal.bridge.Shortage;
import dev.tenure.internal.diagnostics.Events;
import dev.tenure.internal.diagnostics.Report;
import dev.tenure.internal.scope.Census;
import dev.tenure.internal.scope.Watch;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.ReentrantLock;

/**
 * The backstop: frees resources that became unreachable without being closed.
 *
 * <p>The heap does not feel native bytes, so left alone it might not be collected until they have
 * filled the machine. This class asks for a collection when native use has grown by an allowance,
 * and when it has reached its limit.
 */
public final class Collector {
  private static final long MIN_ALLOWANCE = 128 << 20;

  /** Collections that take longer than this earn a proportionally larger allowance. */
  private static final long QUICK_NANOS = 100_000_000;

  private static final int MOST_RETRIES = 16;

  /** Held while collecting or reclaiming, so that what is measured afterwards is settled. */
  private static final ReentrantLock LOCK = new ReentrantLock();

  private static final List<Runnable> SWEEPERS = new CopyOnWriteArrayList<>();

  /** Read on every allocation and seldom written. A missed request is made again soon. */
  private static volatile boolean checkRequested;

  /** The least native use seen since the last collection. */
  private static volatile long baseline;

  private static volatile long allowance = MIN_ALLOWANCE;

  /** Whether the last request for a collection did nothing. */
  private static volatile boolean ignored;

  /** How long the last collection took. Guarded by {@link #LOCK}. */
  private static long lastNanos;

  /** The resources that collections have freed. Guarded by {@link #LOCK}. */
  private static long reclaimed;

  private Collector() {}

  /** Runs a native call that allocates, and {@linkplain #retry retries} it if memory is short. */
  public static <T, E extends Exception> T retrying(Body<T, E> call) throws E {
    try {
      return call.run();
    } catch (Shortage shortage) {
      return retry(shortage, call);
    }
  }

  /**
   * Frees what is unreachable, and runs a call that met a shortage again. Other threads' garbage
   * may take the room first, so it goes on for as long as collections find some.
   */
  public static <T, E extends Exception> T retry(Shortage shortage, Body<T, E> call) throws E {
    long reclaimedBefore = -1;
    for (int attempt = 0; attempt < MOST_RETRIES && shortage.isCurable(); attempt++) {
      long reclaimedNow = makeRoom();
      if (reclaimedNow == reclaimedBefore) {
        break;
      }
      reclaimedBefore = reclaimedNow;
      try {
        return call.run();
      } catch (Shortage again) {
        shortage = again;
      }
    }
    throw exhausted(shortage);
  }

  /** Collects all that can be, and returns how many resources have been reclaimed so far. */
  private static long makeRoom() {
    Watch.lock(LOCK);
    try {
      Census.trackAll();
      collect("limit");
      return reclaimed;
    } finally {
      LOCK.unlock();
    }
  }

  /** Returns what the user sees of a shortage that will not be retried. */
  public static OutOfNativeMemoryException exhausted(Shortage shortage) {
    String advice =
        shortage.isCurable() && ignored
            ? "\n"
                + "The JVM ignored a request to collect unreachable arrays. Remove"
                + " -XX:+DisableExplicitGC, or close arrays with scopes."
            : "";
    return new OutOfNativeMemoryException(
        shortage.getMessage() + "." + advice + "\n" + Report.largestOwners());
  }

  /**
   * Registers what frees resources that no collection would, to run before each one and each
   * second.
   */
  public static void addSweeper(Runnable sweeper) {
    SWEEPERS.add(sweeper);
  }

  public static void sweep() {
    SWEEPERS.forEach(Runnable::run);
  }

  /** Has the next {@link #checkGrowth} look. The caller may hold locks, so it cannot collect. */
  static void requestCheck() {
    checkRequested = true;
  }

  /** Collects if that was requested and native use has outgrown its allowance. */
  public static void checkGrowth() {
    if (checkRequested) {
      checkGrowthNow();
    }
  }

  private static void checkGrowthNow() {
    checkRequested = false;
    long used = Native.footprint();
    if (used < baseline) {
      baseline = used;
    }
    if (used - baseline <= allowance) {
      return;
    }
    // Waiting here holds back threads that would outrun the collection.
    LOCK.lock();
    try {
      if (Native.footprint() - baseline > allowance) {
        collect("growth");
      }
    } finally {
      LOCK.unlock();
    }
  }

  private static void collect(String reason) {
    long before = Native.footprint();
    long start = System.nanoTime();
    sweep();
    WeakReference<Object> canary = new WeakReference<>(new Object());
    System.gc();
    ignored = !canary.refersTo(null);
    long nanos = System.nanoTime() - start;
    // References are cleared by now, but reach the queue only later.
    Tracker.all().forEach(Collector::reclaim);

    long after = Native.footprint();
    long growth = Math.max(before - baseline, 0);
    long freed = Math.max(before - after, 0);
    // One slow collection may only mean a busy machine, so it takes two in a row.
    double slowness = (double) Math.min(nanos, lastNanos) / QUICK_NANOS;
    lastNanos = nanos;
    long forSlowness = (long) (MIN_ALLOWANCE * Math.max(1, slowness));
    allowance = Math.max(forSlowness, freed < growth / 4 ? 2 * growth : after / 4);
    baseline = after;
    Events.collection(reason, freed, nanos);
  }

  /** Frees what {@code tracker} stands for, if that has been collected. */
  static void reclaim(Tracker tracker) {
    LOCK.lock();
    try {
      reclaimed += tracker.reclaimIfCollected() ? 1 : 0;
    } finally {
      LOCK.unlock();
    }
  }
}
