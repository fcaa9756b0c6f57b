package dev.tenure.examples;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.ResourceScope;
import dev.tenure.memory.Memory;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.List;
import org.junit.jupiter.api.Test;

class WarpTest {
  @Test
  void findsTheCheapestPath() {
    try (ResourceScope scope = ResourceScope.open()) {
      NDArray costs = ND.array(new float[] {1, 2, 9, 9, 9, 9, 3, 9, 9, 9, 1, 4}, 3, 4);
      List<NDArray> found = Warp.CHEAPEST_PATH.call(costs);
      assertEquals(10, found.get(0).toDouble());
      assertArrayEquals(
          new float[] {1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}, found.get(1).toFloatArray());
    }
  }

  @Test
  void learnsASharperPulseThanTheMeanAndFreesEverything() {
    Memory.assertNoLeaks(
        () -> {
          double[] errors = Warp.run(new PrintStream(OutputStream.nullOutputStream()));
          assertTrue(errors[1] < errors[0] / 5, errors[0] + " and " + errors[1]);
        });
  }
}
