package dev.tenure;

import static dev.tenure.Checks.assertArray;
import static dev.tenure.Checks.assertFails;
import static dev.tenure.Checks.assertValues;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Index strings, as people type and paste them. */
@ExtendWith(NoLeaks.class)
class IndexTest {
  private static String read(String text) {
    return Arrays.toString(Index.parse(text));
  }

  @Test
  void readsWhatPythonReads() {
    assertEquals("[1:, ::-1, None, ..., -2]", read("1:, ::-1, None, ..., -2"));
    assertEquals("[:, :, :3, 1:-1:2]", read("::,None:None,:+3:,  1 : - 1 : 2 ,"));
    assertEquals("[1000, None]", read("1_000,\tnp.newaxis\r\n"));
    assertEquals("[]", read(" "));
  }

  @Test
  void readsTextPastedFromAPage() {
    assertEquals("[-1, ..., 2:]", read("\uFEFF−1,\u00a0…,\u202f2:"));
  }

  @Test
  void namesWhatItCannotRead() {
    for (String text :
        List.of("1,,2", ",", "1:2:3:4", "1.5", "a", "[1]", "1 2", "1;2", "--1", "..", "٣")) {
      assertFails(IndexException.class, () -> read(text), text);
    }
  }

  @Test
  void stringsAndTypedItemsSelectTheSame() {
    NDArray x = ND.arange(12).reshape(3, 4);
    assertArray(x.get("1:, ::-2, None"), DType.INT64, Shape.of(2, 2, 1), 7, 5, 11, 9);
    assertValues(x.get(Index.from(1), Index.all().step(-2), Index.newAxis()), 7, 5, 11, 9);
    assertValues(x.get("0, 2:99999999999999999999999"), 2, 3);
    assertFails(ArgumentException.class, () -> x.get("::0"), "zero");
    assertFails(ArgumentException.class, () -> Index.at(1).step(2), "slice");
  }
}
