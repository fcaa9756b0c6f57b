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

  @Test
  void aLibraryThatCannotLoadIsExplained() throws Exception {
    assertMentions(Fork.run(Info.class, "-Dos.arch=vax"), "cannot be loaded", "-vax");
  }

  static final class Info {
    public static void main(String[] args) {
      System.out.println(Tenure.info());
    }
  }
}
