package dev.tenure.benchmarks;

import dev.tenure.Shape;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.SplittableRandom;

/**
 * The files through which every timed process gets the same operands and hands back its result.
 * Arrays are bare little-endian float64, so that no library under test takes part in reading them.
 */
record Exchange(Path directory) {
  Path operand(int index) {
    return directory.resolve("operand-" + index);
  }

  Path result() {
    return directory.resolve("result");
  }

  Path version() {
    return directory.resolve("version");
  }

  /** Writes seeded operands, uniform between -2 and 2 and exact in float32. */
  void writeOperands(Workload workload) throws IOException {
    var random = new SplittableRandom(0);
    int index = 0;
    for (Shape shape : workload.operands()) {
      long size = Arrays.stream(shape.toArray()).reduce(1, Math::multiplyExact);
      write(operand(index++), random.doubles(size, -2, 2).map(x -> (float) x).toArray());
    }
  }

  /** Reads the result and removes it, so that it cannot pass for the next library's. */
  double[] takeResult() throws IOException {
    double[] values = read(result());
    Files.delete(result());
    return values;
  }

  static double[] read(Path file) throws IOException {
    var bytes = ByteBuffer.wrap(Files.readAllBytes(file)).order(ByteOrder.LITTLE_ENDIAN);
    double[] values = new double[bytes.remaining() / Double.BYTES];
    bytes.asDoubleBuffer().get(values);
    return values;
  }

  static void write(Path file, double[] values) throws IOException {
    var bytes = ByteBuffer.allocate(values.length * Double.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    bytes.asDoubleBuffer().put(values);
    Files.write(file, bytes.array());
  }

  void delete() throws IOException {
    try (var files = Files.newDirectoryStream(directory)) {
      for (Path file : files) {
        Files.delete(file);
      }
    }
    Files.delete(directory);
  }
}
