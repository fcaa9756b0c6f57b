package dev.tenure.cuda;

import dev.tenure.Device;
import dev.tenure.graph.OperatorTest;
import org.junit.jupiter.api.Tag;

/** An operator runs on copies of arrays that lie on a device. */
@Tag("cuda")
class DeviceOperatorTest extends OperatorTest {
  @Override
  protected Device device() {
    return Device.cuda(0);
  }
}
