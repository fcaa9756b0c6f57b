package dev.tenure.cuda;

import dev.tenure.Device;
import dev.tenure.train.TrainingTest;
import org.junit.jupiter.api.Tag;

/** An optimiser keeps all its state beside its parameters. */
@Tag("cuda")
class DeviceTrainingTest extends TrainingTest {
  @Override
  protected Device device() {
    return Device.cuda(0);
  }
}
