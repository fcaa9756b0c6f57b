package dev.tenure.interop.arrow;

import static dev.tenure.Checks.assertArray;
import static dev.tenure.Checks.assertFails;
import static dev.tenure.Checks.assertValues;
import static dev.tenure.DType.FLOAT32;
import static dev.tenure.DType.INT32;
import static dev.tenure.interop.arrow.ArrowVectors.Option.SHARE;
import static dev.tenure.interop.arrow.ArrowVectors.Option.TENSOR;
import static dev.tenure.interop.arrow.ArrowVectors.moveToArray;
import static dev.tenure.interop.arrow.ArrowVectors.toArray;
import static dev.tenure.interop.arrow.ArrowVectors.toVector;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.tenure.ArgumentException;
import dev.tenure.DType;
import dev.tenure.DTypeException;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.Shape;
import dev.tenure.ShapeException;
import dev.tenure.Snippets;
import dev.tenure.TenureException;
import dev.tenure.TraceException;
import dev.tenure.graph.ArrayFunction;
import dev.tenure.graph.Deferred;
import dev.tenure.graph.Transforms;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.util.TransferPair;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the values, shapes and types become. */
class ConversionTest extends ArrowTest {
  private static final ArrowType INT = new ArrowType.Int(32, true);

  @Test
  void everyDtypeHasItsArrowTypeAndComesBack() {
    for (DType dtype : DType.values()) {
      if (dtype == DType.BFLOAT16 || dtype.isComplex()) {
        assertFails(
            DTypeException.class,
            () -> toVector(ND.zeros(dtype, 1), "x", allocator),
            "Arrow has no type");
        continue;
      }
      int bits = 8 * dtype.itemSize();
      String expected =
          dtype.isInteger()
              ? "Int(" + bits + ", " + !dtype.isUnsigned() + ")"
              : Map.of(
                      8, "Bool",
                      16, "FloatingPoint(HALF)",
                      32, "FloatingPoint(SINGLE)",
                      64, "FloatingPoint(DOUBLE)")
                  .get(bits);
      try (FieldVector vector =
          toVector(ND.array(new int[] {1, 0, 1}).astype(dtype), "x", allocator)) {
        assertEquals(expected, vector.getField().getType().toString());
        assertArray(toArray(vector), dtype, Shape.of(3), 1, 0, 1);
        assertArray(moveToArray(vector), dtype, Shape.of(3), 1, 0, 1);
      }
    }
  }

  @Test
  void laterAxesAreNestedListsInRowMajorOrderWhateverTheLayout() {
    NDArray view = ND.arange(8).reshape(2, 2, 2).transpose();
    try (FieldVector vector = toVector(view, "x", allocator, SHARE)) {
      assertEquals("[[[0,4],[2,6]], [[1,5],[3,7]]]", vector.toString());
      assertEquals(0, vector.getNullCount());
      assertArray(toArray(vector), DType.INT64, Shape.of(2, 2, 2), 0, 4, 2, 6, 1, 5, 3, 7);
    }
    try (FieldVector vector = toVector(ND.arange(6).get("4:"), "x", allocator, SHARE)) {
      assertEquals("[4, 5]", vector.toString());
    }
  }

  @Test
  void emptyShapesKeepTheirAxes() {
    for (Shape shape : List.of(Shape.of(0), Shape.of(0, 3), Shape.of(3, 0), Shape.of(2, 0, 4))) {
      try (FieldVector lists = toVector(ND.zeros(shape.toArray()), "x", allocator);
          FieldVector tensors = toVector(ND.zeros(shape.toArray()), "x", allocator, TENSOR)) {
        assertArray(moveToArray(lists), FLOAT32, shape);
        assertArray(toArray(tensors), FLOAT32, shape);
      }
    }
  }

  @Test
  void aTensorSurvivesArrowsOwnStreamFormat() throws Exception {
    NDArray images = ND.arange(12.0).reshape(2, 2, 3);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (VectorSchemaRoot batch = VectorSchemaRoot.of(toVector(images, "x", allocator, TENSOR));
        ArrowStreamWriter writer = new ArrowStreamWriter(batch, null, bytes)) {
      writer.writeBatch();
    }
    try (ArrowStreamReader reader =
        new ArrowStreamReader(new ByteArrayInputStream(bytes.toByteArray()), allocator)) {
      reader.loadNextBatch();
      FieldVector vector = reader.getVectorSchemaRoot().getVector("x");
      assertEquals(new ArrowType.FixedSizeList(6), vector.getField().getType());
      assertEquals(tensorMetadata("{\"shape\":[2,3]}"), vector.getField().getMetadata());
      assertArray(moveToArray(vector), FLOAT32, images.shape(), images.toDoubleArray());
    }
  }

  @Test
  void aTensorsPermutationGivesItsLogicalShape() {
    String json =
        "{\"shape\": [1,2,3], \"permutation\": [2,0,1], \"dim_names\": [\"a\",\"b\",\"c\"]}";
    try (FieldVector vector = lists(6, tensorMetadata(json), 1)) {
      assertArray(toArray(vector), INT32, Shape.of(1, 3, 1, 2), 0, 3, 1, 4, 2, 5);
    }
  }

  @Test
  void tensorsAreReadAndWrittenAsArrowRsHasThem() {
    String json = "{\"shape\":[2,3],\"dim_names\":null,\"permutations\":[1,0]}";
    try (FieldVector theirs = lists(6, tensorMetadata(json), 1);
        FieldVector ours = toVector(ND.ones(1, 2, 3), "x", allocator, TENSOR)) {
      assertArray(toArray(theirs), INT32, Shape.of(1, 3, 2), 0, 3, 1, 4, 2, 5);
      assertEquals(
          List.of(false), ours.getField().getChildren().stream().map(Field::isNullable).toList());
    }
  }

  @Test
  void invalidTensorMetadataIsRefused() {
    for (String json :
        List.of(
            "",
            "{",
            "{\"shape\": 6}",
            "{\"shape\": [4,2]}",
            "{\"shape\": [-2,-3]}",
            "{\"shape\": [2,3.5]}",
            "{\"shape\": [2,3], \"permutation\": [0,1], \"permutations\": [1,0]}",
            "{\"shape\": [2,3], \"permutation\": [1,1]}")) {
      try (FieldVector vector = lists(6, tensorMetadata(json), 1)) {
        assertFails(ArgumentException.class, () -> moveToArray(vector), "tensor metadata", json);
        assertEquals(1, vector.getValueCount());
      }
    }
  }

  @Test
  void slicesGiveTheirOwnRowsAndNulls() {
    try (FieldVector whole = floats(0f, 1f, 2f, null, 4f, 5f);
        FieldVector rows = lists(2, Map.of(), 4);
        FieldVector withNull = slice(whole, 2, 3);
        FieldVector without = slice(whole, 4, 2);
        FieldVector someRows = slice(rows, 1, 2)) {
      assertValues(toArray(withNull, -1), 2, -1, 4);
      assertValues(moveToArray(without), 4, 5);
      assertArray(toArray(someRows), INT32, Shape.of(2, 2), 2, 3, 4, 5);
    }
  }

  @Test
  void nullsNeedAFillValue() {
    try (FieldVector vector = floats(1f, null, 3f)) {
      assertFails(ArgumentException.class, () -> moveToArray(vector), "'x'", "row 1", "fill");
      assertValues(moveToArray(vector, Double.NaN), 1, Double.NaN, 3);
    }
    try (FixedSizeListVector vector = lists(2, Map.of(), 3)) {
      vector.getDataVector().setNull(5);
      assertFails(ArgumentException.class, () -> toArray(vector), "row 2");
      vector.setNull(0);
      assertFails(ArgumentException.class, () -> toArray(vector), "row 0");
      assertArray(toArray(vector, -1), INT32, Shape.of(3, 2), -1, -1, 2, 3, 4, -1);
      assertFails(DTypeException.class, () -> toArray(vector, 0.5), "fill value", "0.5");
      assertFails(DTypeException.class, () -> toArray(vector, Double.NaN), "fill value");
      assertFails(TenureException.class, () -> toArray(vector, 1L << 40), "int32");
    }
  }

  @Test
  void whatTheOtherSideCannotHoldIsRefused() {
    FieldType encoded = new FieldType(true, INT, new DictionaryEncoding(1, false, null));
    try (FieldVector text = new VarCharVector("words", allocator);
        FieldVector ragged = ListVector.empty("ragged", allocator);
        FieldVector indices = new IntVector("codes", encoded, allocator)) {
      assertFails(DTypeException.class, () -> toArray(text), "'words'", "Utf8");
      assertFails(DTypeException.class, () -> toArray(ragged), "'ragged'", "fixed-size lists");
      assertFails(DTypeException.class, () -> toArray(indices), "'codes'", "dictionary");
    }
    NDArray huge = ND.zeros(1).broadcastTo(1 << 16, 1 << 16);
    assertFails(ShapeException.class, () -> toVector(huge, "x", allocator), "too large");
    assertFails(ShapeException.class, () -> toVector(ND.scalar(1), "x", allocator), "no rows");
    assertFails(
        DTypeException.class,
        () -> toVector(ND.zeros(DType.BFLOAT16, 2), "x", allocator),
        "astype");
  }

  @Test
  void aVectorThatCountsMoreThanItHoldsIsNeverRead() {
    try (Float4Vector small = floats(1f, 2f);
        Float4Vector liar = new Float4Vector("liar", allocator);
        FixedSizeListVector rows = lists(2, Map.of(), 3)) {
      liar.loadFieldBuffers(
          new ArrowFieldNode(1 << 24, 0), List.of(allocator.getEmpty(), small.getDataBuffer()));
      assertFails(ArgumentException.class, () -> toArray(liar), "inconsistent");
      rows.getDataVector().clear();
      assertFails(ArgumentException.class, () -> moveToArray(rows), "inconsistent");
    }
  }

  @Test
  void aPendingArrayIsComputedButATracedOneHasNoValueToExport() {
    try (Deferred deferred = Deferred.open();
        FieldVector vector = toVector(ND.arange(3).add(1), "x", allocator, SHARE)) {
      assertEquals("[1, 2, 3]", vector.toString());
    }
    ArrayFunction exporting =
        inputs -> {
          toVector(inputs.get(0), "x", allocator).close();
          return inputs;
        };
    assertFails(TraceException.class, () -> Transforms.compile(exporting).call(ND.ones(2)));
  }

  @Test
  void theGuidesSnippetsRun(@TempDir Path folder) throws Exception {
    Snippets.checkGuide("arrow.md", folder, "--add-opens=java.base/java.nio=ALL-UNNAMED");
  }

  private static Map<String, String> tensorMetadata(String json) {
    return Map.of(
        "ARROW:extension:name", "arrow.fixed_shape_tensor", "ARROW:extension:metadata", json);
  }

  /** Makes rows of {@code size} integers that count from 0, with Arrow's own methods. */
  private FixedSizeListVector lists(int size, Map<String, String> metadata, int rows) {
    FieldType type = new FieldType(true, new ArrowType.FixedSizeList(size), null, metadata);
    Field field = new Field("x", type, List.of(Field.nullable("item", INT)));
    FixedSizeListVector vector = (FixedSizeListVector) field.createVector(allocator);
    vector.allocateNew();
    for (int i = 0; i < rows * size; i++) {
      vector.setNotNull(i / size);
      ((IntVector) vector.getDataVector()).setSafe(i, i);
    }
    vector.setValueCount(rows);
    return vector;
  }

  private FieldVector slice(FieldVector vector, int start, int count) {
    TransferPair pair = vector.getTransferPair(allocator);
    pair.splitAndTransfer(start, count);
    return (FieldVector) pair.getTo();
  }
}
