package dev.tenure.cuda;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.ResourceScope;
import dev.tenure.graph.CompiledFunction;
import dev.tenure.graph.Transforms;
import dev.tenure.memory.Memory;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Writes to a device's arrays while views of them are open. */
class OpenViewsTest extends OnDevices {
  private static final int ROWS = 2048;

  private NDArray table() {
    return ResourceScope.using(() -> ND.arange(4.0 * ROWS).reshape(ROWS, 4).to(gpu));
  }

  @Test
  void anEagerWriteCopiesOnlyTheViews() {
    NDArray y = table();
    NDArray corner = y.get(":2, :2").transpose();
    long live = Memory.stats(gpu).liveBytes();
    y.set("0", y.get("1")).copyFrom(4, new double[] {-1}, 0, 1);
    // The corner, its transpose and the row that was read have four elements each.
    assertEquals(12L * y.dtype().itemSize(), Memory.stats(gpu).liveBytes() - live);
    assertOn(gpu, corner, 0, 4, 1, 5);
    assertOn(gpu, y.get(":2"), 4, 5, 6, 7, -1, 5, 6, 7);
  }

  @Test
  void aCompiledWriteCopiesOnlyTheViews() {
    NDArray y = table();
    CompiledFunction f =
        Transforms.compile(
            in -> {
              y.set("0", y.get("0").add(1));
              return List.of();
            });
    f.call();
    NDArray row = y.get("0");
    long live = Memory.stats(gpu).liveBytes();
    f.call();
    assertEquals(4L * y.dtype().itemSize(), Memory.stats(gpu).liveBytes() - live);
    assertOn(gpu, row, 1, 2, 3, 4);
    assertOn(gpu, y.get("0"), 2, 3, 4, 5);
  }
}
