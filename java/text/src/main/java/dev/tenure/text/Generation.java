package dev.tenure.text;

import java.util.List;

/**
 * What a model wrote.
 *
 * @param text the new text, without the prompt, special tokens or any stop string. It is empty if
 *     the model has no tokenizer.
 * @param tokens all the tokens that were drawn, including the one that ended the text
 * @param finish why it ended
 */
public record Generation(String text, List<Long> tokens, Finish finish) {
  /** Why a generation ended. */
  public enum Finish {
    /** The model ended the text, or its turn. */
    END,
    /** The text came to a {@linkplain GenerationOptions#stop stop string}. */
    STOP_STRING,
    /** It had {@linkplain GenerationOptions#maxTokens the most tokens} that were asked for. */
    MAX_TOKENS,
    /** The prompt and the text filled the model's context. */
    CONTEXT
  }
}
