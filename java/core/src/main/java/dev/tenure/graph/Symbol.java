package dev.tenure.graph;

import static java.util.Objects.requireNonNull;

import dev.tenure.ArgumentException;
import dev.tenure.ClosedResourceException;
import dev.tenure.DTypeException;
import dev.tenure.FormatException;
import dev.tenure.NDArray;
import dev.tenure.NativeResource;
import dev.tenure.ShapeException;
import dev.tenure.internal.FieldCopies;
import dev.tenure.internal.Owned;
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
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A recorded computation, with named inputs and outputs, that can run on other arrays and be saved.
 * {@link Deferred#symbol} makes one.
 *
 * <p>It is a pure function: it owns its constants, and a random operation in it gives the numbers
 * that it gave when recorded. Any number of threads may run it at once.
 *
 * <p>It is serialised by value. One that is deserialised has been checked as a file is, and joins
 * no scope.
 */
@SuppressWarnings("serial") // It is written as a SerialSymbol, and cannot be read as itself.
public sealed class Symbol extends Owned implements NativeResource, Serializable
    permits SymbolView {
  private final List<String> inputNames;
  private final List<String> outputNames;

  private Symbol(long id) {
    super(Handle.Kind.SYMBOL, id);
    this.inputNames = names(id, false);
    this.outputNames = names(id, true);
  }

  /** For the Clojure layer alone, whose symbols are also functions. */
  protected Symbol(Symbol original) {
    super(original);
    this.inputNames = original.inputNames;
    this.outputNames = original.outputNames;
  }

  private static List<String> names(long id, boolean outputs) {
    return Arrays.stream(Native.symbolNames(id, outputs)).map(String.class::cast).toList();
  }

  static Symbol adopt(long id) {
    return Handle.adopt(id, Symbol::new, symbol -> symbol.handle, Scope.current());
  }

  /** Returns the names of its inputs. */
  public List<String> inputNames() {
    handle().checkOpen();
    return inputNames;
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
    List<NDArray> given = inOrder(inputs);
    Recording recording = Recording.current();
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
    return PathAccess.read(
        file, path -> adopt(Batch.fenced(() -> Native.loadSymbol(path))), Symbol::read);
  }

  /** As {@link #load(Path)}, from a stream, which is read to its end and left open. */
  public static Symbol load(InputStream in) throws IOException {
    return read("stream", in);
  }

  private static Symbol read(String name, InputStream in) throws IOException {
    return adopt(Pipe.once(() -> Native.readSymbol(name, Pipe.from(in))));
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
