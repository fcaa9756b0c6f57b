package dev.tenure.graph;

import dev.tenure.ArgumentException;
import dev.tenure.DType;
import dev.tenure.DTypeException;
import dev.tenure.Device;
import dev.tenure.DeviceException;
import dev.tenure.Index;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.ResourceScope;
import dev.tenure.Shape;
import dev.tenure.ShapeException;
import java.util.List;
import java.util.Locale;
import java.util.stream.LongStream;

/**
 * Loops and branches that run at once, in the caller's new scope. A turn frees all that it made but
 * the state, which is then the only way to its storage, so that the next turn can write in place.
 */
final class EagerControl {
  private EagerControl() {}

  static List<NDArray> cond(
      NDArray test, ArrayFunction then, ArrayFunction otherwise, List<NDArray> operands) {
    ArrayFunction chosen = holds("cond", test) ? then : otherwise;
    return Transforms.aliases(Transforms.outputsOf(chosen, Transforms.aliases(operands)));
  }

  static List<NDArray> whileLoop(ArrayFunction test, ArrayFunction body, List<NDArray> first) {
    List<NDArray> state = Transforms.aliases(first);
    List<Kind> kinds = Kind.of(state);
    while (passes(test, state)) {
      List<NDArray> old = state;
      state = ResourceScope.using(() -> Transforms.aliases(body.apply(old)));
      retire("whileLoop", kinds, old, state);
    }
    return state;
  }

  private static boolean passes(ArrayFunction test, List<NDArray> state) {
    return ResourceScope.using(
        () -> holds("whileLoop", test.apply(Transforms.aliases(state)).get(0)));
  }

  static List<NDArray> scan(ArrayFunction step, List<NDArray> first, List<NDArray> given) {
    long length = lengthOf(given);
    if (length == 0) {
      // Only tracing the step can tell what it would have given.
      try (Deferred deferred = Deferred.open()) {
        return RecordedControl.scan(step, first, given);
      }
    }
    // The step may assign to an array that is one of the sequences.
    List<NDArray> sequences = Transforms.aliases(given);
    List<NDArray> state = Transforms.aliases(first);
    List<Kind> kinds = Kind.of(state);
    List<Kind> outputKinds = List.of();
    List<NDArray> stacks = List.of();
    for (long turn = 0; turn < length; turn++) {
      List<NDArray> old = state;
      Index[] row = {Index.at(turn)};
      List<NDArray> results =
          ResourceScope.using(
              () -> {
                List<NDArray> slices = sequences.stream().map(x -> x.get(row)).toList();
                return Transforms.aliases(step.apply(Transforms.joined(old, slices)));
              });
      state = results.subList(0, old.size());
      retire("scan", kinds, old, state);
      List<NDArray> outputs = results.subList(old.size(), results.size());
      if (turn == 0) {
        outputKinds = Kind.of(outputs);
        stacks = outputKinds.stream().map(kind -> kind.roomFor(length)).toList();
      }
      store(stacks, row, outputKinds, outputs);
    }
    return Transforms.joined(state, stacks);
  }

  private static long lengthOf(List<NDArray> sequences) {
    for (NDArray sequence : sequences) {
      if (sequence.rank() == 0) {
        throw new ShapeException("scan: a sequence needs an axis, and one is " + Kind.of(sequence));
      }
      if (sequence.dim(0) != sequences.get(0).dim(0)) {
        throw new ShapeException(
            "scan: the sequences must have one length along axis 0, but one has %s and another has shape %s"
                .formatted(sequences.get(0).dim(0), sequence.shape()));
      }
    }
    return sequences.get(0).dim(0);
  }

  private static void store(
      List<NDArray> stacks, Index[] row, List<Kind> kinds, List<NDArray> outputs) {
    if (outputs.size() != stacks.size()) {
      throw new ArgumentException(
          "scan: one turn gave %s outputs, and another %s"
              .formatted(stacks.size(), outputs.size()));
    }
    for (int i = 0; i < outputs.size(); i++) {
      try (NDArray output = outputs.get(i)) {
        kinds.get(i).check("scan", "an output", output, "All turns must give the same shapes.");
        stacks.get(i).set(row, output);
      }
    }
  }

  /** Checks that a turn has kept the dtypes and the shapes of the state, and frees the old one. */
  private static void retire(
      String loop, List<Kind> kinds, List<NDArray> old, List<NDArray> state) {
    String advice = "Begin with its full size, and fill it with set.";
    for (int i = 0; i < kinds.size(); i++) {
      kinds.get(i).check(loop, "an array of the state", state.get(i), advice);
    }
    old.forEach(NDArray::close);
  }

  /** What every turn must keep of an array. It is noted first, since a body may close the array. */
  private record Kind(DType dtype, Shape shape, Device device) {
    static Kind of(NDArray array) {
      return new Kind(array.dtype(), array.shape(), array.device());
    }

    static List<Kind> of(List<NDArray> arrays) {
      return arrays.stream().map(Kind::of).toList();
    }

    NDArray roomFor(long length) {
      long[] sizes =
          LongStream.concat(LongStream.of(length), LongStream.of(shape.toArray())).toArray();
      return ND.zeros(device, dtype, sizes);
    }

    void check(String loop, String subject, NDArray array, String shapeAdvice) {
      if (dtype != array.dtype()) {
        throw new DTypeException(change(loop, subject, array) + "Use astype.");
      }
      if (!shape.equals(array.shape())) {
        throw new ShapeException(change(loop, subject, array) + shapeAdvice);
      }
      if (!device.equals(array.device())) {
        throw new DeviceException(
            "%s: %s is on %s, and a turn puts it on %s. Move it back with to."
                .formatted(loop, subject, device, array.device()));
      }
    }

    private String change(String loop, String subject, NDArray array) {
      return "%s: %s is %s, and a turn makes it %s. ".formatted(loop, subject, this, of(array));
    }

    @Override
    public String toString() {
      return dtype.name().toLowerCase(Locale.ROOT) + " " + shape;
    }
  }

  private static boolean holds(String construct, NDArray test) {
    if (test.size() != 1) {
      throw new ShapeException(
          "%s: the test must have one element, not shape %s. Use any or all, or choose with where."
              .formatted(construct, test.shape()));
    }
    return test.toBoolean();
  }
}
