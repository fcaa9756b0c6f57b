package dev.tenure.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.memory.Memory;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OnnxExamplesTest {
  @Test
  void aModelLearnsMirrorImagesAndIsDescribed(@TempDir Path folder) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    PrintStream out = new PrintStream(bytes, true, UTF_8);
    Memory.assertNoLeaks(
        () -> {
          double[] accuracies = FineTune.run(folder, out);
          assertTrue(accuracies[0] < 0.7 && accuracies[1] >= 0.95, bytes.toString(UTF_8));
          DescribeOnnx.run(folder.resolve("mirrored.onnx"), List.of("images=5x64"), 0, out);
        });
    for (String line : List.of("images: float32 (?, ?)", "2 Conv", "scores: float32 (5, 10)")) {
      assertTrue(bytes.toString(UTF_8).contains(line), bytes.toString(UTF_8));
    }
  }
}
