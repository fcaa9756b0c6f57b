package dev.tenure;

import dev.tenure.internal.bridge.Native;
import dev.tenure.internal.collector.Collector;
import dev.tenure.internal.recording.Recording;
import dev.tenure.internal.scope.Handle;
import dev.tenure.internal.scope.Scope;
import java.lang.ref.Reference;

/**
 * A native {@code long}, {@code double} or {@code boolean} that can be changed.
 *
 * <p>It is a weakly typed operand wherever a plain number is. Its kind never changes, and a
 * conversion that would lose more than a {@code double}'s rounding throws {@link
 * ArgumentException}. As numbers, {@code false} and {@code true} are 0 and 1.
 */
public final class Scalar extends Resource implements NativeResource {
  private final DType dtype;

  private Scalar(long id, DType dtype) {
    super(Handle.Kind.SCALAR, id);
    this.dtype = dtype;
  }

  /** Makes a floating-point scalar, which joins the current scope. */
  public static Scalar of(double value) {
    return create(DType.FLOAT64, Double.doubleToRawLongBits(value));
  }

  /** Makes an integer scalar, which joins the current scope. */
  public static Scalar of(long value) {
    return create(DType.INT64, value);
  }

  /** Makes a boolean scalar, which joins the current scope. */
  public static Scalar of(boolean value) {
    return create(DType.BOOL, value ? 1 : 0);
  }

  private static Scalar create(DType dtype, long bits) {
    long id = Collector.retrying(() -> Native.newScalar(Native.code(dtype), bits));
    return Handle.adopt(
        id, made -> new Scalar(made, dtype), scalar -> scalar.handle, Scope.current());
  }

  /** Returns its kind: {@code FLOAT64}, {@code INT64} or {@code BOOL}. */
  public DType dtype() {
    handle.checkOpen();
    return dtype;
  }

  /** Changes the value, converted to this scalar's kind, and returns this scalar. */
  public Scalar set(double value) {
    return store(DType.FLOAT64, Double.doubleToRawLongBits(value));
  }

  /** Changes the value, converted to this scalar's kind, and returns this scalar. */
  public Scalar set(long value) {
    return store(DType.INT64, value);
  }

  /** Changes the value, converted to this scalar's kind, and returns this scalar. */
  public Scalar set(boolean value) {
    return store(DType.BOOL, value ? 1 : 0);
  }

  private Scalar store(DType from, long bits) {
    Recording.refuseInTrace("set", "Set the scalar before the call, or assign to an array.");
    try {
      Native.setScalar(handle.id(), Native.code(from), bits);
    } finally {
      Reference.reachabilityFence(this);
    }
    return this;
  }

  /** Returns the nearest {@code double}. */
  public double toDouble() {
    return Double.longBitsToDouble(item(DType.FLOAT64));
  }

  /** Returns the value, which must be a whole number in the range of a {@code long}. */
  public long toLong() {
    return item(DType.INT64);
  }

  /** Returns the value, which must be a boolean, 0 or 1. */
  public boolean toBoolean() {
    return item(DType.BOOL) != 0;
  }

  /** Takes this scalar out of its scope, and returns it. */
  public Scalar detach() {
    leaveScope();
    return this;
  }

  /** Gives this scalar a name for error messages and memory reports, and returns it. */
  public Scalar named(String name) {
    rename(name);
    return this;
  }

  @Override
  public void close() {
    handle.close();
  }

  @Override
  public boolean isClosed() {
    return handle.isClosed();
  }

  /** Returns the value as Java prints it. It never throws. */
  @Override
  public String toString() {
    try {
      return switch (dtype) {
        case BOOL -> Boolean.toString(toBoolean());
        case INT64 -> Long.toString(toLong());
        default -> Double.toString(toDouble());
      };
    } catch (ClosedResourceException closed) {
      return handle + " <closed>";
    }
  }
}
