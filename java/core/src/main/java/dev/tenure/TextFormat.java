package dev.tenure;

import static java.util.Objects.requireNonNull;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * What you know of a table of text, for {@link ND#loadText}, {@link ND#loadColumns} and {@link
 * ND#saveText}. Whatever it leaves open is found from the text. It is immutable.
 *
 * <pre>{@code
 * TextFormat german = TextFormat.defaults().withSeparator(';').withDecimalMark(',');
 * }</pre>
 */
public final class TextFormat {
  private static final TextFormat DEFAULTS =
      new TextFormat(
          new String[] {"", "", "", "0", "0", "", StandardCharsets.UTF_8.name()}, List.of());

  /** The settings in the order of rust/jni/src/files/tables.rs. An empty one is left open. */
  private final String[] settings;

  private final List<String> missing;

  private TextFormat(String[] settings, List<String> missing) {
    this.settings = settings;
    this.missing = missing;
  }

  /** Returns the format that leaves open all that can be found from the text. */
  public static TextFormat defaults() {
    return DEFAULTS;
  }

  /**
   * Returns this format with a separator. A space stands for any run of spaces and tabs.
   *
   * @throws ArgumentException unless it is a space, a tab, or ASCII punctuation that is no quote
   *     and no part of a number
   */
  public TextFormat withSeparator(char separator) {
    if (" \t!$%&()*,/:;<=>?@[\\]^_`{|}~#'".indexOf(separator) < 0) {
      throw new ArgumentException(
          "'%s' cannot separate numbers. Use a tab, a space, or a sign such as ';' or '|'."
              .formatted(separator));
    }
    return with(0, separator);
  }

  /**
   * Returns this format with a decimal mark, which is a point or a comma. The other of the two may
   * then group thousands.
   */
  public TextFormat withDecimalMark(char mark) {
    if (mark != '.' && mark != ',') {
      throw new ArgumentException("a decimal mark is '.' or ',', not '" + mark + "'");
    }
    return with(1, mark);
  }

  /**
   * Returns this format with a first row that names the columns, or with none. Columns with no
   * header are named {@code "column 1"}, {@code "column 2"} and so on.
   */
  public TextFormat withHeader(boolean header) {
    return with(2, header);
  }

  /** Returns this format with so many lines at the start that are not read at all. */
  public TextFormat withSkippedLines(long lines) {
    if (lines < 0) {
      throw new ArgumentException("cannot skip " + lines + " lines");
    }
    return with(3, lines);
  }

  /**
   * Returns this format with up to 5 rows just below the header that are not read, such as a row of
   * units. The first row is then the header.
   */
  public TextFormat withSkippedRows(int rows) {
    if (rows < 0 || rows > 5) {
      throw new ArgumentException("cannot skip " + rows + " rows below a header, but from 0 to 5");
    }
    return with(4, rows);
  }

  /**
   * Returns this format with another start for comment lines than {@code "#"}. The empty string
   * means that no line is a comment.
   */
  public TextFormat withComment(String start) {
    return with(5, "=" + requireNonNull(start, "the comment's start is null"));
  }

  /**
   * Returns this format with another encoding than UTF-8 for the text that is read. A byte-order
   * mark overrides it.
   */
  public TextFormat withCharset(Charset charset) {
    return with(6, requireNonNull(charset, "the charset is null").name());
  }

  /**
   * Returns this format with cells that stand for a missing value, such as {@code "-999"}. They are
   * read as NaN, as the usual ones are.
   */
  public TextFormat withMissing(String... cells) {
    return new TextFormat(settings, List.of(cells));
  }

  private TextFormat with(int position, Object setting) {
    String[] changed = settings.clone();
    changed[position] = setting.toString();
    return new TextFormat(changed, missing);
  }

  String[] encode() {
    return Stream.concat(Arrays.stream(settings), missing.stream()).toArray(String[]::new);
  }
}
