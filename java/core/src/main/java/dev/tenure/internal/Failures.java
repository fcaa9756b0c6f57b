package dev.tenure.internal;

import dev.tenure.ArgumentException;
import dev.tenure.ClosedResourceException;
import dev.tenure.DTypeException;
import dev.tenure.DeviceException;
import dev.tenure.FormatException;
import dev.tenure.IndexException;
import dev.tenure.ShapeException;
import dev.tenure.TenureException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Makes exceptions of native errors, and gathers those of closing. */
final class Failures {
  private Failures() {}

  /** The kinds are the discriminants of {@code ErrorKind} in rust/ir. */
  static Exception of(int kind, String message) {
    return switch (kind) {
      case 1 -> new ClosedResourceException(message);
      case 2 -> new ShapeException(message);
      case 3 -> new DTypeException(message);
      case 4 -> new IndexException(message);
      case 5 -> new ArgumentException(message);
      case 6 -> new Shortage(message, true);
      case 7 -> new Shortage(message, false);
      case 8 -> new FormatException(message);
      case 9 -> new IOException(message);
      case 10 -> Recording.traceError(message);
      case 11 -> new DeviceException(message);
      case 12 -> Watch.stopped();
      default -> new TenureException(message);
    };
  }

  /**
   * Returns the failure to report: {@code first} with {@code next} suppressed, or else {@code
   * next}.
   */
  static Throwable combine(@Nullable Throwable first, Throwable next) {
    if (first == null) {
      return next;
    }
    if (first != next) {
      first.addSuppressed(next);
    }
    return first;
  }

  /** Throws a failure that is known to be unchecked, if there is one. */
  static void throwIfAny(@Nullable Throwable failure) {
    if (failure instanceof Error error) {
      throw error;
    }
    if (failure != null) {
      throw (RuntimeException) failure;
    }
  }
}
