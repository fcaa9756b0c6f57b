package dev.tenure.internal.io;

import static java.util.Objects.requireNonNull;

import dev.tenure.Body;
import dev.tenure.internal.bridge.Shortage;
import dev.tenure.internal.collector.Collector;
import dev.tenure.internal.scope.Watch;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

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

  /** Returns a source that reads a stream. */
  static Pipe from(InputStream in) {
    requireNonNull(in, "the stream is null");
    return (piece, length) -> in.readNBytes(piece, 0, length);
  }

  /** Returns a target that writes a stream. */
  static Pipe to(OutputStream out) {
    requireNonNull(out, "the stream is null");
    return (piece, length) -> {
      out.write(piece, 0, length);
      return length;
    };
  }

  /** Runs a native call on a pipe, which cannot be repeated as {@link Collector#retrying} would. */
  static <T, E extends Exception> T once(Body<T, E> call) throws E {
    Watch.check();
    try {
      return call.run();
    } catch (Shortage shortage) {
      throw Collector.exhausted(shortage);
    }
  }
}
