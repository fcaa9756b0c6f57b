package dev.tenure.benchmarks;

import static java.util.stream.Collectors.toSet;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.NDArray;
import dev.tenure.ResourceScope;
import dev.tenure.benchmarks.catalogue.Rows;
import dev.tenure.benchmarks.programs.Programs;
import dev.tenure.benchmarks.twins.Twin;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Nothing goes unmeasured, and what is measured is reported rightly. */
class TwinsTest {
  @Test
  void everyOperationOfTheCatalogueHasARow() throws IOException {
    Set<String> measured =
        Rows.all().stream().map(twin -> twin.label().split("[/ ]", -1)[0]).collect(toSet());
    List<String> operations =
        Pattern.compile("\\[(\\w+)]\\(operations/\\w+\\.md#")
            .matcher(Files.readString(Path.of(System.getProperty("bench.operations"))))
            .results()
            .map(link -> link.group(1))
            // NumPy and PyTorch have no GGUF blocks. ./dev bench-text times them beside llama.cpp.
            .filter(name -> !List.of("quantize", "dequantize", "quantizedLinear").contains(name))
            // Nor have they these, which ./dev bench-onnx times beside ONNX Runtime.
            .filter(name -> !name.matches("(matmul|conv2d)Integer|blockLinear|treeEnsemble"))
            .toList();
    assertTrue(operations.contains("matmul"));
    assertEquals(
        List.of(),
        operations.stream().filter(name -> !measured.contains(name)).toList(),
        "Add a line for each to a class in dev.tenure.benchmarks.catalogue.");
  }

  @Test
  void namesAreDistinct() {
    assertEquals(TwinBench.ALL.size(), TwinBench.ALL.stream().map(Twin::name).distinct().count());
  }

  @Test
  void everyProgramAndEverySmallRowRunsAndGivesNumbers() {
    for (Twin twin : TwinBench.matching("^(program|unseen)-|-small$")) {
      try (var scope = ResourceScope.open()) {
        List<NDArray> inputs = new ArrayList<>();
        twin.inputs().forEach(input -> inputs.add(input.array(input.values(inputs.size()))));
        assertEquals(0, twin.tenure().apply(inputs).get().isnan().sum().toLong(), twin.name());
      }
    }
  }

  @Test
  void programsAreJudgedAgainstTheFasterPeer() {
    var results = new TwinResults();
    double[][] nanos = {{100, 800, 900}, {2000, 5000, 1000}};
    List<Twin> twins = Programs.UNSEEN.subList(0, 2);
    for (int n = 0; n < 2; n++) {
      for (int i = 0; i < 3; i++) {
        results.add(
            twins.get(n),
            List.of(Library.TENURE, Library.NUMPY, Library.PYTORCH).get(i),
            new Measurement("1", 0, List.of(nanos[n][i])));
      }
    }
    List<String> lines = TwinTables.sections(results).lines().toList();
    assertTrue(
        lines
            .get(2)
            .matches("The geometric mean of the ratios is (2|1.99)×, and 1 of 2 are below 0.9×."),
        lines.get(2));
    assertEquals("| epidemic | 2 µs | 5 µs | 1 µs | **0.5×** |", lines.get(7));
    assertTrue(BarChart.render(results, twins).contains("d='M290 73 H190'"));
  }
}
