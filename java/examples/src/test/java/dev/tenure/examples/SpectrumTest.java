package dev.tenure.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.Images;
import dev.tenure.NDArray;
import dev.tenure.ResourceScope;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SpectrumTest {
  @Test
  void findsTheDailyCycleAndDrawsIt(@TempDir Path folder) throws IOException {
    var bytes = new ByteArrayOutputStream();
    Path picture = folder.resolve("picture.png");
    Spectrum.run(
        Spectrum.writeSample(folder), "load", picture, new PrintStream(bytes, true, UTF_8));
    String output = bytes.toString(UTF_8);
    assertTrue(output.startsWith("8760 rows, 91 missing"), output);
    assertTrue(output.contains("trend 0.0020 a row"), output);
    assertTrue(output.contains("takes 24.0 rows, with amplitude 10.0"), output);

    try (var scope = ResourceScope.open()) {
      NDArray image = Images.toArray(ImageIO.read(picture.toFile()));
      // The picture's 256 rows span the frequencies from a half down to zero.
      assertEquals(256 * (1 - 2.0 / 24), image.mean(1).argmax().toDouble(), 2);
    }
  }
}
