import dev.tenure.ArgumentException;
import dev.tenure.ClosedResourceException;
import dev.tenure.DType;
import dev.tenure.DTypeException;
import dev.tenure.DeviceException;
import dev.tenure.FormatException;
import dev.tenure.Generator;
import dev.tenure.Index;
import dev.tenure.IndexException;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.Operations;
import dev.tenure.OutOfNativeMemoryException;
import dev.tenure.ShapeException;
import dev.tenure.TenureException;
import dev.tenure.TraceException;
import dev.tenure.graph.ArrayFunction;
import dev.tenure.graph.Control;
import dev.tenure.graph.Deferred;
import dev.tenure.graph.Symbol;
import dev.tenure.graph.Transforms;
import dev.tenure.train.Optimizer;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Writes one of each kind of file that Tenure saves, for ReleasedFilesTest to open in all later
 * versions. Run it on a release's jar: {@code java -cp JAR WriteFiles.java FOLDER}.
 */
class WriteFiles {
  public static void main(String[] args) throws IOException {
    Path folder = Files.createDirectories(Path.of(args[0]));

    Map<String, NDArray> arrays = arrays();
    Map<String, String> metadata = Map.of("note", "größe");
    serialise(folder.resolve("arrays.ser"), arrays);
    ND.saveAll(folder.resolve("arrays.safetensors"), arrays, metadata);
    ND.saveSharded(folder.resolve("split.safetensors.index.json"), arrays, metadata, 200);
    arrays.remove("BFLOAT16"); // NumPy has none.
    ND.saveAll(folder.resolve("arrays.npz"), arrays);
    ND.save(folder.resolve("transposed.npy"), arrays.get("transposed"));

    Symbol symbol = symbol();
    symbol.save(folder.resolve("symbol.safetensors"));
    serialise(folder.resolve("symbol.ser"), symbol);
    controlSymbol().save(folder.resolve("control.safetensors"));

    checkpoints(folder, "sgd", Optimizer.sgd(0.25));
    checkpoints(folder, "momentum", Optimizer.sgd(0.25).momentum(0.9).weightDecay(0.1).clipNorm(2));
    checkpoints(folder, "adamw", Optimizer.adamW(0.25).betas(0.8, 0.9).epsilon(1e-6).clipNorm(2));

    serialise(folder.resolve("exceptions.ser"), exceptions());
  }

  private static Map<String, NDArray> arrays() {
    Map<String, NDArray> arrays = new LinkedHashMap<>();
    for (DType dtype : EnumSet.range(DType.BOOL, DType.FLOAT64)) {
      // Every byte differs, so that a change of order or of width shows.
      byte[] bytes = new byte[6 * dtype.itemSize()];
      for (int i = 0; i < bytes.length; i++) {
        bytes[i] = (byte) (dtype == DType.BOOL ? i % 2 : 37 * i + 1);
      }
      ByteBuffer buffer = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
      arrays.put(dtype.name(), ND.fromBytes(buffer, dtype, 2, 3));
    }
    arrays.put("transposed", ND.array(new int[] {1, 2, 3, 4, 5, 6}, 2, 3).transpose());
    arrays.put("number", ND.array(new double[] {-2.5}).reshape());
    arrays.put("empty", ND.zeros(0, 3));
    return arrays;
  }

  private static Symbol symbol() {
    NDArray x = ND.array(new double[] {1, 2, 3, 4, 5, 6}, 2, 3);
    NDArray weights = ND.array(new double[] {1, -2, 0.5, 3, 0.25, -1}, 3, 2);
    NDArray bias = ND.array(new float[] {0.5f, -4}).astype(DType.BFLOAT16);
    NDArray kept = ND.array(new boolean[] {true, false, true});
    ArrayFunction squares = in -> List.of(in.get(0).matmul(weights).square().sum());
    // Its rule is not its derivative, so the two can be told apart.
    ArrayFunction rounded =
        Transforms.customGradient(
            in -> List.of(in.get(0).round()),
            (in, out, cotangents) -> List.of(cotangents.get(0).mul(in.get(0))));
    ArrayFunction tripled = in -> List.of(rounded.apply(in).get(0).mul(3).sum());
    try (Deferred deferred = Deferred.open()) {
      Map<String, NDArray> outputs = new LinkedHashMap<>();
      outputs.put("layer", x.matmul(weights).add(bias).relu());
      outputs.put("masked", ND.where(kept, x, -1.5));
      outputs.put("gradient", Transforms.grad(squares).call(x).get(0));
      outputs.put("rounded", rounded.call(x).get(0));
      outputs.put("customGradient", Transforms.grad(tripled).call(x).get(0));
      return deferred.symbol(Map.of("x", x), outputs);
    }
  }

  /** A symbol with all that version 2 of the format adds. */
  private static Symbol controlSymbol() {
    NDArray x = ND.array(new double[] {1, 2, 3, 4, 5, 6}, 2, 3);
    Generator random = Generator.of(5);
    ArrayFunction adds = in -> List.of(in.get(0).add(in.get(1)), in.get(0));
    ArrayFunction draws = in -> List.of(random.uniform(DType.FLOAT64, 3));
    try (Deferred deferred = Deferred.open()) {
      Map<String, NDArray> outputs = new LinkedHashMap<>();
      List<NDArray> alone = List.of(x);
      outputs.put(
          "cond",
          Control.cond(x.sum().greater(0), in -> List.of(in.get(0).square()), in -> in, alone)
              .get(0));
      ArrayFunction isSmall = in -> List.of(in.get(0).abs().max().less(100));
      outputs.put(
          "whileLoop", Control.whileLoop(isSmall, in -> List.of(in.get(0).mul(2)), alone).get(0));
      outputs.put("scan", Control.scan(adds, List.of(x.get("0")), alone).outputs().get(0));
      outputs.put("draws", Control.scan(draws, List.of(), alone).outputs().get(0));
      outputs.put("fromSizes", Operations.call("reshape", x, -1, ND.dimOf(x, 0)));
      outputs.put("fromElements", x.flatten().get(Index.between(x.argmax(), null)));
      outputs.put("shaped", Operations.call("ones", ND.shapeOf(x).flip()));
      return deferred.symbol(Map.of("x", x), outputs);
    }
  }

  /** Saves a run after three steps, and after the one step that resuming it should give. */
  private static void checkpoints(Path folder, String name, Optimizer.Builder settings)
      throws IOException {
    Map<String, NDArray> parameters = new LinkedHashMap<>();
    for (DType dtype : List.of(DType.FLOAT16, DType.BFLOAT16, DType.FLOAT32, DType.FLOAT64)) {
      parameters.put(dtype.name(), ND.array(new double[] {1, -2, 0.5}).astype(dtype));
    }
    Optimizer optimizer = settings.build(parameters).setLearningRate(0.125);
    Generator random = Generator.of(11);
    for (int step = 1; step <= 4; step++) {
      Map<String, NDArray> gradients = new LinkedHashMap<>();
      NDArray gradient = random.uniform(DType.FLOAT64, 3).add(0.5);
      parameters.forEach(
          (key, parameter) -> gradients.put(key, gradient.astype(parameter.dtype())));
      optimizer.update(gradients);
      if (step >= 3) {
        optimizer.save(folder.resolve(name + "-" + step + ".safetensors"), random);
      }
    }
  }

  private static List<Exception> exceptions() {
    List<Exception> exceptions =
        new ArrayList<>(
            List.of(
                new ArgumentException("ArgumentException"),
                new ClosedResourceException("ClosedResourceException"),
                new DTypeException("DTypeException"),
                new DeviceException("DeviceException"),
                new FormatException("FormatException"),
                new IndexException("IndexException"),
                new OutOfNativeMemoryException("OutOfNativeMemoryException"),
                new ShapeException("ShapeException"),
                new TenureException("TenureException"),
                new TraceException("TraceException")));
    exceptions.forEach(exception -> exception.setStackTrace(new StackTraceElement[0]));
    return exceptions;
  }

  private static void serialise(Path file, Object value) throws IOException {
    try (ObjectOutputStream out = new ObjectOutputStream(Files.newOutputStream(file))) {
      out.writeObject(value);
    }
  }
}
