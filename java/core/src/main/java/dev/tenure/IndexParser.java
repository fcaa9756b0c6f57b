package dev.tenure;

import static java.util.Objects.requireNonNull;

import java.math.BigInteger;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads what NumPy users write between brackets, such as {@code "1:, ::-1, None"}. */
final class IndexParser {
  /** Python allows spaces between tokens, and text pasted from a page brings other kinds. */
  private static final Pattern EDGE_SPACE = Pattern.compile("^[\\h\\v\\uFEFF]+|[\\h\\v]+$");

  private static final Pattern INTEGER = Pattern.compile("[+-]?\\h*[0-9]+(_[0-9]+)*");

  private static final int LONGEST_KEPT = 64;

  /** Short strings that were read lately, by their hashes. Threads may overwrite each other's. */
  private static final @Nullable Parsed[] RECENT = new Parsed[256];

  @SuppressWarnings("ArrayRecordComponent")
  private record Parsed(String text, Index[] items) {}

  private final String text;

  private IndexParser(String text) {
    this.text = text;
  }

  /** Returns the items, which the caller must not change. */
  static Index[] shared(String text) {
    if (requireNonNull(text, "the index is null").length() > LONGEST_KEPT) {
      return parse(text);
    }
    int slot = (text.hashCode() * 0x9E3779B9) >>> 24;
    Parsed recent = RECENT[slot];
    if (recent == null || !recent.text.equals(text)) {
      RECENT[slot] = recent = new Parsed(text, parse(text));
    }
    return recent.items;
  }

  private static Index[] parse(String text) {
    String[] items = text.split(",", -1);
    // As in Python, a comma may follow the last item.
    int count = trim(items[items.length - 1]).isEmpty() ? items.length - 1 : items.length;
    IndexParser parser = new IndexParser(text);
    Index[] indices = new Index[count];
    for (int i = 0; i < count; i++) {
      indices[i] = parser.item(trim(items[i]));
    }
    return indices;
  }

  private Index item(String item) {
    return switch (item) {
      case "...", "…" -> Index.ellipsis();
      case "None", "newaxis", "np.newaxis" -> Index.newAxis();
      default -> item.contains(":") ? slice(item) : Index.at(integer(item));
    };
  }

  private Index slice(String item) {
    String[] parts = item.split(":", -1);
    if (parts.length > 3) {
      throw malformed(item);
    }
    Long start = bound(parts[0]);
    Long stop = bound(parts[1]);
    Long step = parts.length == 3 ? bound(parts[2]) : null;
    Index slice;
    if (start == null) {
      slice = stop == null ? Index.all() : Index.until(stop);
    } else {
      slice = stop == null ? Index.from(start) : Index.slice(start, stop);
    }
    return step == null ? slice : slice.step(step);
  }

  private @Nullable Long bound(String part) {
    String bound = trim(part);
    return bound.isEmpty() || bound.equals("None") ? null : integer(bound);
  }

  /** A number beyond a {@code long} is beyond every axis too, so it saturates. */
  private long integer(String token) {
    if (isShortAndPlain(token)) {
      return Long.parseLong(token);
    }
    String ascii = token.replace('−', '-');
    if (!INTEGER.matcher(ascii).matches()) {
      throw malformed(token);
    }
    StringBuilder digits = new StringBuilder();
    ascii.chars().filter(c -> c == '-' || Character.isDigit(c)).forEach(digits::appendCodePoint);
    BigInteger value = new BigInteger(digits.toString());
    return value.bitLength() < Long.SIZE ? value.longValue() : value.signum() * Long.MAX_VALUE;
  }

  private static boolean isShortAndPlain(String token) {
    int first = token.startsWith("-") ? 1 : 0;
    boolean isPlain = token.length() > first && token.length() < 19;
    for (int i = first; isPlain && i < token.length(); i++) {
      isPlain = token.charAt(i) >= '0' && token.charAt(i) <= '9';
    }
    return isPlain;
  }

  private IndexException malformed(String part) {
    return new IndexException(
        ("cannot read '%s' in index \"%s\". Write items such as 3, 1:-1, ::2, None and ..., "
                + "with commas between them and no brackets.")
            .formatted(part, text));
  }

  private static String trim(String part) {
    String rest = part.startsWith(" ") ? part.substring(1) : part;
    boolean isBare =
        rest.isEmpty() || (isVisible(rest.charAt(0)) && isVisible(rest.charAt(rest.length() - 1)));
    return isBare ? rest : EDGE_SPACE.matcher(part).replaceAll("");
  }

  private static boolean isVisible(char character) {
    return character > ' ' && character <= '~';
  }
}
