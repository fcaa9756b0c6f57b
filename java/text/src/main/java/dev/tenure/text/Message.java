package dev.tenure.text;

import static java.util.Objects.requireNonNull;

/**
 * One turn of a conversation.
 *
 * @param role who speaks, which is usually {@code system}, {@code user} or {@code assistant}
 * @param content what is said. It stays text, even if it spells a special token.
 */
public record Message(String role, String content) {
  /** Refuses null. */
  public Message {
    requireNonNull(role, "the role is null");
    requireNonNull(content, "the content is null");
  }

  /** Returns instructions for the model. */
  public static Message system(String content) {
    return new Message("system", content);
  }

  /** Returns what the user says. */
  public static Message user(String content) {
    return new Message("user", content);
  }

  /** Returns what the model has said. */
  public static Message assistant(String content) {
    return new Message("assistant", content);
  }
}
