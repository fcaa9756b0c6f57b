package dev.tenure.cuda;

import dev.tenure.Device;
import dev.tenure.graph.MaskedGradientTest;
import org.junit.jupiter.api.Tag;

/** A device mends its products with a kernel of its own. */
@Tag("cuda")
class MasksTest extends MaskedGradientTest {
  @Override
  protected Device device() {
    return Device.cuda(0);
  }
}
