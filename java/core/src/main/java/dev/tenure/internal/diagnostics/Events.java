package dev.tenure.internal.diagnostics;

import dev.tenure.internal.scope.Handle;
import dev.tenure.memory.Memory;
import dev.tenure.memory.MemoryStats;
import java.util.concurrent.atomic.AtomicBoolean;
import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.FlightRecorderListener;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Period;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;
import org.jspecify.annotations.Nullable;

/** Flight Recorder events. No event class is loaded until the recorder has been started. */
@SuppressWarnings("UnusedVariable") // The recorder reads the events' fields.
public final class Events {
  private static final boolean AVAILABLE = ModuleLayer.boot().findModule("jdk.jfr").isPresent();
  private static final AtomicBoolean REGISTERED = new AtomicBoolean();

  private Events() {}

  /**
   * Arranges for the periodic event, in case a recording ever starts. The recorder then keeps
   * Tenure's class loader alive.
   */
  public static void register() {
    if (AVAILABLE && !REGISTERED.getAndSet(true)) {
      Listener.install();
    }
  }

  public static void collection(String reason, long freed, long nanos) {
    if (AVAILABLE && FlightRecorder.isInitialized()) {
      CollectionEvent event = new CollectionEvent();
      event.reason = reason;
      event.freedBytes = freed;
      event.pause = nanos;
      event.commit();
    }
  }

  static void collected(Handle handle, @Nullable String site) {
    if (AVAILABLE && FlightRecorder.isInitialized()) {
      CollectedEvent event = new CollectedEvent();
      event.resource = handle.toString();
      event.site = site;
      event.commit();
    }
  }

  private static final class Listener implements FlightRecorderListener {
    static void install() {
      FlightRecorder.addListener(new Listener());
    }

    @Override
    public void recorderInitialized(FlightRecorder recorder) {
      FlightRecorder.addPeriodicEvent(MemoryEvent.class, MemoryEvent::emit);
    }
  }

  @Name("dev.tenure.NativeMemory")
  @Label("Native Memory")
  @Category("Tenure")
  @Period("1 s")
  @StackTrace(false)
  static final class MemoryEvent extends Event {
    long liveResources;
    @DataAmount long liveBytes;
    @DataAmount long peakBytes;
    @DataAmount long cachedBytes;
    @DataAmount long reservedBytes;
    @DataAmount long bookkeepingBytes;

    static void emit() {
      MemoryStats stats = Memory.stats();
      MemoryEvent event = new MemoryEvent();
      event.liveResources = stats.liveResources();
      event.liveBytes = stats.liveBytes();
      event.peakBytes = stats.peakBytes();
      event.cachedBytes = stats.cachedBytes();
      event.reservedBytes = stats.reservedBytes();
      event.bookkeepingBytes = stats.bookkeepingBytes();
      event.commit();
    }
  }

  @Name("dev.tenure.Collection")
  @Label("Requested Collection")
  @Description("Tenure asked for a garbage collection, because of native growth or its limit")
  @Category("Tenure")
  static final class CollectionEvent extends Event {
    @Nullable String reason;
    @DataAmount long freedBytes;
    @Timespan long pause;
  }

  @Name("dev.tenure.CollectedResource")
  @Label("Collected Resource")
  @Description("A resource became unreachable without being closed")
  @Category("Tenure")
  @StackTrace(false)
  static final class CollectedEvent extends Event {
    @Nullable String resource;
    @Nullable String site;
  }
}
