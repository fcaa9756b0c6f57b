package dev.tenure.internal;

/** What native code needs of each class that declares native methods. */
abstract class NativeMethods {
  NativeMethods() {}

  /** Called by native code to throw. */
  static void fail(int kind, String message) throws Exception {
    throw Failures.of(kind, message);
  }
}
