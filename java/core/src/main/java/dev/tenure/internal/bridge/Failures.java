package dev.tenure.internal.bridge;

import dev.tenure.ArgumentException;
import dev.tenure.ClosedResourceException;
import dev.tenure.DTypeException;
import dev.tenure.DeviceException;
import dev.tenure.FormatException;
import dev.tenure.IndexException;
import dev.tenure.ShapeException;
import dev.tenure.TenureException;
import dev.tenure.internal.recording.Recording;
import dev.tenure.internal.scope.Watch;
import java.io.IOException;

/** Makes exceptions of native errors. */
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
}
