package dev.tenure.text;

import java.util.Arrays;
import java.util.stream.IntStream;

/** The tokens of a text or of a pair of texts, with where each came from. It has no padding. */
public final class Encoding {
  /** As {@link NativeText#encode} gives them. */
  private final int[] fields;

  Encoding(int[] fields) {
    this.fields = fields;
  }

  /** Returns the number of tokens. */
  public int length() {
    return fields.length / NativeText.FIELDS;
  }

  /** Returns the tokens. */
  public long[] ids() {
    return field(0).asLongStream().toArray();
  }

  /** Returns the type of each token, which tells the second text of a pair from the first. */
  public long[] typeIds() {
    return field(1).asLongStream().toArray();
  }

  /**
   * Returns where each token starts in its text, as {@link String#substring} counts. A token that
   * was added starts and ends at 0. Tokens that share a character each cover all of it.
   */
  public int[] starts() {
    return field(2).toArray();
  }

  /** Returns where each token ends in its text. */
  public int[] ends() {
    return field(3).toArray();
  }

  private IntStream field(int field) {
    return IntStream.range(0, length()).map(n -> fields[n * NativeText.FIELDS + field]);
  }

  @Override
  public String toString() {
    return Arrays.toString(ids());
  }
}
