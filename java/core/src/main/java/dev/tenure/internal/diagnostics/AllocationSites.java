package dev.tenure.internal.diagnostics;

import dev.tenure.Action;
import dev.tenure.ClosedResourceException;
import dev.tenure.internal.scope.Handle;
import dev.tenure.internal.scope.Scope;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Where one resource was made and closed. A handle has one only if tracing was on at its birth. */
public final class AllocationSites {
  private static final int FRAMES_KEPT = 16;

  private static final StackWalker WALKER =
      StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

  private static final Pattern OWN_PACKAGES =
      Pattern.compile("dev\\.tenure(\\.internal(\\.\\w+)?|\\.(graph|memory|train))?");

  /**
   * Frames between a user's code and this jar: the JDK, Clojure, Scala and our wrappers for them.
   */
  private static final Pattern GLUE =
      Pattern.compile(
          "(java|jdk|clojure|scala|dev\\.tenure\\.(syntax|dsl|controlflow|cancelling))\\..*"
              + "|tenure\\.(array|control|core|graph|impl|memory|train|tree)[.$].*");

  private static final AtomicLong SERIALS = new AtomicLong();
  private static final Set<String> LOGGED_SITES = ConcurrentHashMap.newKeySet();

  /** For each running {@link #assertNoLeaks}, the handles made since that were not closed. */
  private static final List<LeakCheck> CHECKS = new CopyOnWriteArrayList<>();

  private static boolean requested = Boolean.getBoolean("tenure.tracing");
  private static volatile boolean on = requested;

  private static final class LeakCheck {
    final Set<Handle> open = ConcurrentHashMap.newKeySet();
  }

  final long serial = SERIALS.incrementAndGet();
  private final List<StackTraceElement> created = userFrames();
  private volatile List<StackTraceElement> closed = List.of();

  /** The scope that owned the resource when the collector freed it. */
  private volatile @Nullable Scope lastOwner;

  private AllocationSites() {}

  public static synchronized void setOn(boolean wanted) {
    requested = wanted;
    refresh();
  }

  private static synchronized void refresh() {
    on = requested || !CHECKS.isEmpty();
  }

  /** Runs {@code body}, and fails if a resource made meanwhile was not closed by its end. */
  public static <E extends Exception> void assertNoLeaks(Action<E> body) throws E {
    LeakCheck check = new LeakCheck();
    CHECKS.add(check);
    refresh();
    try {
      body.run();
    } finally {
      CHECKS.remove(check);
      refresh();
    }
    check.open.removeIf(AllocationSites::wouldBeClosed);
    if (!check.open.isEmpty()) {
      throw new AssertionError(
          "Resources were left open, or left to the collector:" + Report.bySite(check.open));
    }
  }

  /** Whether the collector merely got there before the resource's scope closed. */
  private static boolean wouldBeClosed(Handle handle) {
    AllocationSites sites = handle.sites();
    Scope owner = sites == null ? null : sites.lastOwner;
    return owner != null && owner.isClosed();
  }

  /** Exempts a resource that is meant to stay open from {@link #assertNoLeaks}. */
  public static void excuse(Handle handle) {
    CHECKS.forEach(check -> check.open.remove(handle));
  }

  public static @Nullable AllocationSites begin() {
    return on ? new AllocationSites() : null;
  }

  public void created(Handle handle) {
    handle.noteDescription();
    CHECKS.forEach(check -> check.open.add(handle));
  }

  public void closed(Handle handle) {
    closed = userFrames();
    excuse(handle);
  }

  /** Reports a resource that the collector had to free. */
  public static void collected(Handle handle, @Nullable Scope owner) {
    AllocationSites sites = handle.sites();
    Events.collected(handle, sites == null ? null : sites.site());
    if (sites == null) {
      return;
    }
    sites.lastOwner = owner;
    if (LOGGED_SITES.add(sites.site())) {
      String message =
          "The collector freed "
              + handle
              + ", made at "
              + sites.site()
              + ". A scope would have freed it sooner.";
      System.getLogger("dev.tenure").log(Level.WARNING, message);
    }
  }

  String site() {
    return first(created);
  }

  /** Returns an error that names both sites, with their stacks as suppressed exceptions. */
  public ClosedResourceException closedError(String message) {
    ClosedResourceException error =
        new ClosedResourceException(
            message + "\n  created at " + site() + "\n  closed at " + first(closed));
    error.addSuppressed(stack("created here", created));
    error.addSuppressed(stack("closed here", closed));
    return error;
  }

  private static Throwable stack(String title, List<StackTraceElement> frames) {
    Throwable stack = new Throwable(title);
    stack.setStackTrace(frames.toArray(new StackTraceElement[0]));
    return stack;
  }

  private static String first(List<StackTraceElement> frames) {
    return frames.isEmpty() ? "an unknown place" : frames.get(0).toString();
  }

  private static List<StackTraceElement> userFrames() {
    return WALKER.walk(
        frames ->
            frames
                .dropWhile(frame -> isLibrary(frame.getDeclaringClass()))
                .limit(FRAMES_KEPT)
                .map(StackWalker.StackFrame::toStackTraceElement)
                .toList());
  }

  private static boolean isLibrary(Class<?> type) {
    return GLUE.matcher(type.getName()).matches()
        || (OWN_PACKAGES.matcher(type.getPackageName()).matches()
            && type.getProtectionDomain() == AllocationSites.class.getProtectionDomain());
  }
}
