package dev.tenure;

import static dev.tenure.Checks.assertArray;
import static dev.tenure.Checks.assertFails;
import static dev.tenure.Checks.assertMentions;
import static java.lang.Double.NaN;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tenure.memory.Memory;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables of text, as people save them. */
@ExtendWith(NoLeaks.class)
class TablesTest {
  private static final TextFormat ANY = TextFormat.defaults();

  @TempDir Path folder;

  private static InputStream of(String text) {
    return new ByteArrayInputStream(text.getBytes(UTF_8));
  }

  private static void assertTable(String expected, String text, TextFormat format)
      throws IOException {
    assertEquals(expected, ND.loadText(of(text), format).toList().toString(), text);
  }

  private static void assertRefused(String text, String... parts) {
    assertFails(FormatException.class, () -> ND.loadText(of(text)), parts);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "n,x\n1,0.5\n2,\n-3,1234.25\n",
        "n,x\r\n1,0.5\r\n2,NA\r\n-3,1234.25",
        "n,x\r1,.5\r2,nan\r-3,1.23425e3\r",
        "\uFEFFn;x\n1;0,5\n2;#N/A\n-3;1234,25\n",
        "n;x\n1;0,5\n2;\n-3;1.234,25\n;\n;\n",
        "n\tx\n1\t0.5\n2\t\n\u22123\t1,234.25\n",
        "   n        x\n   1      0.5\n   2      NaN\n  -3  1234.25  \n",
        "\"n\",\"x\"\n\"1\",\"0.5\"\n\"2\",\"\"\n\"-3\",\"1,234.25\"\n",
        "n, x\n1, 0.5\n\n2, null\n# a remark, with a comma\n-3, +1234.25\n\n\n",
        "Sales, by day\n\nn,x\n1,0.5\n2,\n-3,1234.25\n",
        "Sales;\n;\nn;x\n1;0,5\n2;\n-3;1234,25\n",
        "n,x,\n1,0.5,\n2,,\n-3,1234.25,\n",
        "# n x\n1 0.5\n2 nan\n-3 1234.25\n",
        "n|x\n1|0.5\n2|N/A\n-3|1234.25\n"
      })
  void aFileAsPeopleSaveItGivesTheSameNumbers(String text) throws IOException {
    Path file = Files.writeString(folder.resolve("table"), text);
    assertArray(ND.loadText(file), DType.FLOAT64, Shape.of(3, 2), 1, 0.5, 2, NaN, -3, 1234.25);
    Map<String, NDArray> columns = ND.loadColumns(of(text));
    assertEquals(List.of("n", "x"), List.copyOf(columns.keySet()));
    assertArray(columns.get("n"), DType.INT64, Shape.of(3), 1, 2, -3);
    assertArray(columns.get("x"), DType.FLOAT64, Shape.of(3), 0.5, NaN, 1234.25);
  }

  @Test
  void otherEncodingsAreReadOrNamed() throws IOException {
    String text = "Größe\n1\n";
    Path file = Files.writeString(folder.resolve("table"), text, UTF_16);
    assertTrue(ND.loadColumns(file).containsKey("Größe"));
    Files.writeString(file, text, ISO_8859_1);
    assertFails(FormatException.class, () -> ND.loadColumns(file), "line 1", "withCharset");
    assertTrue(ND.loadColumns(file, ANY.withCharset(ISO_8859_1)).containsKey("Größe"));
  }

  @Test
  void whatIsRaggedOrAmbiguousIsRefusedWithItsPlaceAndTheWayOut() throws IOException {
    assertRefused("1.5,2\n3,4\n5\n", "line 3, column 2", "withSeparator");
    assertRefused("a,b\n1,2\n3,4\n5\n", "line 4, column 2");
    assertRefused("1,2\n3,4\n5\n", "line 1 may be one number or 2");
    assertRefused("1,2\n3,4\n5,6,7\n", "line 3, column 3");
    assertRefused("a,b\n1,2\n3,4\n5,oops\n", "line 4, column 2", "oops", "withMissing");
    assertRefused("a\tb\n1,250\t2\n", "line 2, column 1", "withDecimalMark");
    assertRefused("a;b\n1,5;2.5\n", "line 2", "withDecimalMark");
    assertRefused("1,5\n2,25\n\"", "quote");
    assertRefused("Prices\n1,5\n2,25\n", "withDecimalMark", "withSeparator");
    assertRefused("\n \n", "no table");
    assertTable("[[1.25, 2.0]]", "a\tb\n1,250\t2\n", ANY.withDecimalMark(','));
    assertTable("[[1250.0, 2.0]]", "a\tb\n1,250\t2\n", ANY.withDecimalMark('.'));
    assertTable("[[NaN, 2.0]]", "% note\n-999 2\n", ANY.withComment("%").withMissing("-999"));
    assertTable(
        "[[3.0, 4.0]]",
        "any\n2020:2021\n3:4",
        ANY.withSkippedLines(1).withSeparator(':').withHeader(true));
    assertTable("[[1.0, 2.0], [NaN, NaN], [3.0, 4.0]]", "1,2\n,\n3,4\n,\n", ANY);
    assertFails(ArgumentException.class, () -> ANY.withSeparator('e'), "'e'");
    assertFails(NoSuchFileException.class, () -> ND.loadText(folder.resolve("none")));
  }

  @Test
  void nothingThatLooksLikeSomethingElseIsMisread() throws IOException {
    assertRefused("a;b\n1;2\n#NV;4\n", "line 3 may be a comment or a row");
    assertTable("[[1.0, 2.0], [NaN, 4.0]]", "a;b\n1;2\n#NV;4\n", ANY.withMissing("#NV"));
    assertTable("[[1.0, 2.0]]", "a;b\n1;2\n#3;4\n", ANY.withComment("#"));
    assertRefused("id,labels\n1,10 20\n2,30 40\n", "\"10 20\" is not a number");
    assertRefused("ip,v\n192.168.100.200,1\n", "not a number");
    assertRefused("t\tv\n\"He said\t1\nb\t2\n\"So\" what\t3\n", "line 2 has a stray quote");
    assertRefused("t,v\ns,mV\n0,1.5\n", "withSkippedRows(1)");
    assertTable("[[0.0, 1.5]]", "t,v\ns,mV\n0,1.5\n", ANY.withSkippedRows(1));
    assertTable("[[0.0, 1.5, 2.0]]", ",0,1\n0,1.5,2\n", ANY);
    assertTable("[[1.5], [NaN]]", "v\n1.5\n\"\"\n", ANY);
    assertTable("[[NaN, 1.5]]", "-999.00,1.5\n", ANY.withMissing("-999"));
    for (String text : List.of("x y\n1 1.5 2\n2 2.5 3\n", "# x y\n1 2\n3 4\n")) {
      assertFails(
          FormatException.class,
          () -> ND.loadText(of(text), ANY.withHeader(true)),
          "withSkippedLines(1)");
    }
    String german = "n\tv\n1,5\t2.000\n";
    assertFails(FormatException.class, () -> ND.loadColumns(of(german), List.of("v")), "ambiguous");
    String sparse = "day,v\n" + "Monday,\n".repeat(600) + "Friday,2\n";
    assertEquals(2, ND.loadColumns(of(sparse), List.of("v")).get("v").getDouble(600));
  }

  @Test
  void aColumnOfWordsIsLeftOutWithAWarningUnlessItIsAskedFor() throws IOException {
    String text = "id,town,x\n9007199254740993,\"Bonn,\nam Rhein\",1\n2,Kiel,2\n";
    List<String> warnings = new ArrayList<>();
    Logger logger = Logger.getLogger("dev.tenure");
    logger.setFilter(record -> !warnings.add(record.getMessage()));
    try {
      Map<String, NDArray> columns = ND.loadColumns(of(text));
      assertEquals(List.of("id", "x"), List.copyOf(columns.keySet()));
      assertEquals(List.of(9007199254740993L, 2L), columns.get("id").toList());
      assertEquals("[x, id]", ND.loadColumns(of(text), List.of("x", "id")).keySet().toString());
    } finally {
      logger.setFilter(null);
    }
    assertEquals(1, warnings.size());
    assertMentions(warnings.get(0), "\"town\" is left out");
    assertFails(FormatException.class, () -> ND.loadColumns(of(text), List.of("town")), "line 2");
    assertFails(ArgumentException.class, () -> ND.loadColumns(of(text), List.of("y")), "\"town\"");
    assertFails(FormatException.class, () -> ND.loadColumns(of("x\n1\n2\n?\n")), "line 4");
    assertFails(FormatException.class, () -> ND.loadColumns(of("1,2\n")), "withHeader");
  }

  @Test
  void aSavedTableReadsBackToTheBit() throws IOException {
    byte[] bits = new byte[8 * 6000];
    new Random(1).nextBytes(bits);
    NDArray noise = ND.fromBytes(ByteBuffer.wrap(bits), DType.FLOAT64).nanToNum();
    double[] special = {-0.0, NaN, 1.234, Double.NEGATIVE_INFINITY, Double.MIN_VALUE, 1e22};
    NDArray all = ND.concat(List.of(ND.array(special), noise));
    Path file = folder.resolve("table.csv");
    for (NDArray table : List.of(all.reshape(-1, 1), all.reshape(3, -1).transpose())) {
      for (TextFormat format : List.of(ANY, ANY.withDecimalMark(','), ANY.withSeparator(' '))) {
        ND.saveText(file, table, format);
        assertEquals(table.toByteBuffer(), ND.loadText(file, format).toByteBuffer());
      }
    }
    var out = new ByteArrayOutputStream();
    ND.saveText(out, ND.arange(4).reshape(2, 2));
    assertEquals("0,1\n2,3\n", out.toString(UTF_8));
    out.reset();
    ND.saveText(out, ND.array(new double[] {1.125, 2}, 1, 2), ANY.withSeparator(';'));
    assertTable("[[1.125, 2.0]]", out.toString(UTF_8), ANY);
    assertFails(ArgumentException.class, () -> ND.saveText(out, all, ANY.withHeader(true)));
    assertFails(ShapeException.class, () -> ND.saveText(file, ND.zeros(1, 1, 1)));
    assertEquals(Shape.of(2002, 3), ND.loadText(file).shape());
  }

  @Test
  void aLongFileIsTheSameWhereverThreadsCutIt() throws IOException {
    int rows = 40_000;
    for (String note : List.of("", "\"a, b\"", "\"\n1,2,3,4\n\"")) {
      StringBuilder text = new StringBuilder("Title\r\n\r\nn,late,mixed,note\r\n");
      for (int n = 0; n < rows; n++) {
        String late = n == rows - 1 ? "7" : "";
        text.append(n + "," + late + "," + (n == 30_000 ? "0.5," : "1,") + note + "\r\n");
        text.append(n % 9973 == 0 ? "# remark\r\n\r\n" : "");
      }
      Map<String, NDArray> columns = ND.loadColumns(of(text + ",,,\r\n".repeat(rows)));
      assertTrue(columns.get("n").arrayEqual(ND.arange(rows)).toBoolean());
      assertEquals(DType.INT64, columns.get("n").dtype());
      assertEquals(7, columns.get("late").nanmean().toDouble());
      assertEquals(rows - 0.5, columns.get("mixed").sum().toDouble());
      String line = "line " + (text.toString().lines().count() + 1) + ",";
      assertFails(FormatException.class, () -> ND.loadColumns(of(text + "1\n")), line);
      assertFails(FormatException.class, () -> ND.loadColumns(of(text + "x,,1,\n")), line);
    }
  }

  @Test
  void anEndlessLineIsRefusedAtOnce() {
    InputStream endless =
        new InputStream() {
          @Override
          public int read() {
            return '1';
          }
        };
    assertFails(FormatException.class, () -> ND.loadText(endless), "longer than");
  }

  @Test
  void aLoadNeedsLessThanTwiceItsResult() throws IOException {
    Path file = Files.writeString(folder.resolve("table"), "a,b\n" + "1,2.5\n".repeat(200_000));
    long limit = Memory.stats().limit();
    long result = 200_000 * 16;
    try {
      Memory.setLimit(Device.cpu(), 2 * result);
      ResourceScope.run(() -> assertEquals(700_000, ND.loadText(file).sum().toLong()));
      ResourceScope.run(() -> assertEquals(2, ND.loadColumns(file).size()));
      Memory.setLimit(Device.cpu(), result / 2);
      assertFails(OutOfNativeMemoryException.class, () -> ND.loadColumns(file));
    } finally {
      Memory.setLimit(Device.cpu(), limit);
    }
  }

  @Test
  void anyTextGivesATableOrAFormatException() throws IOException {
    String[] pieces = {
      "1", "25", ".", ",", ";", "\t", " ", "\n", "\n", "\r", "\"", "#", "-", "a", "é"
    };
    Random random = new Random(1);
    int read = 0;
    for (int round = 0; round < Checks.rounds(4000, 200_000); round++) {
      StringBuilder text = new StringBuilder();
      random.ints(random.nextInt(14), 0, pieces.length).forEach(n -> text.append(pieces[n]));
      try (var scope = ResourceScope.open()) {
        InputStream in = of(text.toString());
        var unused = round % 2 == 0 ? ND.loadText(in) : ND.loadColumns(in);
        read++;
      } catch (FormatException refusal) {
        assertMentions(refusal.getMessage(), "stream: ");
      }
    }
    assertTrue(read > 100);
  }
}
