package dev.tenure.interop.arrow;

import dev.tenure.DType;
import dev.tenure.DTypeException;
import java.util.Map;
import org.apache.arrow.vector.types.Types.MinorType;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/** Dtypes against Arrow's types. */
final class ElementTypes {
  private static final Map<DType, MinorType> TYPES =
      Map.ofEntries(
          Map.entry(DType.BOOL, MinorType.BIT),
          Map.entry(DType.INT8, MinorType.TINYINT),
          Map.entry(DType.INT16, MinorType.SMALLINT),
          Map.entry(DType.INT32, MinorType.INT),
          Map.entry(DType.INT64, MinorType.BIGINT),
          Map.entry(DType.UINT8, MinorType.UINT1),
          Map.entry(DType.UINT16, MinorType.UINT2),
          Map.entry(DType.UINT32, MinorType.UINT4),
          Map.entry(DType.UINT64, MinorType.UINT8),
          Map.entry(DType.FLOAT16, MinorType.FLOAT2),
          Map.entry(DType.FLOAT32, MinorType.FLOAT4),
          Map.entry(DType.FLOAT64, MinorType.FLOAT8));

  private ElementTypes() {}

  static ArrowType of(DType dtype) {
    MinorType type = TYPES.get(dtype);
    if (type == null) {
      throw new DTypeException(
          "Arrow has no type for %s. Use %s first."
              .formatted(dtype, dtype.isComplex() ? "viewAsReal()" : "astype(FLOAT32)"));
    }
    return type.getType();
  }

  /** Returns the dtype of {@code elements}, which lie in the vector named {@code vector}. */
  static DType of(Field elements, String vector) {
    if (elements.getDictionary() != null) {
      throw new DTypeException(
          "vector '" + vector + "' holds indices into a dictionary. Decode it first.");
    }
    for (Map.Entry<DType, MinorType> entry : TYPES.entrySet()) {
      if (entry.getValue().getType().equals(elements.getType())) {
        return entry.getKey();
      }
    }
    throw new DTypeException(
        "vector '%s' holds %s. An array takes numbers, booleans, or fixed-size lists of them."
            .formatted(vector, elements.getType()));
  }
}
