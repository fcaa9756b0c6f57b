package dev.tenure.text;

import static java.util.Objects.requireNonNull;

import dev.tenure.ArchiveMember;
import dev.tenure.ArgumentException;
import dev.tenure.DType;
import dev.tenure.FormatException;
import dev.tenure.Gguf;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.NativeResource;
import dev.tenure.Quantization;
import dev.tenure.QuantizedMatrix;
import dev.tenure.ResourceScope;
import dev.tenure.Shape;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * The tensors of a model's files. Each is checked and converted as it is taken, and none may be
 * left.
 */
final class Checkpoint {
  /** Gives a tensor by its name, in the current scope. */
  @FunctionalInterface
  private interface Tensors {
    NativeResource get(String name) throws IOException;
  }

  /** Llama 3's divisors of its rotary frequencies, in GGUF. */
  private static final String DIVISORS = "rope_freqs.weight";

  private final Path path;
  private final boolean isGguf;
  private final LoadOptions options;
  private final Tensors tensors;
  private final Set<String> left;

  private Checkpoint(
      Path path, boolean isGguf, LoadOptions options, Collection<String> names, Tensors tensors) {
    this.path = path;
    this.isGguf = isGguf;
    this.options = options;
    this.tensors = tensors;
    this.left = new TreeSet<>(names);
  }

  static Checkpoint ofGguf(Path file, LoadOptions options) throws IOException {
    Gguf gguf = options.maps ? Gguf.map(file) : Gguf.load(file);
    Map<String, NativeResource> all = new HashMap<>(gguf.arrays());
    all.putAll(gguf.matrices());
    return new Checkpoint(file, true, options, all.keySet(), name -> requireNonNull(all.get(name)));
  }

  /** Some folders also have the same weights under their makers' own names. */
  static Path fileIn(Path folder) {
    return Stream.of("model.safetensors", "model.safetensors.index.json")
        .map(folder::resolve)
        .filter(Files::exists)
        .findFirst()
        .orElse(folder);
  }

  /** Returns the bytes of the tensors in a safetensors file, or in its shards. */
  static long bytesIn(Path file) throws IOException {
    long bytes = 0;
    for (ArchiveMember member : ND.listMembers(file)) {
      Shape shape = member.shape();
      DType dtype = member.dtype();
      bytes += shape == null || dtype == null ? 0 : shape.size() * dtype.itemSize();
    }
    return bytes;
  }

  static Checkpoint ofSafetensors(Path file, LoadOptions options) throws IOException {
    if (options.quantization != null && !options.maps) {
      // One at a time, so that the floats are never all in memory.
      List<String> names = ND.listMembers(file).stream().map(ArchiveMember::name).toList();
      return new Checkpoint(
          file,
          false,
          options,
          names,
          name -> requireNonNull(ND.loadAll(file, List.of(name)).get(name)));
    }
    Map<String, NDArray> all = options.maps ? ND.mapAll(file) : ND.loadAll(file);
    return new Checkpoint(
        file, false, options, all.keySet(), name -> requireNonNull(all.get(name)));
  }

  boolean has(Part part) {
    return left.contains(part.name(0, isGguf) + ".weight");
  }

  /** Takes a linear layer. With -1 {@code outputs}, it may have any number. */
  Linear linear(Part part, int layer, long outputs, long inputs, Set<Part> biased)
      throws IOException {
    String name = part.name(layer, isGguf);
    NativeResource weight = take(name + ".weight");
    Shape shape = new Linear(weight, null).shape();
    checkShape(
        name + ".weight",
        shape,
        Shape.of(
            outputs < 0 && shape.rank() == 2 ? Math.max(shape.dim(0), 1) : Math.abs(outputs),
            inputs));
    // GGUF has no setting for a bias, and shows one only by having it.
    boolean hasBias =
        biased.contains(part)
            || (isGguf && part != Part.EMBEDDING && left.contains(name + ".bias"));
    NDArray bias = hasBias ? vector(name + ".bias", shape.dim(0)) : null;
    if (weight instanceof NDArray floats) {
      weight = narrowed(name, floats, part == Part.EMBEDDING || part == Part.OUTPUT);
    }
    return new Linear(kept(weight), bias);
  }

  NDArray norm(Part part, int layer, long length) throws IOException {
    return vector(part.name(layer, isGguf) + ".weight", length);
  }

  /** Returns the rotary frequencies, with any divisors that the file has. */
  NDArray frequencies(Rotation rotation) throws IOException {
    return ResourceScope.using(
        () -> {
          NDArray plain = ND.array(rotation.frequencies()).astype(DType.FLOAT32).to(options.device);
          return left.contains(DIVISORS) ? plain.div(vector(DIVISORS, plain.size())) : plain;
        });
  }

  /** A tensor that nothing took would have changed the model's answers. */
  void checkAllTaken() throws FormatException {
    left.removeIf(name -> name.endsWith("rotary_emb.inv_freq")); // It follows from the settings.
    if (!left.isEmpty()) {
      throw new FormatException(
          "%s: the model that its settings describe has no place for tensor '%s'%s"
              .formatted(
                  path,
                  left.iterator().next(),
                  left.size() > 1 ? ", or for " + (left.size() - 1) + " more" : ""));
    }
  }

  private NDArray vector(String name, long length) throws IOException {
    NativeResource tensor = take(name);
    NDArray vector =
        tensor instanceof QuantizedMatrix blocks ? blocks.dequantize().flatten() : (NDArray) tensor;
    checkShape(name, vector.shape(), Shape.of(length));
    try (tensor) {
      return (NDArray) kept(vector.astype(DType.FLOAT32));
    }
  }

  private NativeResource take(String name) throws IOException {
    if (!left.remove(name)) {
      throw new FormatException(path + ": tensor '" + name + "' is missing");
    }
    NativeResource tensor = tensors.get(name);
    if (tensor instanceof NDArray array && !array.dtype().isFloat()) {
      throw new FormatException(
          path + ": tensor '" + name + "' is " + array.dtype() + ", and must be floats");
    }
    return tensor;
  }

  private void checkShape(String name, Shape actual, Shape expected) throws FormatException {
    if (!actual.equals(expected)) {
      throw new FormatException(
          "%s: tensor '%s' has shape %s, and the settings call for %s"
              .formatted(path, name, actual, expected));
    }
  }

  /**
   * Replaces a matrix of floats by what is computed with. The vocabulary's keep 6 bits at least.
   */
  private NativeResource narrowed(String name, NDArray floats, boolean isVocabulary)
      throws FormatException {
    Quantization format = options.quantization;
    if (format != null && isVocabulary && format != Quantization.Q8_0) {
      format = Quantization.Q6_K;
    }
    if (format != null && floats.dim(1) % format.blockSize() != 0) {
      format =
          switch (format) {
            case Q4_K -> Quantization.Q5_0;
            case Q5_K -> Quantization.Q5_1;
            default -> Quantization.Q8_0;
          };
    }
    try (floats) {
      if (format == null || floats.dim(1) % format.blockSize() != 0) {
        return floats.astype(floats.dtype() == DType.FLOAT64 ? DType.FLOAT32 : floats.dtype());
      }
      return QuantizedMatrix.of(floats, format);
    } catch (ArgumentException spoiled) {
      throw new FormatException(path + ": tensor '" + name + ".weight': " + spoiled.getMessage());
    }
  }

  /** Moves a tensor to the model's device. */
  private NativeResource kept(NativeResource tensor) {
    try (tensor) {
      return tensor instanceof QuantizedMatrix blocks
          ? blocks.to(options.device)
          : ((NDArray) tensor).to(options.device);
    }
  }
}
