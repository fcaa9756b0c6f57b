package dev.tenure.cuda;

import dev.tenure.Device;
import dev.tenure.graph.QuantizedTest;
import org.junit.jupiter.api.Tag;

/** A device reads quantised blocks with kernels of its own. */
@Tag("cuda")
class BlocksTest extends QuantizedTest {
  @Override
  protected Device device() {
    return Device.cuda(0);
  }
}
