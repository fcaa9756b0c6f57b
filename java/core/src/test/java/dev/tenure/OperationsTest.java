package dev.tenure;

import static dev.tenure.Checks.assertFails;
import static dev.tenure.Checks.assertValues;
import static dev.tenure.Checks.rounds;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.graph.Transforms;
import dev.tenure.memory.Memory;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The kinds of argument and result that cross JNI, and what Java adds around them. */
@ExtendWith(NoLeaks.class)
class OperationsTest {
  @Test
  void arraysAndMasksIndexForReadingAndWriting() {
    NDArray x = ND.arange(6).reshape(2, 3);
    assertValues(x.get(x.greater(3)), 4, 5);
    assertValues(x.get(Index.all(), Index.of(ND.array(new int[] {2, 0}))), 2, 0, 5, 3);
    assertValues(x.set(x.less(2), -1), -1, -1, 2, 3, 4, 5);
    assertFails(IndexException.class, () -> x.set(ND.array(new int[] {0, 7}), 9), "index 7");
    assertValues(x.get("0"), -1, -1, 2);
  }

  @Test
  void listsOfResultsJoinTheScope() {
    List<NDArray> halves = ResourceScope.using(() -> ND.arange(4).split(2));
    assertEquals(2, Memory.stats().liveResources());
    assertValues(halves.get(1), 2, 3);
  }

  @Test
  void textCrossesWhole() {
    assertValues(ND.arange(3).pad(new int[] {2, 0}, "reflect"), 2, 1, 0, 1, 2);
    assertFails(ArgumentException.class, () -> ND.arange(3).pad(new int[] {1}, "é𝛂"), "'é𝛂'");
  }

  @Test
  void theDefaultGeneratorsSeedReachesAllThreadsAndNoScopeClosesIt() {
    ResourceScope.run(
        () -> ResourceScope.current().orElseThrow().add(Generator.getDefault().setSeed(9)));
    double[] elsewhere =
        CompletableFuture.supplyAsync(
                () -> ResourceScope.using(() -> Generator.getDefault().uniform(3).toDoubleArray()))
            .join();
    assertValues(Generator.of(9).uniform(3), elsewhere);
  }

  @Test
  void scratchIsCountedReusedAndTrimmed() {
    NDArray x = Generator.of(1).uniform(100_000);
    x.sort().close();
    long allocations = Memory.stats().systemAllocations();
    assertTrue(Memory.stats().scratchBytes() > 0);
    x.sort().close();
    assertEquals(allocations, Memory.stats().systemAllocations());
    Memory.trim();
    assertEquals(0, Memory.stats().scratchBytes());
  }

  @Test
  void dtypesAndShapesDescribeThemselves() {
    assertEquals(DType.INT16, DType.INT8.promote(DType.UINT8));
    assertTrue(DType.INT16.canCast(DType.FLOAT32) && !DType.INT32.canCast(DType.FLOAT32));
    assertEquals(
        "[-128, 0, -65504.0, 127, 18446744073709551615, 65504.0]",
        List.of(
                DType.INT8.min(),
                DType.UINT64.min(),
                DType.FLOAT16.min(),
                DType.INT8.max(),
                DType.UINT64.max(),
                DType.FLOAT16.max())
            .toString());
    assertEquals(
        List.of((double) Float.MAX_VALUE, Double.MAX_VALUE),
        List.of(DType.FLOAT32.max(), DType.FLOAT64.max()));
    assertThrows(DTypeException.class, DType.INT8::epsilon);
    assertEquals(Shape.of(2, 0, 3), Shape.of(2, 1, 3).broadcast(Shape.of(0, 1)));
    assertThrows(ShapeException.class, () -> Shape.of(2).broadcast(Shape.of(3)));
  }

  @Test
  void layersAreRightAtTiesAndAtExtremes() {
    NDArray image = ND.array(new double[] {0, 1, 0, 1, 0, 0, 0, 0, 0}, 1, 3, 3);
    for (int size = 1; size <= 2; size++) {
      int wanted = size;
      NDArray slopes =
          Transforms.grad(x -> List.of(x.get(0).adaptiveMaxPool2d(wanted).sum()))
              .call(image)
              .get(0);
      assertValues(slopes, 0, size, 0, size - 1, size - 1, 0, 0, 0, 0);
    }
    assertValues(ND.array(new float[] {0x1p70f, -0x1p70f}, 2, 1).batchNorm(), 1, -1);
    assertThrows(ShapeException.class, () -> image.interpolate(4, "bilinear"));
  }

  @Test
  void theTableOfTheStandardNamesOnlyRealMethods() throws IOException {
    String page =
        Files.readString(Path.of(System.getProperty("tenure.root"), "docs", "array-api.md"));
    String table = page.substring(page.indexOf("| Creation"), page.indexOf("## Under another"));
    List<String> methods =
        Stream.of(ND.class, NDArray.class, FFT.class)
            .flatMap(type -> Samples.publicMethods(type).stream())
            .map(method -> method.getName().toLowerCase(Locale.ROOT))
            .toList();
    List<String> names =
        Pattern.compile("`(\\w+)`")
            .matcher(table.replaceAll("(?m)^\\|[^|]*", ""))
            .results()
            .map(match -> match.group(1).replace("_", ""))
            .toList();
    assertTrue(names.size() > 100);
    assertEquals(List.of(), names.stream().filter(name -> !methods.contains(name)).toList());
  }

  @Test
  void extremeArgumentsGiveResultsOrTypedErrors() throws Exception {
    long limit = Memory.stats().limit();
    Memory.setLimit(Device.cpu(), 64 << 20);
    try {
      int calls = 0;
      Map<String, String> panics = new TreeMap<>();
      for (Class<?> type : List.of(NDArray.class, ND.class, FFT.class, Generator.class)) {
        for (Method method : Samples.publicMethods(type)) {
          for (int seed = 0; seed < rounds(40, 1000) && Extremes.suits(method); seed++, calls++) {
            Extremes.panicOf(method, new Random(method.toString().hashCode() + 31L * seed))
                .ifPresent(panic -> panics.put(method.getName(), panic));
          }
        }
      }
      assertEquals(Map.of(), panics);
      assertTrue(calls > 10_000);
    } finally {
      Memory.setLimit(Device.cpu(), limit);
    }
  }
}
