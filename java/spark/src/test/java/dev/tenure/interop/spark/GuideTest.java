package dev.tenure.interop.spark;

import dev.tenure.Snippets;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GuideTest {
  @Test
  void theSnippetsRun(@TempDir Path folder) throws Exception {
    String[] sparksFlags =
        ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
            .filter(flag -> flag.startsWith("--add-opens"))
            .toArray(String[]::new);
    Snippets.checkGuide("spark.md", folder, sparksFlags);
  }
}
