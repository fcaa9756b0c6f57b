package dev.tenure.internal.bridge;

/** What native code needs of each class that declares native methods. */
public abstract class NativeMethods {
  protected NativeMethods() {}

  /** Called by native code to throw. */
  static void fail(int kind, String message) throws Exception {
    throw Failures.of(kind, message);
  }
}
