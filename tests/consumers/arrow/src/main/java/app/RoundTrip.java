package app;

import dev.tenure.ND;
import dev.tenure.ResourceScope;
import dev.tenure.interop.arrow.ArrowVectors;
import org.apache.arrow.memory.RootAllocator;

/** Sends an array through Arrow as tensors, on the module path. */
public final class RoundTrip {
  private RoundTrip() {}

  public static void main(String[] args) {
    try (var allocator = new RootAllocator();
        var scope = ResourceScope.open();
        var vector =
            ArrowVectors.toVector(
                ND.arange(4).reshape(1, 2, 2), "x", allocator, ArrowVectors.Option.TENSOR)) {
      System.out.println(ArrowVectors.moveToArray(vector).toList());
    }
  }
}
