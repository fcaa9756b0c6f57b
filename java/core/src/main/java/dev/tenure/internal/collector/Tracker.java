package dev.tenure.internal.collector;

import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Notices that an object has been collected.
 *
 * <p>It does the job of {@link java.lang.ref.Cleaner}, which has one lock for all threads and can
 * neither list what it tracks nor be hurried after a collection.
 */
public final class Tracker extends PhantomReference<Object> {
  /** After this many newly tracked bytes on a stripe, the collector checks for growth. */
  private static final long CHECK_EVERY = 2 << 20;

  private static final Stripe[] STRIPES = new Stripe[64];

  static final ReferenceQueue<Object> QUEUE = new ReferenceQueue<>();

  static {
    for (int i = 0; i < STRIPES.length; i++) {
      STRIPES[i] = new Stripe();
    }
    Reaper.start();
  }

  /** What outlives a tracked object, and must not refer to it. */
  public interface Target {
    /** Called at most once, when the object has been collected. */
    void reclaim();
  }

  /** A list that keeps trackers reachable. Threads use different ones. */
  private static final class Stripe {
    @Nullable Tracker head;
    long unchecked;

    void add(long bytes) {
      unchecked += bytes;
      if (unchecked >= CHECK_EVERY) {
        unchecked = 0;
        Collector.requestCheck();
      }
    }
  }

  public final Target target;
  private final Stripe stripe;
  private @Nullable Tracker previous;
  private @Nullable Tracker next;
  private boolean stopped;

  private Tracker(Object object, Target target, Stripe stripe) {
    super(object, QUEUE);
    this.target = target;
    this.stripe = stripe;
  }

  /** Tracks {@code object}, which keeps about {@code bytes} of native memory alive. */
  public static Tracker start(Object object, Target target, long bytes) {
    Stripe stripe = ownStripe();
    Tracker tracker = new Tracker(object, target, stripe);
    synchronized (stripe) {
      tracker.next = stripe.head;
      if (stripe.head != null) {
        stripe.head.previous = tracker;
      }
      stripe.head = tracker;
      stripe.add(bytes);
    }
    return tracker;
  }

  /** Notes that what is tracked may keep about {@code bytes} more alive than it was said to. */
  public static void addWeight(long bytes) {
    Stripe stripe = ownStripe();
    synchronized (stripe) {
      stripe.add(bytes);
    }
  }

  private static Stripe ownStripe() {
    return STRIPES[System.identityHashCode(Thread.currentThread()) & (STRIPES.length - 1)];
  }

  /** Returns every tracker that has not stopped. */
  public static List<Tracker> all() {
    List<Tracker> trackers = new ArrayList<>();
    for (Stripe stripe : STRIPES) {
      synchronized (stripe) {
        for (Tracker tracker = stripe.head; tracker != null; tracker = tracker.next) {
          trackers.add(tracker);
        }
      }
    }
    return trackers;
  }

  /** Stops tracking, and returns whether this call was the one that did. */
  public boolean stop() {
    synchronized (stripe) {
      if (stopped) {
        return false;
      }
      stopped = true;
      if (previous != null) {
        previous.next = next;
      } else {
        stripe.head = next;
      }
      if (next != null) {
        next.previous = previous;
      }
      previous = next = null;
      return true;
    }
  }

  /** Reclaims the target if the object has been collected, and returns whether this call did. */
  boolean reclaimIfCollected() {
    boolean collected = refersTo(null) && stop();
    if (collected) {
      target.reclaim();
    }
    return collected;
  }
}
