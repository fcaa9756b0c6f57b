package dev.tenure.internal;

import dev.tenure.Body;
import java.io.IOException;

/**
 * Java's end of a transfer that native code drives piece by piece. Whatever it throws ends the
 * transfer, and reaches the caller unchanged.
 */
@FunctionalInterface
public interface Pipe {
  /**
   * Fills or consumes the first {@code length} bytes of {@code piece}, and returns how many it did.
   * Only a source may do fewer, and none means that it has ended.
   */
  int move(byte[] piece, int length) throws IOException;

  /** Called by native code when memory is short, before it tries that allocation again. */
  default void makeRoom() {
    Collector.retry(new Shortage("", true), () -> this);
  }

  /** Runs a native call on a pipe, which cannot be repeated as {@link Collector#retrying} would. */
  static <T, E extends Exception> T once(Body<T, E> call) throws E {
    try {
      return call.run();
    } catch (Shortage shortage) {
      throw Collector.exhausted(shortage);
    }
  }
}
