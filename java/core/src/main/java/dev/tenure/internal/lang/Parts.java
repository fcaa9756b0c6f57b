package dev.tenure.internal.lang;

import dev.tenure.NDArray;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A tree of arrays and other values, which the language that knows its branches takes apart. */
public final class Parts {
  private enum Leaf {
    ARRAY,
    CONSTANT
  }

  /** All of the tree but its arrays. It is compared with {@code equals}, so NaN is found again. */
  final List<@Nullable Object> structure = new ArrayList<>(64);

  final List<@Nullable Object> leaves = new ArrayList<>(32);
  private final List<NDArray> arrays = new ArrayList<>(32);

  /** The positions of the leaves for which the structure has a {@link Snapshot}. */
  final List<Integer> mutable = new ArrayList<>();

  /** Makes one that has no parts yet. */
  public Parts() {}

  /** Adds something that tells one branch from another: its kind, its size or a key. */
  public void describe(@Nullable Object feature) {
    structure.add(feature);
  }

  /** Adds the next leaf. */
  public void add(@Nullable Object leaf) {
    if (leaf instanceof NDArray array) {
      structure.add(Leaf.ARRAY);
      arrays.add(array);
    } else {
      Object constant = Snapshot.of(leaf);
      structure.add(Leaf.CONSTANT);
      structure.add(constant);
      if (constant instanceof Snapshot) {
        mutable.add(leaves.size());
      }
    }
    leaves.add(leaf);
  }

  /** Returns the leaves that are arrays. */
  public List<NDArray> arrays() {
    return arrays;
  }

  /** Returns all the leaves, with {@code replacements} in the places of the arrays. */
  public List<@Nullable Object> leavesWith(List<?> replacements) {
    List<@Nullable Object> replaced = new ArrayList<>(leaves.size());
    Iterator<?> remaining = replacements.iterator();
    for (Object leaf : leaves) {
      replaced.add(leaf instanceof NDArray ? remaining.next() : leaf);
    }
    return replaced;
  }
}
