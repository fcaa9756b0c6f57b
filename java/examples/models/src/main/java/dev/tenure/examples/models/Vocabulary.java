package dev.tenure.examples.models;

/** The range of tokens that a model knows. */
final class Vocabulary {
  private Vocabulary() {}

  /** Refuses tokens that a model with a vocabulary of this size has no embedding for. */
  static void check(long[] tokens, long size) {
    for (long token : tokens) {
      if (token < 0 || token >= size) {
        throw new IllegalArgumentException(
            "token %d is not among the model's %d. Is the tokenizer another model's?"
                .formatted(token, size));
      }
    }
  }
}
