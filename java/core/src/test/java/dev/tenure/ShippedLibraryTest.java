package dev.tenure;

import static dev.tenure.Checks.assertMentions;
import static org.junit.jupiter.api.Assertions.assertThrows;

import org.junit.jupiter.api.Test;

class ShippedLibraryTest {
  @Test
  void hasNoFailureInjection() {
    assertMentions(Tenure.info(), "kernels");
    assertThrows(UnsatisfiedLinkError.class, () -> Faults.failAfter(0, false));
  }
}
