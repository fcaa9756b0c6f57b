package dev.tenure.cuda;

import dev.tenure.Device;
import dev.tenure.graph.TransformsTest;
import org.junit.jupiter.api.Tag;

/** The transforms give primitives that a device has. */
@Tag("cuda")
class DeviceTransformsTest extends TransformsTest {
  @Override
  protected Device device() {
    return Device.cuda(0);
  }

  @Override
  protected int stride() {
    return 13;
  }
}
