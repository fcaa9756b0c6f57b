package dev.tenure;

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
}
