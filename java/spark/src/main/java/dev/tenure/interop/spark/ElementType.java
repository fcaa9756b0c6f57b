package dev.tenure.interop.spark;

import dev.tenure.DType;
import dev.tenure.DTypeException;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.Shape;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

/** Spark's primitive types. Values pass to and from Tenure in a Java array of the same type. */
enum ElementType {
  BOOLEAN(1, Platform.BOOLEAN_ARRAY_OFFSET),
  BYTE(Byte.BYTES, Platform.BYTE_ARRAY_OFFSET),
  SHORT(Short.BYTES, Platform.SHORT_ARRAY_OFFSET),
  INT(Integer.BYTES, Platform.INT_ARRAY_OFFSET),
  LONG(Long.BYTES, Platform.LONG_ARRAY_OFFSET),
  FLOAT(Float.BYTES, Platform.FLOAT_ARRAY_OFFSET),
  DOUBLE(Double.BYTES, Platform.DOUBLE_ARRAY_OFFSET);

  final int bytes;

  /** Where the first element lies in a Java array. */
  final int firstOffset;

  ElementType(int bytes, int firstOffset) {
    this.bytes = bytes;
    this.firstOffset = firstOffset;
  }

  static @Nullable ElementType of(DataType type) {
    for (ElementType candidate : values()) {
      if (candidate.sparkType().equals(type)) {
        return candidate;
      }
    }
    return null;
  }

  /** Returns the narrowest type that holds every value of the output {@code name}. */
  static ElementType holding(DType dtype, String name) {
    if (dtype.isFloat()) {
      return dtype.itemSize() <= Float.BYTES ? FLOAT : DOUBLE;
    }
    if (dtype == DType.BOOL) {
      return BOOLEAN;
    }
    // Spark's integers are signed, so an unsigned one needs twice its bytes.
    return switch (dtype.isInteger() ? dtype.itemSize() * (dtype.isUnsigned() ? 2 : 1) : 0) {
      case Byte.BYTES -> BYTE;
      case Short.BYTES -> SHORT;
      case Integer.BYTES -> INT;
      case Long.BYTES -> LONG;
      default ->
          throw new DTypeException(
              "output '" + name + "' is " + dtype + ", which Spark lacks. Cast it with astype.");
    };
  }

  DataType sparkType() {
    return switch (this) {
      case BOOLEAN -> DataTypes.BooleanType;
      case BYTE -> DataTypes.ByteType;
      case SHORT -> DataTypes.ShortType;
      case INT -> DataTypes.IntegerType;
      case LONG -> DataTypes.LongType;
      case FLOAT -> DataTypes.FloatType;
      case DOUBLE -> DataTypes.DoubleType;
    };
  }

  Object newValues(int length) {
    return switch (this) {
      case BOOLEAN -> new boolean[length];
      case BYTE -> new byte[length];
      case SHORT -> new short[length];
      case INT -> new int[length];
      case LONG -> new long[length];
      case FLOAT -> new float[length];
      case DOUBLE -> new double[length];
    };
  }

  Object valuesOf(ArrayData cell) {
    return switch (this) {
      case BOOLEAN -> cell.toBooleanArray();
      case BYTE -> cell.toByteArray();
      case SHORT -> cell.toShortArray();
      case INT -> cell.toIntArray();
      case LONG -> cell.toLongArray();
      case FLOAT -> cell.toFloatArray();
      case DOUBLE -> cell.toDoubleArray();
    };
  }

  NDArray toArray(Object values, Shape shape) {
    return switch (this) {
      case BOOLEAN -> ND.array((boolean[]) values, shape);
      case BYTE -> ND.array((byte[]) values, shape);
      case SHORT -> ND.array((short[]) values, shape);
      case INT -> ND.array((int[]) values, shape);
      case LONG -> ND.array((long[]) values, shape);
      case FLOAT -> ND.array((float[]) values, shape);
      case DOUBLE -> ND.array((double[]) values, shape);
    };
  }

  void copy(NDArray array, Object values) {
    switch (this) {
      case BOOLEAN -> array.copyTo((boolean[]) values);
      case BYTE -> array.copyTo((byte[]) values);
      case SHORT -> array.copyTo((short[]) values);
      case INT -> array.copyTo((int[]) values);
      case LONG -> array.copyTo((long[]) values);
      case FLOAT -> array.copyTo((float[]) values);
      case DOUBLE -> array.copyTo((double[]) values);
    }
  }
}
