package dev.tenure.loading;

import static dev.tenure.Checks.assertMentions;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("starts")
class StartsTest {
  @Test
  void aThousandStartsOfWhichAThirdAreKilledLeaveAtMostOneCopy(@TempDir Path folder)
      throws Exception {
    Start start = new Start(folder);
    int killedWithACopy = 0;
    for (int i = 1; i <= 1000; i++) {
      Set<File> earlier = copies(start);
      Process process = start.launch();
      // In runs, so that those that are killed must also clear up after each other.
      if (i % 30 >= 20) {
        while (process.isAlive() && earlier.containsAll(copies(start))) {
          Thread.sleep(1);
        }
        process.destroyForcibly().waitFor();
        killedWithACopy += copies(start).size();
        assertTrue(copies(start).size() <= 1, () -> copies(start).toString());
      } else {
        assertMentions(Start.outputOf(process), Start.SUCCESS);
        assertEquals(Set.of(), copies(start));
      }
    }
    assertTrue(killedWithACopy > 0, "no kill came in time to test anything");
    // A kill just before a copy is made, or as it is deleted, may leave its empty lock file.
    assertEquals(
        List.of(), start.leftovers().stream().filter(file -> file.toFile().length() > 0).toList());
    System.out.println(killedWithACopy + " starts were killed with a copy on disk");
  }

  private static Set<File> copies(Start start) {
    return Set.of(start.temp.toFile().listFiles(file -> !file.getName().endsWith(".lock")));
  }
}
