package dev.tenure.graph;

import dev.tenure.ArgumentException;
import dev.tenure.DTypeException;
import dev.tenure.DeviceException;
import dev.tenure.Index;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.ResourceScope;
import dev.tenure.ShapeException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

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
    while (passes(test, state)) {
      List<NDArray> old = state;
      state = ResourceScope.using(() -> Transforms.aliases(body.apply(old)));
      retire("whileLoop", old, state);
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
    List<NDArray> stacks = new ArrayList<>();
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
      retire("scan", old, state);
      List<NDArray> outputs = results.subList(old.size(), results.size());
      if (turn == 0) {
        outputs.forEach(output -> stacks.add(roomFor(length, output)));
      }
      store(stacks, row, outputs);
    }
    return Transforms.joined(state, stacks);
  }

  private static long lengthOf(List<NDArray> sequences) {
    for (NDArray sequence : sequences) {
      if (sequence.rank() == 0) {
        throw new ShapeException("scan: a sequence needs an axis, and one is " + spec(sequence));
      }
      if (sequence.dim(0) != sequences.get(0).dim(0)) {
        throw new ShapeException(
            "scan: the sequences must have one length along axis 0, but one has %s and another has shape %s"
                .formatted(sequences.get(0).dim(0), sequence.shape()));
      }
    }
    return sequences.get(0).dim(0);
  }

  private static NDArray roomFor(long length, NDArray output) {
    long[] sizes = new long[1 + output.rank()];
    sizes[0] = length;
    System.arraycopy(output.shape().toArray(), 0, sizes, 1, output.rank());
    return ND.zeros(output.device(), output.dtype(), sizes);
  }

  private static void store(List<NDArray> stacks, Index[] row, List<NDArray> outputs) {
    if (outputs.size() != stacks.size()) {
      throw new ArgumentException(
          "scan: one turn gave %s outputs, and another %s"
              .formatted(stacks.size(), outputs.size()));
    }
    for (int i = 0; i < outputs.size(); i++) {
      try (NDArray output = outputs.get(i)) {
        try (NDArray earlier = stacks.get(i).get(row)) {
          checkAlike("scan: an output", earlier, output, "All turns must give the same shapes.");
        }
        stacks.get(i).set(row, output);
      }
    }
  }

  /** Checks that a turn has kept the dtypes and the shapes of the state, and frees the old one. */
  private static void retire(String loop, List<NDArray> old, List<NDArray> state) {
    for (int i = 0; i < old.size(); i++) {
      checkAlike(
          loop + ": an array of the state",
          old.get(i),
          state.get(i),
          "Begin with its full size, and fill it with set.");
    }
    old.forEach(NDArray::close);
  }

  private static void checkAlike(String subject, NDArray before, NDArray after, String advice) {
    if (before.dtype() != after.dtype()) {
      throw new DTypeException(change(subject, before, after) + "Use astype.");
    }
    if (!before.shape().equals(after.shape())) {
      throw new ShapeException(change(subject, before, after) + advice);
    }
    if (!before.device().equals(after.device())) {
      throw new DeviceException(change(subject, before, after) + "It must stay on its device.");
    }
  }

  private static String change(String subject, NDArray before, NDArray after) {
    return subject + " is " + spec(before) + ", and a turn makes it " + spec(after) + ". ";
  }

  private static String spec(NDArray array) {
    return array.dtype().name().toLowerCase(Locale.ROOT) + " " + array.shape();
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
