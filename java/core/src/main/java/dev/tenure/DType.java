package dev.tenure;

import dev.tenure.internal.bridge.Native;
import java.math.BigInteger;

/** The type of an array's elements. Types mix as in NumPy 2. */
public enum DType {
  /** True or false, in one byte. */
  BOOL(1),
  /** An 8-bit signed integer. */
  INT8(1),
  /** A 16-bit signed integer. */
  INT16(2),
  /** A 32-bit signed integer. */
  INT32(4),
  /** A 64-bit signed integer. */
  INT64(8),
  /** An 8-bit unsigned integer. */
  UINT8(1),
  /** A 16-bit unsigned integer. */
  UINT16(2),
  /** A 32-bit unsigned integer. */
  UINT32(4),
  /** A 64-bit unsigned integer. */
  UINT64(8),
  /** An IEEE 754 half-precision float. */
  FLOAT16(2),
  /** A 16-bit float with the range of {@link #FLOAT32} and 8 bits of precision. */
  BFLOAT16(2),
  /** An IEEE 754 single-precision float. */
  FLOAT32(4),
  /** An IEEE 754 double-precision float. */
  FLOAT64(8);

  private final int itemSize;

  DType(int itemSize) {
    this.itemSize = itemSize;
  }

  /** Returns the bytes that one element takes. */
  public int itemSize() {
    return itemSize;
  }

  /** Returns whether it is one of the four floating-point types. */
  public boolean isFloat() {
    return compareTo(FLOAT16) >= 0;
  }

  /** Returns whether it is a signed or unsigned integer type. {@link #BOOL} is not. */
  public boolean isInteger() {
    return this != BOOL && !isFloat();
  }

  /** Returns whether it is an unsigned integer type. */
  public boolean isUnsigned() {
    return isInteger() && compareTo(UINT8) >= 0;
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
    if (isFloat()) {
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
    if (isFloat()) {
      return (2 - epsilon()) * (2 / smallestNormal());
    }
    int bits = this == BOOL ? 1 : 8 * itemSize - (isUnsigned() ? 0 : 1);
    return BigInteger.ONE.shiftLeft(bits).subtract(BigInteger.ONE);
  }

  /** Returns the distance from 1 to the next value of a floating-point type. */
  public double epsilon() {
    return byFloat(0x1p-10, 0x1p-7, 0x1p-23, 0x1p-52);
  }

  /** Returns the least positive value of a floating-point type that has its full precision. */
  public double smallestNormal() {
    return byFloat(0x1p-14, Float.MIN_NORMAL, Float.MIN_NORMAL, Double.MIN_NORMAL);
  }

  private double byFloat(double float16, double bfloat16, double float32, double float64) {
    return switch (this) {
      case FLOAT16 -> float16;
      case BFLOAT16 -> bfloat16;
      case FLOAT32 -> float32;
      case FLOAT64 -> float64;
      default -> throw new DTypeException(this + " is not a floating-point type");
    };
  }
}
