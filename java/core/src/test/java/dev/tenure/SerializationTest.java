package dev.tenure;

import static dev.tenure.Checks.assertArray;
import static dev.tenure.Checks.assertFails;
import static dev.tenure.Checks.assertValues;
import static dev.tenure.Checks.collectUntil;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.graph.Deferred;
import dev.tenure.graph.Symbol;
import dev.tenure.memory.Memory;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InvalidClassException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(NoLeaks.class)
class SerializationTest {
  private static byte[] write(Object value) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(value);
    }
    return bytes.toByteArray();
  }

  private static Object read(byte[] bytes) throws Exception {
    return new ObjectInputStream(new ByteArrayInputStream(bytes)).readObject();
  }

  private static byte[] replace(byte[] bytes, String text, String replacement) {
    String whole = new String(bytes, ISO_8859_1);
    assertTrue(whole.contains(text), whole);
    return whole.replace(text, replacement).getBytes(ISO_8859_1);
  }

  @Test
  void everyDtypeAndLayoutTravelsByValue() throws Exception {
    for (DType dtype : DType.values()) {
      NDArray view = ND.array(new int[] {1, 1, 0, 0, 0, 1}, 2, 3).astype(dtype).transpose();
      try (NDArray copy = (NDArray) read(write(view))) {
        view.close();
        assertEquals(dtype, copy.dtype());
        assertArray(copy.real(), copy.real().dtype(), Shape.of(3, 2), 1, 0, 1, 0, 0, 1);
      }
    }
    for (NDArray array : List.of(ND.scalar(2.5), ND.zeros(0, 3), ND.arange(500_000))) {
      try (NDArray copy = (NDArray) read(write(array))) {
        assertArray(copy, array.dtype(), array.shape(), array.toDoubleArray());
      }
    }
  }

  @Test
  void anArrayAmongOtherObjectsIsWrittenOnceAndJoinsNoScope() throws Exception {
    NDArray array = ND.arange(3);
    List<?> copies = (List<?>) read(write(List.of(array, "between", array)));
    try (NDArray copy = (NDArray) copies.get(0)) {
      assertEquals("between", copies.get(1));
      assertSame(copy, copies.get(2));
      assertValues(copy, 0, 1, 2);
      assertFalse(ResourceScope.current().orElseThrow().contains(copy));
    }
  }

  @Test
  void aSymbolTravelsWithItsConstantsAndIsChecked() throws Exception {
    NDArray x = ND.zeros(2);
    NDArray weights = ND.array(new float[] {2, 3});
    byte[] bytes;
    try (Deferred deferred = Deferred.open();
        Symbol symbol = deferred.symbol(Map.of("x", x), Map.of("y", x.mul(weights)))) {
      bytes = write(symbol);
    }
    try (Symbol copy = (Symbol) read(bytes)) {
      assertFalse(ResourceScope.current().orElseThrow().contains(copy));
      assertValues(copy.run(Map.of("x", weights)).get("y"), 4, 9);
    }
    assertFails(FormatException.class, () -> read(replace(bytes, "mul", "mux")), "mux");
  }

  @Test
  void aClosedArrayIsNotWritten() {
    NDArray array = ND.ones(1);
    array.close();
    assertThrows(ClosedResourceException.class, () -> write(array));
  }

  @Test
  void damageIsReportedAsInAFileAndLeaksNothing() throws Exception {
    byte[] good = write(ND.ones(2, 3));
    assertFails(FormatException.class, () -> read(replace(good, "[2,3]", "[9,9]")), "324 bytes");
    assertFails(FormatException.class, () -> read(replace(good, "F32", "X32")), "X32");
    assertFails(FormatException.class, () -> read(replace(good, "\"array", "\"other")), "other");
    try (NDArray large = ND.ones(10_000)) {
      assertFails(FormatException.class, () -> read(replace(write(large), "F32", "X32")), "X32");
    }
    for (int length = 0; length < good.length; length++) {
      byte[] cut = Arrays.copyOf(good, length);
      assertThrows(IOException.class, () -> read(cut));
    }
    // As with any object, an array that was whole before the stream broke is left to the collector.
    collectUntil(() -> Memory.stats().liveResources() == 1);
  }

  @Test
  void aStreamCannotMakeAnArrayWithoutItsContent() throws Exception {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out =
        new ObjectOutputStream(bytes) {
          @Override
          protected void writeClassDescriptor(ObjectStreamClass proxy) throws IOException {
            super.writeClassDescriptor(ObjectStreamClass.lookup(NDArray.class));
          }
        }) {
      out.writeObject(ND.ones(1));
    }
    assertThrows(InvalidClassException.class, () -> read(bytes.toByteArray()));
  }
}
