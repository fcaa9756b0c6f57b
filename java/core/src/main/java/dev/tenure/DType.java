package dev.tenure;

import dev.tenure.internal.bridge.Native;
import java.math.BigInteger;

/**
 * The type of an array's elements. Types mix as in NumPy 2. The limits of a complex type are those
 * of each of its parts.
 */
public enum DType {
  // These are generated from the table in rust/ir/src/dtype.rs by ./dev codegen.

  /** True or false, in one byte. */
  BOOL('b', 1, 0),
  /** An 8-bit signed integer. */
  INT8('i', 1, 0),
  /** A 16-bit signed integer. */
  INT16('i', 2, 0),
  /** A 32-bit signed integer. */
  INT32('i', 4, 0),
  /** A 64-bit signed integer. */
  INT64('i', 8, 0),
  /** An 8-bit unsigned integer. */
  UINT8('u', 1, 0),
  /** A 16-bit unsigned integer. */
  UINT16('u', 2, 0),
  /** A 32-bit unsigned integer. */
  UINT32('u', 4, 0),
  /** A 64-bit unsigned integer. */
  UINT64('u', 8, 0),
  /** An IEEE 754 half-precision float. */
  FLOAT16('f', 2, 11),
  /** A 16-bit float with the range of {@link #FLOAT32} and 8 bits of precision. */
  BFLOAT16('f', 2, 8),
  /** An IEEE 754 single-precision float. */
  FLOAT32('f', 4, 24),
  /** An IEEE 754 double-precision float. */
  FLOAT64('f', 8, 53),
  /** A complex number whose two parts are {@link #FLOAT32}. */
  COMPLEX64('c', 8, 24),
  /** A complex number whose two parts are {@link #FLOAT64}. */
  COMPLEX128('c', 16, 53);

  /** NumPy's letter for its family. */
  private final char kind;

  private final int itemSize;

  /** The bits of a float's significand, with the leading one that is not stored. */
  private final int precision;

  DType(char kind, int itemSize, int precision) {
    this.kind = kind;
    this.itemSize = itemSize;
    this.precision = precision;
  }

  /** Returns the bytes that one element takes. */
  public int itemSize() {
    return itemSize;
  }

  /** Returns whether it is a real floating-point type. */
  public boolean isFloat() {
    return kind == 'f';
  }

  /** Returns whether each element is a pair of floats: a real part, and an imaginary one. */
  public boolean isComplex() {
    return kind == 'c';
  }

  /** Returns how many real numbers one element holds. */
  int parts() {
    return isComplex() ? 2 : 1;
  }

  /** Returns whether it is a signed or unsigned integer type. {@link #BOOL} is not. */
  public boolean isInteger() {
    return kind == 'i' || kind == 'u';
  }

  /** Returns whether it is an unsigned integer type. */
  public boolean isUnsigned() {
    return kind == 'u';
  }

  /** Returns the type of a result that mixes arrays of this type and {@code other}. */
  public DType promote(DType other) {
    return Native.dtype(Native.promote(Native.code(this), Native.code(other)));
  }

  /** Returns whether promotion can turn this type into {@code target}, as NumPy's safe casts do. */
  public boolean canCast(DType target) {
    return promote(target) == target;
  }

  /**
   * Returns the least finite value: a {@code Double} for a float, and otherwise a {@code
   * BigInteger}.
   */
  public Number min() {
    if (precision > 0) {
      return -max().doubleValue();
    }
    return this == BOOL || isUnsigned()
        ? BigInteger.ZERO
        : BigInteger.ONE.shiftLeft(8 * itemSize - 1).negate();
  }

  /**
   * Returns the greatest finite value: a {@code Double} for a float, and otherwise a {@code
   * BigInteger}.
   */
  public Number max() {
    if (precision > 0) {
      return (2 - epsilon()) * (2 / smallestNormal());
    }
    int bits = this == BOOL ? 1 : 8 * itemSize - (isUnsigned() ? 0 : 1);
    return BigInteger.ONE.shiftLeft(bits).subtract(BigInteger.ONE);
  }

  /** Returns the distance from 1 to the next value of a floating-point type. */
  public double epsilon() {
    checkFloat();
    return Math.scalb(1.0, 1 - precision);
  }

  /** Returns the least positive value of a floating-point type that has its full precision. */
  public double smallestNormal() {
    checkFloat();
    int exponentBits = 8 * itemSize / parts() - precision;
    return Math.scalb(1.0, 2 - (1 << (exponentBits - 1)));
  }

  private void checkFloat() {
    if (precision == 0) {
      throw new DTypeException(this + " is not a floating-point type");
    }
  }
}
