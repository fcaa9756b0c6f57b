package dev.tenure.text;

import dev.tenure.internal.TextBridge;
import org.jspecify.annotations.Nullable;

/**
 * The native methods that rust/text implements. An id is a key into a table, and text is UTF-8. Any
 * of them may throw {@link Failure}.
 */
final class NativeText {
  /** The numbers that {@link #encode} gives for each token. */
  static final int FIELDS = 4;

  /** For a call of {@link #encode} that needs no mark. */
  static final int NO_MARK = -1;

  private static volatile boolean isLinked;

  private NativeText() {}

  /** What the native libraries refused, which the caller turns into a public exception. */
  static final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1;

    Failure(String message) {
      super(message);
    }
  }

  /** A failure is not remembered, so each caller gets its reason. */
  @SuppressWarnings("restricted")
  static synchronized void link() {
    if (!isLinked) {
      TextBridge.load(
          NativeText.class, "tenure_text", file -> System.load(file.toAbsolutePath().toString()));
      isLinked = true;
    }
  }

  /** Called by native code. */
  static void fail(String message) {
    throw new Failure(message);
  }

  static native long load(byte[] json);

  static native void free(long id);

  /**
   * Returns JSON with its {@code bytes}, {@code size}, {@code special} tokens and {@code padding}.
   */
  static native byte[] describe(long id);

  /**
   * Returns each token's number, type, start and end. The character {@code mark} is dropped once
   * special tokens have been looked for.
   */
  static native int[] encode(
      long id,
      byte[] first,
      byte @Nullable [] second,
      boolean addsSpecial,
      boolean isPlain,
      int most,
      int mark);

  /** Passes over numbers that are no tokens. */
  static native byte[] decode(long id, int[] tokens, boolean skipsSpecial);

  /** Returns -1 if there is no such token. */
  static native long number(long id, byte[] token);

  static native byte @Nullable [] spelling(long id, int token);

  /** The variables are a JSON object, and so is the date, by the codes of {@code strftime}. */
  static native byte[] render(byte[] template, byte[] variables, byte[] date);
}
