package dev.tenure.cuda;

import dev.tenure.Device;
import dev.tenure.onnx.ModelsTest;
import org.junit.jupiter.api.Tag;

/** A device has no packed layers, and runs the operations that those stand for. */
@Tag("cuda")
class OnnxTest extends ModelsTest {
  @Override
  protected Device device() {
    return Device.cuda(0);
  }
}
