package dev.tenure.onnx;

import static java.util.Objects.requireNonNull;

import dev.tenure.ArgumentException;
import dev.tenure.FormatException;
import dev.tenure.graph.Operator;
import dev.tenure.graph.Symbol;
import dev.tenure.internal.Access;
import dev.tenure.internal.SymbolAccess;
import dev.tenure.internal.bridge.Batch;
import dev.tenure.internal.bridge.NativeFiles;
import dev.tenure.internal.io.PathAccess;
import dev.tenure.internal.io.Pipe;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.ref.Reference;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Reads ONNX models as symbols, and writes symbols as ONNX models.
 *
 * <pre>{@code
 * Symbol model = Onnx.load(Path.of("model.onnx"));
 * NDArray logits = model.run(Map.of("pixels", pixels)).get("logits");
 * }</pre>
 */
public final class Onnx {
  private static final SymbolAccess.Adopter ADOPTER = SymbolAccess.adopter();

  private Onnx() {}

  /**
   * Reads a model, with any external data that lies in its folder. The symbol joins the current
   * scope.
   *
   * @throws FormatException if the file is damaged, or if Tenure cannot run the model. The message
   *     then lists every operator that is missing.
   */
  public static Symbol load(Path file) throws IOException {
    return load(file, List.of());
  }

  /**
   * As {@link #load(Path)}, for a model with operators that Tenure lacks. A node runs the one of
   * {@code operators} that is named as its type is, with or without its domain and a dot in front.
   */
  public static Symbol load(Path file, Collection<Operator> operators) throws IOException {
    Operator[] bound = SymbolAccess.checked(operators);
    return PathAccess.read(
        file,
        path ->
            ADOPTER.adopt(Batch.fenced(() -> NativeFiles.loadOnnx(path, bound)), List.of(bound)),
        (name, in) -> read(name, in, bound));
  }

  /**
   * As {@link #load(Path)}, from a stream, which is read to its end and left open. The model can
   * have no external data.
   */
  public static Symbol load(InputStream in) throws IOException {
    return load(in, List.of());
  }

  /** As {@link #load(Path, Collection)}, from a stream. */
  public static Symbol load(InputStream in, Collection<Operator> operators) throws IOException {
    return read("stream", in, SymbolAccess.checked(operators));
  }

  private static Symbol read(String name, InputStream in, Operator[] bound) throws IOException {
    return ADOPTER.adopt(
        Pipe.once(() -> NativeFiles.readOnnx(name, Pipe.from(in), bound)), List.of(bound));
  }

  /**
   * Writes a symbol as a model, in which its free sizes are free. If the model would pass 2 GB, its
   * weights go to a second file, whose name has {@code .data} added. If that fails, whatever was
   * there is still whole.
   *
   * @throws ArgumentException if ONNX cannot express the symbol. The message lists every operation
   *     that is the cause.
   */
  public static void save(Path file, Symbol symbol) throws IOException {
    PathAccess.write(
        file, symbol, path -> NativeFiles.saveOnnx(path, idOf(symbol)), out -> save(out, symbol));
  }

  /**
   * As {@link #save(Path, Symbol)}, to a stream, which is flushed and left open. The model must be
   * under 2 GB.
   */
  public static void save(OutputStream out, Symbol symbol) throws IOException {
    Pipe target = Pipe.to(out);
    try {
      Pipe.once(
          () -> {
            NativeFiles.writeOnnx(target, idOf(symbol));
            return out;
          });
    } finally {
      Reference.reachabilityFence(symbol);
    }
    out.flush();
  }

  /**
   * Returns the names of a classifier's classes, in the order of its probabilities. Where these are
   * strings, the model gives an index into this list as its label. The list is empty if the model
   * has no classifier of {@code ai.onnx.ml}.
   */
  public static List<String> labels(Symbol model) {
    Object[] labels = Batch.fenced(() -> NativeFiles.onnxLabels(idOf(model)));
    return Arrays.stream(labels).map(String.class::cast).toList();
  }

  /** Returns the keys and the values that an imported model was saved with. */
  public static Map<String, String> metadata(Symbol model) {
    Object[] flat = Batch.fenced(() -> NativeFiles.onnxMetadata(idOf(model)));
    Map<String, String> metadata = new LinkedHashMap<>();
    for (int at = 0; at < flat.length; at += 2) {
      metadata.put((String) flat[at], (String) flat[at + 1]);
    }
    return Collections.unmodifiableMap(metadata);
  }

  private static long idOf(Symbol symbol) {
    return Access.get().handleOf(requireNonNull(symbol, "the symbol is null")).id();
  }
}
