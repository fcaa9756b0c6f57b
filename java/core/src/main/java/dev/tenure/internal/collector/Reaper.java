package dev.tenure.internal.collector;

import static java.lang.invoke.MethodType.methodType;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.tenure.internal.diagnostics.Events;
import java.lang.System.Logger.Level;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The daemon that reclaims after the collections that the JVM makes by itself, and that sweeps once
 * a second.
 *
 * <p>A thread keeps alive the class loader of the code that it runs, and before Java 24 also those
 * of the code that made it. So where Tenure's class loader could be discarded, as in a server that
 * redeploys, the waiting is done by the JDK's own code on a thread that the JDK made. Once the
 * loader has been collected that thread ends, and the library frees all that was left.
 */
final class Reaper implements Runnable, Consumer<@Nullable Reference<?>> {
  private static final long SWEEP_MILLIS = 1000;

  /** This class keeps it reachable, for as long as the class itself is. */
  private static final Reaper INSTANCE = new Reaper();

  private long lastSweep = System.nanoTime();

  private Reaper() {}

  static void start() {
    if (isPermanent(Reaper.class.getClassLoader())) {
      Thread thread = new Thread(null, INSTANCE, "tenure-reaper", 0, false);
      thread.setDaemon(true);
      thread.setContextClassLoader(null);
      thread.start();
    } else {
      // It begins after the first collection, before which there is nothing to reclaim.
      Cleaner.create().register(new Object(), loopOutsideThisLoader());
    }
  }

  private static boolean isPermanent(@Nullable ClassLoader loader) {
    ClassLoader permanent = ClassLoader.getSystemClassLoader();
    while (permanent != loader && permanent != null) {
      permanent = permanent.getParent();
    }
    return permanent == loader;
  }

  @Override
  public void run() {
    Events.register();
    while (true) {
      try {
        accept(Tracker.QUEUE.remove(SWEEP_MILLIS));
      } catch (InterruptedException passing) {
        // Nothing else would free these resources, so the reaper carries on.
      }
    }
  }

  /** Deals with a collected tracker, or with null when the wait for one has timed out. */
  @Override
  public void accept(@Nullable Reference<?> collected) {
    try {
      if (collected instanceof Tracker tracker) {
        Collector.reclaim(tracker);
      }
      if (System.nanoTime() - lastSweep >= MILLISECONDS.toNanos(SWEEP_MILLIS)) {
        lastSweep = System.nanoTime();
        Collector.sweep();
      }
    } catch (OutOfMemoryError passing) {
      // As for an interrupt.
    } catch (RuntimeException | Error failure) {
      System.getLogger("dev.tenure").log(Level.ERROR, "could not reclaim a resource", failure);
    }
  }

  /**
   * Builds the loop of {@link #run} from method handles, with this reaper behind a weak reference.
   * When that has been cleared the loop throws, and a cleaner takes that as the end of its action.
   */
  private static Runnable loopOutsideThisLoader() {
    MethodHandle loop;
    try {
      MethodHandles.Lookup jdk = MethodHandles.publicLookup();
      MethodHandle remove =
          jdk.findVirtual(ReferenceQueue.class, "remove", methodType(Reference.class, long.class));
      MethodHandle next =
          MethodHandles.catchException(
              MethodHandles.insertArguments(remove, 0, Tracker.QUEUE, SWEEP_MILLIS),
              InterruptedException.class,
              MethodHandles.empty(methodType(Reference.class, InterruptedException.class)));
      MethodHandle reaper =
          jdk.findVirtual(Reference.class, "get", methodType(Object.class))
              .bindTo(new WeakReference<>(INSTANCE));
      MethodHandle accept =
          jdk.findVirtual(Consumer.class, "accept", methodType(void.class, Object.class))
              .asType(methodType(void.class, Object.class, Reference.class));
      // The reaper is fetched only once the wait is over.
      MethodHandle step =
          MethodHandles.filterReturnValue(next, MethodHandles.foldArguments(accept, reaper));
      loop = MethodHandles.whileLoop(null, MethodHandles.constant(boolean.class, true), step);
    } catch (ReflectiveOperationException impossible) {
      throw new LinkageError("these methods are public", impossible);
    }
    // The proxy's class would otherwise go into the context class loader, which may be this one.
    Thread thread = Thread.currentThread();
    ClassLoader context = thread.getContextClassLoader();
    thread.setContextClassLoader(ClassLoader.getSystemClassLoader());
    try {
      return MethodHandleProxies.asInterfaceInstance(Runnable.class, loop);
    } finally {
      thread.setContextClassLoader(context);
    }
  }
}
