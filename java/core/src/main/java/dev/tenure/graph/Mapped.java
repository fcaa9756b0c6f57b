package dev.tenure.graph;

import dev.tenure.ArgumentException;
import dev.tenure.NDArray;
import dev.tenure.Shape;
import dev.tenure.ShapeException;
import dev.tenure.internal.bridge.Batch;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A function of one example, applied to a batch. It is traced once, as the body of one node. */
final class Mapped implements ArrayFunction {
  private final ArrayFunction function;

  /** The axis of each input along which its examples lie, or null if all are 0. */
  private final int @Nullable [] axes;

  Mapped(ArrayFunction function, int @Nullable [] axes) {
    this.function = function;
    this.axes = axes;
  }

  @Override
  public List<NDArray> apply(List<NDArray> inputs) {
    List<NDArray> given = Batch.snapshot(inputs, "inputs");
    int[] along = axes == null ? new int[given.size()] : axes;
    if (along.length != given.size()) {
      throw new ArgumentException(
          "vmap: it has %s axes for %s inputs. Give each input an axis, or NO_AXIS."
              .formatted(along.length, given.size()));
    }
    int[] mapped =
        IntStream.range(0, along.length).filter(n -> along[n] != Transforms.NO_AXIS).toArray();
    if (mapped.length == 0) {
      throw new ArgumentException("vmap: one input at least must have an axis to map over");
    }
    // The body captures the other inputs. It gets aliases, so that it may set them.
    ArrayFunction body =
        examples -> function.apply(Transforms.aliases(Choice.replace(given, mapped, examples)));
    return Transforms.recorded(
        "vmap",
        recording -> {
          List<NDArray> batches = new ArrayList<>();
          for (int n : mapped) {
            batches.add(examplesFirst(n, given.get(n), along[n]));
          }
          return RecordedControl.map(body, batches);
        });
  }

  private static NDArray examplesFirst(int position, NDArray input, int axis) {
    // The description is asked directly, since this check need not become a guard.
    Shape shape = Batch.handleOf(input).description().shape();
    if (axis < -shape.rank() || axis >= shape.rank()) {
      throw new ShapeException(
          "vmap: input %s has shape %s, and so no axis %s. Give it NO_AXIS if all examples share it."
              .formatted(position, shape, axis));
    }
    return axis == 0 ? input : input.moveaxis(axis, 0);
  }
}
