package dev.tenure.graph;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tenure.ArgumentException;
import dev.tenure.ClosedResourceException;
import dev.tenure.DType;
import dev.tenure.DTypeException;
import dev.tenure.Device;
import dev.tenure.FormatException;
import dev.tenure.Generator;
import dev.tenure.NDArray;
import dev.tenure.NativeResource;
import dev.tenure.Shape;
import dev.tenure.ShapeException;
import dev.tenure.internal.FieldCopies;
import dev.tenure.internal.Owned;
import dev.tenure.internal.SymbolAccess;
import dev.tenure.internal.bridge.Batch;
import dev.tenure.internal.bridge.Native;
import dev.tenure.internal.io.PathAccess;
import dev.tenure.internal.io.Pipe;
import dev.tenure.internal.lang.SymbolView;
import dev.tenure.internal.recording.Recording;
import dev.tenure.internal.scope.Handle;
import dev.tenure.internal.scope.Scope;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serial;
import java.io.Serializable;
import java.lang.ref.Reference;
import java.nio.LongBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A recorded computation, with named inputs and outputs, that can run on other arrays and be saved.
 * {@link Deferred#symbol} makes one, and {@link dev.tenure.onnx.Onnx#load} imports one.
 *
 * <p>It owns its constants, and never changes. A random operation that was recorded gives the
 * numbers that it gave then. Those of an imported model draw from a generator at each run. Any
 * number of threads may run it at once.
 *
 * <p>It is serialised by value. One that is deserialised has been checked as a file is, and joins
 * no scope.
 */
@SuppressWarnings("serial") // It is written as a SerialSymbol, and cannot be read as itself.
public sealed class Symbol extends Owned implements NativeResource, Serializable
    permits SymbolView {
  static {
    SymbolAccess.grant(Symbol::adopt);
  }

  private final List<String> inputNames;
  private final List<String> outputNames;
  private final List<Input> inputs;
  private final boolean isRandom;

  /** Those that it calls, to which native code refers weakly. */
  private final List<Operator> operators;

  /**
   * What an input must be.
   *
   * @param sizes the size of each axis, or -1 where that is free. It is null if the input may have
   *     any rank, which only an imported model can allow.
   */
  public record Input(String name, DType dtype, @Nullable List<Long> sizes) {
    /** Returns it as in {@code tokens: int64 (?, 128)}. */
    @Override
    public String toString() {
      String start = name + ": " + dtype.name().toLowerCase(Locale.ROOT);
      if (sizes == null) {
        return start;
      }
      return sizes.stream()
          .map(size -> size < 0 ? "?" : size.toString())
          .collect(joining(", ", start + " (", ")"));
    }
  }

  private Symbol(long id, List<Operator> operators) {
    super(Handle.Kind.SYMBOL, id);
    this.operators = operators;
    this.inputNames = names(id, false);
    this.outputNames = names(id, true);
    LongBuffer numbers = LongBuffer.wrap(Native.symbolInputs(id));
    this.isRandom = numbers.get() != 0;
    this.inputs = inputNames.stream().map(name -> nextInput(name, numbers)).toList();
  }

  /** For the Clojure layer alone, whose symbols are also functions. */
  protected Symbol(Symbol original) {
    super(original);
    this.operators = original.operators;
    this.inputNames = original.inputNames;
    this.outputNames = original.outputNames;
    this.inputs = original.inputs;
    this.isRandom = original.isRandom;
  }

  @SuppressWarnings("EnumOrdinal") // The enum is generated from the native list, in its order.
  private static Input nextInput(String name, LongBuffer numbers) {
    DType dtype = DType.values()[(int) numbers.get()];
    long rank = numbers.get();
    return new Input(
        name, dtype, rank < 0 ? null : Stream.generate(numbers::get).limit(rank).toList());
  }

  private static List<String> names(long id, boolean outputs) {
    return Arrays.stream(Native.symbolNames(id, outputs)).map(String.class::cast).toList();
  }

  static Symbol adopt(long id, List<Operator> operators) {
    return Handle.adopt(
        id, made -> new Symbol(made, operators), symbol -> symbol.handle, Scope.current());
  }

  /** Returns the names of its inputs. */
  public List<String> inputNames() {
    handle().checkOpen();
    return inputNames;
  }

  /** Returns what each input must be. */
  public List<Input> inputs() {
    handle().checkOpen();
    return inputs;
  }

  /** Returns the names of its outputs. */
  public List<String> outputNames() {
    handle().checkOpen();
    return outputNames;
  }

  /**
   * Returns its outputs, which join the current scope. Inputs may have other sizes than when it was
   * recorded, and it keeps a plan for each of the last 32 sets of sizes. Inside a recording, its
   * operations are recorded, so it can be compiled and differentiated.
   *
   * @throws ArgumentException if the names are not those of its inputs
   * @throws DTypeException if an input has another dtype
   * @throws ShapeException if an input has another rank, an operation cannot take the new sizes, or
   *     a size that was read during the recording has changed
   */
  public Map<String, NDArray> run(Map<String, NDArray> inputs) {
    return run(inputs, Generator.getDefault());
  }

  /**
   * As {@link #run(Map)}, where the random operators of an imported model draw from {@code
   * generator} in place of the default one. A run counts as one draw, or as none if there are no
   * such operators.
   */
  public Map<String, NDArray> run(Map<String, NDArray> inputs, Generator generator) {
    List<NDArray> given = inOrder(inputs);
    requireNonNull(generator, "the generator is null");
    if (!isRandom) {
      return runOn(given);
    }
    Device device = given.isEmpty() ? Device.cpu() : given.get(0).device();
    try (NDArray key = generator.integers(device, DType.INT64, Shape.of(), 0, Long.MAX_VALUE)) {
      given.add(key);
      return runOn(given);
    }
  }

  private Map<String, NDArray> runOn(List<NDArray> given) {
    Recording recording = Recording.current();
    if (recording != null) {
      recording.hold(operators);
    }
    long arena = Scope.arenaOf(Scope.current());
    List<NDArray> results =
        Batch.from(
            () ->
                recording == null
                    ? Native.runSymbol(handle().id(), arena, Batch.ids(given))
                    : Native.replaySymbol(handle().id(), recording.id(), Batch.ids(given)));
    Map<String, NDArray> outputs = new LinkedHashMap<>();
    outputNames.forEach(name -> outputs.put(name, results.get(outputs.size())));
    return outputs;
  }

  /**
   * Returns its constants, as arrays in the current scope. Nothing is copied, and writing to one
   * does not change the symbol. An imported model's weights have the names that its file gives
   * them.
   */
  public Map<String, NDArray> constants() {
    Object[] found = Batch.fenced(() -> Native.symbolConstants(handle().id()));
    Map<String, NDArray> constants = new LinkedHashMap<>();
    Batch.adopt((long[]) found[0])
        .forEach(array -> constants.put((String) found[1 + constants.size()], array));
    return constants;
  }

  /**
   * Returns a symbol in the current scope that takes these constants as further inputs, so that
   * they can be trained. The two symbols share the other constants.
   *
   * @throws ArgumentException if a name is not that of a constant
   */
  public Symbol withInputs(Collection<String> constantNames) {
    String[] names = List.copyOf(constantNames).toArray(String[]::new);
    return adopt(Batch.fenced(() -> Native.symbolWithInputs(handle().id(), names)), operators);
  }

  /**
   * Returns a symbol in the current scope in which these inputs or constants are constants with
   * these values. So it undoes {@link #withInputs} after training.
   *
   * @throws ArgumentException if a name is neither that of an input nor that of a constant
   * @throws DTypeException if a value has another dtype than what it replaces
   * @throws ShapeException if a value does not have a shape that fits
   */
  public Symbol withConstants(Map<String, NDArray> values) {
    Map<String, NDArray> given = new LinkedHashMap<>(values);
    String[] names = List.copyOf(given.keySet()).toArray(String[]::new);
    List<NDArray> arrays = Batch.snapshot(new ArrayList<>(given.values()), "values");
    return adopt(
        Batch.fenced(() -> Native.symbolWithConstants(handle().id(), names, Batch.ids(arrays))),
        operators);
  }

  /**
   * Returns a symbol in the current scope whose constants are on {@code device}. It moves its
   * inputs there, and leaves its outputs there.
   */
  public Symbol to(Device device) {
    int index = device.index();
    return adopt(Batch.fenced(() -> Native.symbolTo(handle().id(), index)), operators);
  }

  private List<NDArray> inOrder(Map<String, NDArray> inputs) {
    handle().checkOpen();
    requireNonNull(inputs, "the map of inputs is null");
    if (inputs.size() != inputNames.size() || !inputs.keySet().containsAll(inputNames)) {
      throw new ArgumentException(
          "run: the symbol takes inputs " + inputNames + ", not " + inputs.keySet());
    }
    List<NDArray> arrays = new ArrayList<>();
    inputNames.forEach(
        name -> arrays.add(requireNonNull(inputs.get(name), () -> "input '" + name + "' is null")));
    return arrays;
  }

  /** Writes it to one safetensors file. If that fails, whatever was there is still whole. */
  public void save(Path file) throws IOException {
    PathAccess.write(file, this, path -> Native.saveSymbol(handle().id(), path), this::save);
  }

  /** As {@link #save(Path)}, to a stream, which is flushed and left open. */
  public void save(OutputStream out) throws IOException {
    Pipe target = Pipe.to(out);
    try {
      Pipe.once(
          () -> {
            Native.writeSymbol(handle().id(), target);
            return out;
          });
    } finally {
      Reference.reachabilityFence(this);
    }
    out.flush();
  }

  /**
   * Reads a symbol, which joins the current scope.
   *
   * @throws FormatException if the file is damaged, is no symbol, or is of a newer format
   */
  public static Symbol load(Path file) throws IOException {
    return load(file, List.of());
  }

  /**
   * As {@link #load(Path)}, for a symbol that calls operators. The file has their names alone, and
   * each is bound to the one of {@code operators} that has its name.
   *
   * @throws FormatException if one is missing
   */
  public static Symbol load(Path file, Collection<Operator> operators) throws IOException {
    Operator[] bound = SymbolAccess.checked(operators);
    return PathAccess.read(
        file,
        path -> adopt(Batch.fenced(() -> Native.loadSymbol(path, bound)), List.of(bound)),
        (name, in) -> read(name, in, bound));
  }

  /** As {@link #load(Path)}, from a stream, which is read to its end and left open. */
  public static Symbol load(InputStream in) throws IOException {
    return load(in, List.of());
  }

  /** As {@link #load(Path, Collection)}, from a stream. */
  public static Symbol load(InputStream in, Collection<Operator> operators) throws IOException {
    return read("stream", in, SymbolAccess.checked(operators));
  }

  private static Symbol read(String name, InputStream in, Operator[] bound) throws IOException {
    return adopt(Pipe.once(() -> Native.readSymbol(name, Pipe.from(in), bound)), List.of(bound));
  }

  @Serial
  private Object writeReplace() {
    handle().checkOpen();
    return new SerialSymbol(this);
  }

  /** Returns it as a diagram in Graphviz's language. */
  public String toDot() {
    return Batch.fenced(() -> Native.symbolText(handle().id(), true));
  }

  /** Takes this symbol out of its scope, and returns it. */
  public Symbol detach() {
    leaveScope();
    return this;
  }

  @Override
  public void close() {
    if (handle != null) {
      handle.close();
    }
  }

  @Override
  public boolean isClosed() {
    return handle == null || handle.isClosed();
  }

  /**
   * Returns a listing of its inputs, constants, operations, guards and outputs. It never throws.
   */
  @Override
  public String toString() {
    try {
      return Batch.fenced(() -> Native.symbolText(handle().id(), false));
    } catch (ClosedResourceException closed) {
      return FieldCopies.describeClosed(handle, this);
    }
  }
}
