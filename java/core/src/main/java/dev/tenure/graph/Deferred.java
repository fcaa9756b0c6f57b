package dev.tenure.graph;

import static java.util.Objects.requireNonNull;

import dev.tenure.ArgumentException;
import dev.tenure.Body;
import dev.tenure.ClosedResourceException;
import dev.tenure.NDArray;
import dev.tenure.internal.bridge.Batch;
import dev.tenure.internal.bridge.Native;
import dev.tenure.internal.recording.Mode;
import dev.tenure.internal.recording.Recording;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * While one is open, the operations of its thread are recorded and not run.
 *
 * <pre>{@code
 * try (Deferred deferred = Deferred.open()) {
 *   NDArray y = x.mul(2).add(1).tanh(); // nothing has been computed
 *   y.toFloatArray();                   // one pass over x
 * }
 * }</pre>
 *
 * <p>Shapes and dtypes are known at once, and so are their errors. Elements are computed when they
 * are read, or used by an operation that is not recorded, or needed for a shape. A pending array
 * stays usable after the recording is closed, and keeps the values that its inputs had.
 */
public final class Deferred implements AutoCloseable {
  private final Mode mode;

  private Deferred(Mode mode) {
    this.mode = mode;
  }

  /** Begins recording on the calling thread. Inside another recording, it goes on with that one. */
  public static Deferred open() {
    return new Deferred(Mode.joinOrBegin(Recording.Purpose.DEFERRED));
  }

  /**
   * Returns whether the calling thread's operations are being recorded: by a {@code Deferred}, or
   * for a compiled function or a gradient.
   */
  public static boolean isActive() {
    return Recording.current() != null;
  }

  /** Runs {@code body} with its operations computed at once, and then goes on as before. */
  public static <T extends @Nullable Object, E extends Exception> T paused(Body<T, E> body)
      throws E {
    requireNonNull(body, "the body is null");
    Mode pause = Mode.pause();
    try (pause) {
      return body.run();
    }
  }

  /**
   * Returns the computation that leads from {@code inputs} to {@code outputs}, whether or not they
   * have been computed. Any other array that it needs becomes a constant, with the value that it
   * had when it was used. The symbol joins the current scope.
   *
   * @throws ArgumentException if no output depends on an input, an array has two names among the
   *     inputs or among the outputs, or an output is neither recorded nor an input
   */
  public Symbol symbol(Map<String, NDArray> inputs, Map<String, NDArray> outputs) {
    if (mode.isClosed()) {
      throw new ClosedResourceException("this Deferred is closed. Make symbols while it is open.");
    }
    Named from = Named.of(inputs, "inputs");
    Named to = Named.of(outputs, "outputs");
    Recording recording = mode.recording();
    return Symbol.adopt(
        Batch.fenced(
            () ->
                Native.extract(
                    recording.id(),
                    from.array(),
                    Batch.ids(from.arrays),
                    to.array(),
                    Batch.ids(to.arrays))),
        recording.operators());
  }

  /**
   * Stops recording, and closes any {@code Deferred} that its thread left open inside it. Closing
   * again does nothing.
   */
  @Override
  public void close() {
    mode.close();
  }

  private record Named(List<String> names, List<NDArray> arrays) {
    static Named of(Map<String, NDArray> map, String what) {
      Map<String, NDArray> copy =
          new LinkedHashMap<>(requireNonNull(map, () -> "the map of " + what + " is null"));
      if (copy.containsKey(null)) {
        throw new NullPointerException("the name of one of the " + what + " is null");
      }
      return new Named(
          List.copyOf(copy.keySet()), Batch.snapshot(new ArrayList<>(copy.values()), what));
    }

    String[] array() {
      return names.toArray(new String[0]);
    }
  }
}
