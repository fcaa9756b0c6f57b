package dev.tenure.text;

import dev.tenure.Device;
import org.junit.jupiter.api.Tag;

@Tag("cuda")
class DeviceTest extends ArchitecturesTest {
  @Override
  LoadOptions options() {
    return LoadOptions.defaults().device(Device.cuda(0));
  }
}
