package dev.tenure.graph;

import static dev.tenure.graph.Transforms.joined;

import dev.tenure.ND;
import dev.tenure.NDArray;
import java.util.ArrayList;
import java.util.List;

/** Branches and loops, by {@link Control} or by the plain Java that says what they should give. */
enum Flow {
  CONTROL,
  UNROLLED;

  List<NDArray> cond(NDArray test, ArrayFunction then, ArrayFunction otherwise, List<NDArray> in) {
    return this == CONTROL
        ? Control.cond(test, then, otherwise, in)
        : copies((test.toBoolean() ? then : otherwise).apply(copies(in)));
  }

  List<NDArray> whileLoop(ArrayFunction test, ArrayFunction body, List<NDArray> first) {
    if (this == CONTROL) {
      return Control.whileLoop(test, body, first);
    }
    List<NDArray> state = copies(first);
    while (test.apply(copies(state)).get(0).toBoolean()) {
      state = copies(body.apply(state));
    }
    return state;
  }

  /** Gives the last state and then the stacked outputs. Unrolled, it needs at least one turn. */
  List<NDArray> scan(ArrayFunction step, List<NDArray> first, List<NDArray> sequences) {
    if (this == CONTROL) {
      Control.Scanned scanned = Control.scan(step, first, sequences);
      return joined(scanned.state(), scanned.outputs());
    }
    List<List<NDArray>> slices = copies(sequences).stream().map(NDArray::unstack).toList();
    List<List<NDArray>> turns = new ArrayList<>();
    List<NDArray> state = copies(first);
    while (turns.size() < slices.get(0).size()) {
      List<NDArray> row = slices.stream().map(all -> all.get(turns.size())).toList();
      List<NDArray> results = copies(step.apply(joined(state, row)));
      state = results.subList(0, first.size());
      turns.add(results.subList(first.size(), results.size()));
    }
    List<NDArray> stacks = new ArrayList<>();
    while (stacks.size() < turns.get(0).size()) {
      stacks.add(ND.stack(turns.stream().map(turn -> turn.get(stacks.size())).toList()));
    }
    return joined(state, stacks);
  }

  private static List<NDArray> copies(List<NDArray> arrays) {
    return arrays.stream().map(NDArray::copy).toList();
  }
}
