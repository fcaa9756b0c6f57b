package dev.tenure.internal.bridge;

import dev.tenure.graph.Operator;

/**
 * The native methods for operators in JVM code. Native code refers to an operator weakly, so
 * whatever owns a graph must keep its operators reachable.
 */
public final class NativeOperators extends NativeMethods {
  static {
    Native.link();
  }

  private NativeOperators() {}

  public static native long[] run(Operator operator, long arena, long[] inputs);

  public static native long[] record(Operator operator, long recording, long[] inputs);

  /** Keeps an object reachable for as long as a result of the recording may yet be computed. */
  public static native void keep(long recording, Object keepsake);
}
