package dev.tenure.examples;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.memory.Memory;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import org.junit.jupiter.api.Test;

class ConvnetTest {
  @Test
  void recognisesHeldOutDigitsAndFreesEverything() throws IOException {
    Memory.assertNoLeaks(
        () -> {
          double accuracy = Convnet.run(new PrintStream(OutputStream.nullOutputStream()));
          assertTrue(accuracy >= 0.98, "accuracy " + accuracy);
        });
  }
}
