package dev.tenure.text;

import static java.util.Objects.requireNonNull;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * One turn of a conversation.
 *
 * @param role who speaks, which is usually {@code system}, {@code user} or {@code assistant}
 * @param content what is said. It stays text, even if it spells a special token.
 * @param fields anything else that the chat template reads of a message, such as {@code
 *     tool_calls}. A value is made of maps, lists, strings, numbers and booleans.
 */
public record Message(String role, String content, Map<String, ?> fields) {
  /** Refuses null. */
  public Message {
    requireNonNull(role, "the role is null");
    requireNonNull(content, "the content is null");
    fields = Collections.unmodifiableMap(new LinkedHashMap<>(fields));
  }

  /** Makes one with no other fields. */
  public Message(String role, String content) {
    this(role, content, Map.of());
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
