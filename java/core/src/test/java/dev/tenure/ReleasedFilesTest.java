package dev.tenure;

import static dev.tenure.Checks.assertArray;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.tenure.graph.ArrayFunction;
import dev.tenure.graph.Symbol;
import dev.tenure.graph.Transforms;
import dev.tenure.train.Optimizer;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Opens the files that each release wrote with tests/released/WriteFiles.java. */
@ExtendWith(NoLeaks.class)
@ParameterizedClass
@MethodSource("releases")
class ReleasedFilesTest {
  private final Path release;

  @TempDir static Path unreleased;
  @TempDir Path folder;

  ReleasedFilesTest(Path release) {
    this.release = release;
  }

  /** Returns each release's folder, and one with what a release of this tree would record. */
  static List<Path> releases() throws Exception {
    Path records = Snippets.ROOT.resolve("tests/released");
    String writer = records.resolve("WriteFiles.java").toString();
    Fork.java(
        Map.of(),
        List.of("-Dfile.encoding=UTF-8", "-cp", Fork.tenureJar(), writer, unreleased.toString()));
    try (Stream<Path> folders = Files.list(records.resolve("files"))) {
      return Stream.concat(folders.sorted(), Stream.of(unreleased)).toList();
    }
  }

  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  private <T> T deserialise(String name) throws Exception {
    try (ObjectInputStream in =
        new ObjectInputStream(Files.newInputStream(release.resolve(name)))) {
      T value = (T) in.readObject();
      assertEquals(-1, in.read());
      return value;
    }
  }

  private static void assertHasEveryArray(Map<String, NDArray> arrays, DType... but) {
    Set<DType> dtypes = EnumSet.range(DType.BOOL, DType.FLOAT64);
    List.of(but).forEach(dtypes::remove);
    assertEquals(dtypes.size() + 3, arrays.size());
    for (DType dtype : dtypes) {
      String name = dtype.name();
      byte[] bytes = new byte[6 * dtype.itemSize()];
      for (int i = 0; i < bytes.length; i++) {
        bytes[i] = (byte) (dtype == DType.BOOL ? i % 2 : 37 * i + 1);
      }
      NDArray array = arrays.get(name);
      assertEquals(dtype, array.dtype());
      assertEquals(Shape.of(2, 3), array.shape());
      assertEquals(ByteBuffer.wrap(bytes), array.toByteBuffer(), name);
    }
    assertIsTransposed(arrays.get("transposed"));
    assertArray(arrays.get("number"), DType.FLOAT64, Shape.of(), -2.5);
    assertArray(arrays.get("empty"), DType.FLOAT32, Shape.of(0, 3));
  }

  private static void assertIsTransposed(NDArray array) {
    assertArray(array, DType.INT32, Shape.of(3, 2), 1, 4, 2, 5, 3, 6);
  }

  @Test
  void serialisedArraysOfEveryDtypeKeepTheirBits() throws Exception {
    Map<String, NDArray> arrays = deserialise("arrays.ser");
    try {
      assertHasEveryArray(arrays);
    } finally {
      arrays.values().forEach(NDArray::close);
    }
  }

  @Test
  void savedArraysOfEveryDtypeKeepTheirBits() throws IOException {
    for (String name : List.of("arrays.safetensors", "split.safetensors.index.json")) {
      assertHasEveryArray(ND.loadAll(release.resolve(name)));
      assertHasEveryArray(ND.mapAll(release.resolve(name)));
      assertEquals("größe", ND.loadMetadata(release.resolve(name)).get("note"));
    }
    assertHasEveryArray(ND.loadAll(release.resolve("arrays.npz")), DType.BFLOAT16);
    assertIsTransposed(ND.load(release.resolve("transposed.npy")));
  }

  private static void assertComputesWhatWasRecorded(Symbol symbol) {
    assertEquals(List.of("x"), symbol.inputNames());
    assertEquals(
        List.of("layer", "masked", "gradient", "rounded", "customGradient"), symbol.outputNames());
    // It was recorded with two rows. With weights W, x W is (2, -10.75).
    NDArray x = ND.array(new double[] {1.75, -1.25, 3.5}, 1, 3);
    Shape row = x.shape();
    Map<String, NDArray> outputs = symbol.run(Map.of("x", x));
    assertArray(outputs.get("layer"), DType.FLOAT64, Shape.of(1, 2), 2.5, 0);
    assertArray(outputs.get("masked"), DType.FLOAT64, row, 1.75, -1.5, 3.5);
    assertArray(outputs.get("gradient"), DType.FLOAT64, row, 47, -62.5, 22.5); // 2 x W W'
    assertArray(outputs.get("rounded"), DType.FLOAT64, row, 2, -1, 4);
    assertArray(outputs.get("customGradient"), DType.FLOAT64, row, 5.25, -3.75, 10.5); // 3 x

    ArrayFunction total = in -> List.of(symbol.run(Map.of("x", in.get(0))).get("rounded").sum());
    assertArray(Transforms.grad(total).call(x).get(0), DType.FLOAT64, row, 1.75, -1.25, 3.5);
  }

  @Test
  void aSavedSymbolKeepsItsConstantsGradientsAndRules() throws IOException {
    Path file = release.resolve("symbol.safetensors");
    assertComputesWhatWasRecorded(Symbol.load(file));
    try (InputStream in = Files.newInputStream(file)) {
      assertComputesWhatWasRecorded(Symbol.load(in));
    }
  }

  @Test
  void aSerialisedSymbolKeepsItsConstantsGradientsAndRules() throws Exception {
    try (Symbol symbol = deserialise("symbol.ser")) {
      assertComputesWhatWasRecorded(symbol);
    }
  }

  @Test
  void aSavedSymbolKeepsItsBranchesLoopsAndIntegers() throws IOException {
    if (release.endsWith("0.1.0")) {
      return; // It had none of these.
    }
    NDArray x = ND.array(new double[] {1, 2, 3, 4, 5, 6, 30, 8, 9}, 3, 3);
    Symbol symbol = Symbol.load(release.resolve("control.safetensors"));
    Map<String, NDArray> outputs = symbol.run(Map.of("x", x));
    assertEquals(x.square().toList(), outputs.get("cond").toList());
    assertEquals(x.mul(4).toList(), outputs.get("whileLoop").toList());
    assertArray(outputs.get("scan"), DType.FLOAT64, x.shape(), 1, 2, 3, 2, 4, 6, 6, 9, 12);
    Generator random = Generator.of(5);
    for (NDArray row : outputs.get("draws").unstack()) {
      assertEquals(random.uniform(DType.FLOAT64, 3).toList(), row.toList());
    }
    assertEquals(x.toList(), outputs.get("fromSizes").toList());
    assertArray(outputs.get("fromElements"), DType.FLOAT64, Shape.of(3), 30, 8, 9);

    NDArray row = ND.array(new double[] {-1, -2, -3}, 1, 3);
    outputs = symbol.run(Map.of("x", row));
    assertEquals(row.toList(), outputs.get("cond").toList());
    assertEquals(Shape.of(3, 1), outputs.get("fromSizes").shape());
    assertEquals(Shape.of(3, 1), outputs.get("shaped").shape());
  }

  @Test
  void serialisedExceptionsKeepTheirClassesAndMessages() throws Exception {
    List<Exception> exceptions = deserialise("exceptions.ser");
    assertEquals(10, exceptions.size());
    exceptions.forEach(e -> assertEquals(e.getClass().getSimpleName(), e.getMessage()));
  }

  @Test
  void plainSgdResumes() throws IOException {
    assertResumes("sgd", Optimizer.sgd(0.25));
  }

  @Test
  void sgdWithMomentumResumes() throws IOException {
    assertResumes("momentum", Optimizer.sgd(0.25).momentum(0.9).weightDecay(0.1).clipNorm(2));
  }

  @Test
  void adamWResumes() throws IOException {
    assertResumes("adamw", Optimizer.adamW(0.25).betas(0.8, 0.9).epsilon(1e-6).clipNorm(2));
  }

  private void assertResumes(String name, Optimizer.Builder settings) throws IOException {
    Map<String, NDArray> parameters = new LinkedHashMap<>();
    for (DType dtype : List.of(DType.FLOAT16, DType.BFLOAT16, DType.FLOAT32, DType.FLOAT64)) {
      parameters.put(dtype.name(), ND.zeros(dtype, 3));
    }
    Optimizer optimizer = settings.build(parameters);
    Generator random = Generator.of(0);

    optimizer.restore(release.resolve(name + "-3.safetensors"), random);
    assertEquals(3, optimizer.steps());
    assertEquals(0.125, optimizer.learningRate());
    assertSavesAs(name + "-3.safetensors", optimizer, random, 0);

    NDArray gradient = random.uniform(DType.FLOAT64, 3).add(0.5);
    Map<String, NDArray> gradients = new LinkedHashMap<>();
    parameters.forEach((key, parameter) -> gradients.put(key, gradient.astype(parameter.dtype())));
    optimizer.update(gradients);
    // A step moves each parameter by 0.03 or more, and processors differ in fusing its arithmetic.
    assertSavesAs(name + "-4.safetensors", optimizer, random, 1e-6);
  }

  /** Asserts that a checkpoint of the run has all that the release's has. It may have more. */
  private void assertSavesAs(String name, Optimizer optimizer, Generator random, double tolerance)
      throws IOException {
    optimizer.save(folder.resolve(name), random);
    Map<String, NDArray> saved = ND.loadAll(folder.resolve(name));
    ND.loadAll(release.resolve(name))
        .forEach(
            (key, expected) -> {
              assertEquals(expected.dtype(), saved.get(key).dtype(), key);
              assertArrayEquals(
                  expected.toDoubleArray(), saved.get(key).toDoubleArray(), tolerance, key);
            });
  }
}
