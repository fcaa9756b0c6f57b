package dev.tenure;

import static dev.tenure.Checks.assertMentions;
import static dev.tenure.Checks.assertValues;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.graph.ArrayFunction;
import dev.tenure.graph.CompiledFunction;
import dev.tenure.graph.Control;
import dev.tenure.graph.Deferred;
import dev.tenure.graph.Operator;
import dev.tenure.graph.Symbol;
import dev.tenure.graph.Transforms;
import dev.tenure.memory.Memory;
import dev.tenure.memory.MemoryStats;
import dev.tenure.memory.Spill;
import dev.tenure.memory.Workspace;
import dev.tenure.memory.WorkspaceConfig;
import dev.tenure.memory.WorkspaceManager;
import dev.tenure.onnx.Onnx;
import dev.tenure.train.Optimizer;
import dev.tenure.train.Schedule;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.ref.Reference;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Fails each allocation of each operation in turn, by an error and by a panic. */
@Tag("faults")
@ExtendWith(NoLeaks.class)
class FaultsTest {
  private static final int VARIANTS = 400;

  @BeforeAll
  static void sendEveryAllocationToTheHook() {
    Memory.setCacheLimit(Device.cpu(), 0);
  }

  @Test
  void everyOperationFailsCleanlyAtEveryAllocation() throws Exception {
    Set<String> covered = new TreeSet<>();
    int failures = 0;
    for (Class<?> type : List.of(NDArray.class, ND.class, Generator.class)) {
      for (Method method : Samples.publicMethods(type)) {
        if (!Set.of("close", "detach").contains(method.getName())
            && !covered.contains(method.getName())) {
          int injected = failOnSomeValidArguments(method);
          if (injected >= 0) {
            covered.add(method.getName());
            failures += injected;
          }
        }
      }
    }
    covered.addAll(specialArguments().keySet());
    List<String> catalogue = Catalogue.names();
    assertEquals(List.of(), catalogue.stream().filter(name -> !covered.contains(name)).toList());
    assertTrue(failures > 2 * catalogue.size(), "only " + failures + " failures were injected");
  }

  @Test
  void operationsWithSpecialArgumentsFailCleanly() throws Exception {
    for (var call : ResourceScope.using(FaultsTest::specialArguments).entrySet()) {
      Object[] arguments = call.getValue().toArray();
      failInTurn(call.getKey(), () -> Operations.call(call.getKey(), arguments));
    }
  }

  /** The arguments of each operation that the random samples do not reach. */
  private static Map<String, List<?>> specialArguments() {
    NDArray rows = ND.ones(DType.FLOAT16, 32, 2).transpose();
    NDArray blocks = ND.quantize(rows, "Q4_0");
    Map<String, List<?>> calls = new TreeMap<>();
    BiConsumer<String, List<?>> add =
        (names, arguments) -> Stream.of(names.split(" ")).forEach(n -> calls.put(n, arguments));
    add.accept("fft ifft rfft irfft hfft ihfft fftshift ifftshift", List.of(rows));
    add.accept("fftn ifftn rfftn irfftn fft2 ifft2 rfft2 irfft2", List.of(rows));
    add.accept("fftfreq rfftfreq hanning hamming blackman bartlett", List.of(5));
    add.accept("kaiser", List.of(5, 2.0));
    add.accept("stft", List.of(rows, 8));
    add.accept("istft", List.of(FFT.stft(rows, 8), 8));
    add.accept("viewAsReal", List.of(FFT.fft(rows)));
    add.accept("cross", List.of(ND.ones(2, 3), ND.arange(3)));
    add.accept("conv1d convTranspose1d", List.of(ND.ones(1, 2, 4), ND.ones(2, 2, 2)));
    add.accept("convTranspose2d", List.of(ND.ones(1, 2, 3, 3), ND.ones(2, 2, 2, 2)));
    add.accept("conv3d", List.of(ND.ones(1, 2, 3, 3, 3), ND.ones(2, 2, 2, 2, 2)));
    add.accept("fold", List.of(ND.ones(1, 4, 4), 3, 2));
    add.accept("quantize", List.of(rows, "Q4_0"));
    add.accept("dequantize", List.of(blocks, "Q4_0"));
    add.accept("quantizedLinear", List.of(rows, blocks, "Q4_0", ND.ones(2)));
    add.accept("matmulInteger", List.of(ND.ones(DType.UINT8, 2, 5), ND.ones(DType.INT8, 5, 4)));
    NDArray bytes = ND.ones(DType.UINT8, 4, 2, 2, 2);
    add.accept("conv2dInteger", List.of(bytes, bytes));
    add.accept("blockLinear", List.of(rows, bytes.reshape(2, 2, 8), ND.ones(2, 2)));
    NDArray nodes = ND.array(new int[][] {{0, -1, -1, -1}});
    NDArray trees = ND.zeros(DType.INT32, 1, 2);
    add.accept("treeEnsemble", List.of(rows, nodes, ND.ones(1), ND.ones(1, 1), trees, 1));
    return calls;
  }

  /** Returns how many failures were injected, or -1 if no sample arguments suit the method. */
  private static int failOnSomeValidArguments(Method method) throws Exception {
    for (int variant = 0; variant < VARIANTS; variant++) {
      try (ResourceScope scope = ResourceScope.open()) {
        // A failure asks for a collection, so no unreachable temporary may be left to change the
        // counters.
        int seed = variant;
        Object receiver =
            ResourceScope.using(
                () -> Samples.sample(method.getDeclaringClass(), new Random(7919L * seed + 1)));
        Object[] arguments = ResourceScope.using(() -> Samples.argumentsFor(method, seed));
        Body<Object, Exception> call =
            () -> {
              try {
                return method.invoke(receiver, arguments);
              } catch (InvocationTargetException wrapper) {
                throw (Exception) wrapper.getCause();
              }
            };
        try {
          ResourceScope.run(call::run);
        } catch (TenureException | NullPointerException unsuitable) {
          assertNotEquals(TenureException.class, unsuitable.getClass(), unsuitable::getMessage);
          continue;
        }
        return failInTurn(method.toString(), call);
      }
    }
    return -1;
  }

  private static int failInTurn(String name, Body<?, ?> call) throws Exception {
    int failures = 0;
    for (boolean panic : new boolean[] {false, true}) {
      for (int allowed = 0; ; allowed++, failures++) {
        List<Long> before = counters();
        Faults.failAfter(allowed, panic);
        try {
          ResourceScope.run(call::run);
          assertFalse(Faults.failAfter(Long.MAX_VALUE, false), () -> name + " ignored a failure");
          break;
        } catch (TenureException thrown) {
          assertEquals(
              panic ? TenureException.class : OutOfNativeMemoryException.class,
              thrown.getClass(),
              name);
          assertMentions(thrown.getMessage(), panic ? "injected panic" : "refused");
          assertEquals(before, counters(), name);
        } finally {
          Faults.failAfter(Long.MAX_VALUE, false);
          Reference.reachabilityFence(call);
        }
      }
    }
    return failures;
  }

  private static List<Long> counters() {
    MemoryStats stats = Memory.stats();
    return List.of(
        stats.liveResources(), stats.liveBytes(), stats.scratchBytes(), stats.reservedBytes());
  }

  @Test
  void filesFailCleanly(@TempDir Path folder) throws Exception {
    Map<String, NDArray> arrays =
        ResourceScope.using(() -> Map.of("a", ND.ones(3, 2).transpose(), "b", ND.arange(5)));
    for (String name : List.of("x.npz", "x.safetensors")) {
      failInTurn(
          name,
          () -> {
            ND.saveAll(folder.resolve(name), arrays);
            return true;
          });
      assertTrue(failInTurn(name, () -> ND.loadAll(folder.resolve(name))) >= 4);
    }
    try (Stream<Path> files = Files.list(folder)) {
      assertEquals(2, files.count());
    }
  }

  @Test
  void onnxModelsFailCleanly(@TempDir Path folder) throws Exception {
    Path file = folder.resolve("model.onnx");
    NDArray x = ND.ones(1, 2, 5, 5);
    Symbol symbol =
        ResourceScope.using(
            () -> {
              NDArray filters = ND.ones(32, 2, 3, 3);
              try (Deferred deferred = Deferred.open()) {
                return deferred.symbol(Map.of("x", x), Map.of("y", x.conv2d(filters).relu()));
              }
            });
    failInTurn(
        "save",
        () -> {
          Onnx.save(file, symbol);
          return true;
        });
    assertTrue(failInTurn("load", () -> Onnx.load(file).run(Map.of("x", x))) >= 6);
  }

  @Test
  void tablesAndGgufFilesFailCleanly(@TempDir Path folder) throws Exception {
    Path table = Files.writeString(folder.resolve("table.csv"), "a;b\n1;0,5\n2;\n");
    assertTrue(failInTurn("matrix", () -> ND.loadText(table)) >= 2);
    assertTrue(failInTurn("columns", () -> ND.loadColumns(table)) >= 4);

    Path file = folder.resolve("model.gguf");
    try (ResourceScope scope = ResourceScope.open()) {
      GgufWriter writer = new GgufWriter();
      writer.tensors.put("norm", ND.ones(32));
      writer.tensors.put("weight", QuantizedMatrix.of(ND.ones(2, 32), Quantization.Q4_0));
      writer.write(file);
    }
    assertTrue(failInTurn("gguf", () -> Gguf.load(file)) >= 2);
  }

  @Test
  void aFailedTrainingStepChangesNothing() throws Exception {
    List<double[]> trained = new ArrayList<>();
    for (boolean failing : new boolean[] {false, true}) {
      try (ResourceScope scope = ResourceScope.open()) {
        NDArray w = ND.ones(DType.BFLOAT16, 4);
        NDArray b = ND.ones();
        Optimizer optimizer =
            Optimizer.adamW(0.1)
                .group("b"::equals, Optimizer.sgd(0.1).nesterov(0.9))
                .schedule(Schedule.cosine(4, 0.1))
                .accumulate(2)
                .clipNorm(1)
                .scaleLoss()
                .build(Map.of("w", w, "b", b));
        CompiledFunction compiled =
            Transforms.compile(in -> List.of(optimizer.minimize(() -> w.mul(b).sum())));
        Body<Object, RuntimeException> step = compiled::call;
        for (int turn = 0; turn < 4; turn++) {
          if (failing && turn >= 2) {
            assertTrue(failInTurn("step", step) >= 2);
          } else {
            ResourceScope.run(step::run);
            ResourceScope.run(step::run);
          }
        }
        assertEquals(4, optimizer.steps());
        trained.add(w.add(b).toDoubleArray());
      }
    }
    assertArrayEquals(trained.get(0), trained.get(1));
  }

  @Test
  void streamsFailCleanly() throws Exception {
    Map<String, NDArray> arrays =
        ResourceScope.using(() -> Map.of("a", ND.arange(100_000).get("::-1")));
    for (ArchiveFormat format : ArchiveFormat.values()) {
      ByteArrayOutputStream out = new ByteArrayOutputStream();
      Body<Object, IOException> save =
          () -> {
            out.reset();
            ND.saveAll(out, arrays, format);
            return out;
          };
      assertTrue(failInTurn("save", save) >= 2);
      assertTrue(
          failInTurn("load", () -> ND.loadAll(new ByteArrayInputStream(out.toByteArray()))) >= 4);
    }
  }

  @Test
  void leavingAWorkspaceFailsCleanly() throws Exception {
    WorkspaceConfig config =
        WorkspaceConfig.builder().initialSize(128).spill(Spill.OUTSIDE).build();
    Body<Object, RuntimeException> cycle =
        () -> {
          try (Workspace workspace = WorkspaceManager.create(config)) {
            return workspace.using(() -> List.of(ND.ones(8), ND.ones(8), ND.ones(8)));
          }
        };
    // The arena, one spill and three copies, each failed in two ways.
    assertEquals(10, failInTurn("workspace", cycle));
  }

  @Test
  void graphsFailCleanly() throws Exception {
    NDArray x = ResourceScope.using(() -> ND.arange(48.0).reshape(6, 8));
    NDArray weights = ND.ones(8, 8);
    NDArray calls = ND.zeros();
    Generator generator = Generator.of(1);
    Scalar scale = Scalar.of(0.5);
    ArrayFunction loss =
        in -> {
          NDArray hidden = generator.dropout(in.get(0).matmul(weights).mul(scale).tanh());
          NDArray constant = ND.arange(8.0).cumulativeSum();
          return List.of(
              hidden
                  .get(hidden.sum(1).greater(-1))
                  .add(constant)
                  .softmax()
                  .transpose()
                  .sort()
                  .max());
        };
    Body<Object, Exception> deferred =
        () -> {
          try (Deferred recording = Deferred.open()) {
            NDArray y = loss.call(x).get(0);
            y.toDouble();
            ByteArrayOutputStream file = new ByteArrayOutputStream();
            recording.symbol(Map.of("x", x), Map.of("y", y)).save(file);
            recording.close();
            return Symbol.load(new ByteArrayInputStream(file.toByteArray())).run(Map.of("x", x));
          }
        };
    ArrayFunction step =
        in -> {
          calls.assign(calls.add(1));
          return List.of(
              generator.dropout(in.get(0).matmul(weights).mul(scale)).add(ND.arange(8.0).exp()));
        };
    try (x) {
      assertTrue(failInTurn("deferred", deferred) > 40);
      assertTrue(failInTurn("gradient", () -> Transforms.grad(loss).call(x)) > 20);
      assertTrue(
          failInTurn("hook", () -> Transforms.compile(loss).withHook((name, output) -> {}).call(x))
              > 20);
      generator.setSeed(1);
      assertTrue(failInTurn("cold plan", () -> Transforms.compile(step).call(x)) > 10);
      CompiledFunction warm = Transforms.compile(step);
      // A first run packs the weights, and the plan keeps those.
      warm.profile(x);
      assertTrue(failInTurn("warm plan", () -> warm.call(x)) > 1);
    }
    // Only the last call of each round went through.
    assertValues(calls, 4);
    assertEquals(4, generator.draws());
  }

  @Test
  void branchesAndLoopsFailCleanly() throws Exception {
    NDArray rows = ResourceScope.using(() -> ND.arange(6.0).reshape(3, 2));
    ArrayFunction halve =
        in ->
            Control.whileLoop(s -> List.of(s.get(0).greater(2)), s -> List.of(s.get(0).div(2)), in);
    ArrayFunction step =
        s -> {
          NDArray sum = s.get(1).get(s.get(1).greater(0)).sum().add(s.get(0));
          return Control.cond(sum.less(5), same -> same, halve, List.of(sum));
        };
    ArrayFunction loss = in -> Control.scan(step, List.of(ND.zeros()), in).state();
    assertTrue(failInTurn("eager", () -> loss.call(rows)) > 20);
    assertTrue(failInTurn("gradient", () -> Transforms.grad(loss).call(rows)) > 20);

    NDArray table = ND.zeros(2, 2);
    Generator generator = Generator.of(1);
    ArrayFunction count =
        s -> {
          table.set("1", table.get("1").add(1));
          return halve.call(generator.uniform().add(s.get(0).sum()));
        };
    ArrayFunction counting = in -> Control.scan(count, List.of(), in).outputs();
    assertTrue(failInTurn("cold plan", () -> Transforms.compile(counting).call(rows)) > 4);
    CompiledFunction warm = Transforms.compile(counting);
    warm.plan(rows);
    assertTrue(failInTurn("warm plan", () -> warm.call(rows)) > 2);
    // Only the last call of each round went through, with three turns.
    assertValues(table, 0, 0, 12, 12);
    assertEquals(12, generator.draws());
  }

  @Test
  void operatorsAndTransformsFailCleanly() throws Exception {
    NDArray rows = ResourceScope.using(() -> ND.arange(6.0).reshape(3, 2));
    Operator copy =
        Operator.named("copy")
            .outputs(in -> in)
            .scratch(in -> in)
            .kernel((in, out, scratch) -> out.get(0).setDouble(0, ND.ones(2).sum().toDouble()))
            .gradient((x, y, dy) -> dy)
            .build();
    ArrayFunction f = Transforms.recompute(in -> List.of(copy.apply(in).get(0).sin().sum()));
    ArrayFunction all = Transforms.vmap(Transforms.hessian(f));
    assertTrue(failInTurn("operator", () -> copy.call(rows)) >= 6);
    assertTrue(failInTurn("eager", () -> all.call(rows)) > 10);
    assertTrue(failInTurn("compiled", () -> Transforms.compile(all).call(rows)) > 10);
    assertTrue(failInTurn("jvp", () -> Transforms.jvp(f).call(rows, rows)) > 6);
  }

  @Test
  void aFailedChangeOrDrawHasNoEffect() {
    NDArray array = ND.arange(3);
    NDArray view = array.get("::-1");
    Generator generator = Generator.of(1);
    Faults.failAfter(0, false);
    try {
      assertThrows(OutOfNativeMemoryException.class, () -> array.set(":", view));
      assertThrows(OutOfNativeMemoryException.class, () -> generator.uniform(4));
    } finally {
      Faults.failAfter(Long.MAX_VALUE, false);
    }
    assertValues(array, 0, 1, 2);
    assertValues(generator.uniform(4), Generator.of(1).uniform(4).toDoubleArray());
  }
}
