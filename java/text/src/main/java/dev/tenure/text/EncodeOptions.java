package dev.tenure.text;

import dev.tenure.ArgumentException;

/**
 * How a {@link Tokenizer} encodes. It never changes: each method returns a changed copy.
 *
 * <pre>{@code
 * EncodeOptions.defaults().truncate(128).padLeft()
 * }</pre>
 */
public final class EncodeOptions {
  private static final EncodeOptions DEFAULTS =
      new EncodeOptions(true, false, Integer.MAX_VALUE, 0, false);

  final boolean addsSpecial;
  final boolean isPlain;
  final int most;
  final int least;
  final boolean padsLeft;

  private EncodeOptions(
      boolean addsSpecial, boolean isPlain, int most, int least, boolean padsLeft) {
    this.addsSpecial = addsSpecial;
    this.isPlain = isPlain;
    this.most = most;
    this.least = least;
    this.padsLeft = padsLeft;
  }

  /**
   * Returns the options that add the special tokens, cut nothing, and pad a batch to its longest.
   */
  public static EncodeOptions defaults() {
    return DEFAULTS;
  }

  /** Adds no token before or after the text, such as {@code [CLS]} or {@code <s>}. */
  public EncodeOptions withoutSpecialTokens() {
    return new EncodeOptions(false, isPlain, most, least, padsLeft);
  }

  /**
   * Takes all of the text as text, even where it spells a special token. Use it for users' text.
   */
  public EncodeOptions plainText() {
    return new EncodeOptions(addsSpecial, true, most, least, padsLeft);
  }

  /**
   * Drops tokens from the end until there are so many, those that are added included. A pair loses
   * them from its longer text.
   */
  public EncodeOptions truncate(int length) {
    return new EncodeOptions(addsSpecial, isPlain, positive("truncate", length), least, padsLeft);
  }

  /** Pads the rows of a batch to this length at least. */
  public EncodeOptions padTo(int length) {
    return new EncodeOptions(addsSpecial, isPlain, most, positive("padTo", length), padsLeft);
  }

  /** Puts the padding of a batch before the tokens. */
  public EncodeOptions padLeft() {
    return new EncodeOptions(addsSpecial, isPlain, most, least, true);
  }

  private static int positive(String name, int length) {
    if (length < 1) {
      throw new ArgumentException(name + ": the length must be at least 1, not " + length);
    }
    return length;
  }
}
