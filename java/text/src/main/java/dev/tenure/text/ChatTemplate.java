package dev.tenure.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tenure.ArgumentException;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Turns a conversation into a prompt in which only the template can have written a special token.
 *
 * <p>Wherever the caller's text begins as a special token does, a <em>mark</em> goes after its
 * first character. The tokenizer drops the marks once it has looked for special tokens. One also
 * goes before the last character of whatever ends as such a token does, since a template may join
 * texts or cut words out.
 */
final class ChatTemplate {
  /** A prompt's text, and the character that marks it. */
  record Prompt(String text, int mark) {}

  /** A mark is a character for private use, from this one on, that no text holds. */
  private static final int FIRST_MARK = 0x100000;

  private static final int DEEPEST = 64;

  /** The most bytes of JSON in the messages and the variables. */
  private static final int MOST_BYTES = 4 << 20;

  /** A template's own budget of memory is as that for a text of this length. */
  private static final int OWN_BYTES = 64 << 10;

  private static final Pattern SPACE = Pattern.compile("[\\p{IsWhite_Space}\\p{Cc}]");

  /** The codes of {@code strftime} that templates use, and Java's patterns for them. */
  private static final Map<String, String> DATE_CODES =
      Map.of(
          "%Y",
          "yyyy", "%m", "MM", "%d", "dd", "%b", "MMM", "%B", "MMMM", "%A", "EEEE", "%H", "HH", "%M",
          "mm");

  private final String source;
  private final Map<String, String> roles;

  /** The first two characters of each special token, and the first alone. */
  private final Set<String> beginnings = new HashSet<>();

  /** The last two. */
  private final Set<String> endings = new HashSet<>();

  private final Set<Integer> firsts = new HashSet<>();
  private final List<String> unmarkable = new ArrayList<>();

  ChatTemplate(String source, Map<String, String> roles, List<String> special) {
    this.source = source;
    this.roles = roles;
    for (String token : special) {
      if (token.codePointCount(0, token.length()) > 1) {
        firsts.add(token.codePointAt(0));
        beginnings.add(token.substring(0, token.offsetByCodePoints(0, 2)));
        endings.add(token.substring(token.offsetByCodePoints(token.length(), -2)));
      } else if (!token.isEmpty()) {
        unmarkable.add(token);
      }
    }
  }

  Prompt render(List<Message> messages, Map<String, ?> variables) {
    Map<String, Object> given = new HashMap<>(variables);
    given.put("messages", messages.stream().map(ChatTemplate::fieldsOf).toList());
    BitSet used = new BitSet();
    Consumer<String> note =
        text ->
            text.codePoints().filter(c -> c >= FIRST_MARK).forEach(c -> used.set(c - FIRST_MARK));
    note.accept(source);
    withTexts(
        given,
        0,
        text -> {
          note.accept(text);
          return text;
        });
    int mark = FIRST_MARK + used.nextClearBit(0);
    if (!Character.isValidCodePoint(mark)) {
      throw new ArgumentException("encodeChat: the messages hold every character for private use");
    }
    Map<Object, Object> all = new HashMap<>(roles);
    all.put("add_generation_prompt", true);
    all.put("tools", null);
    all.putAll((Map<?, ?>) requireNonNull(withTexts(given, 0, text -> marked(text, mark))));

    Map<String, String> date = new HashMap<>();
    ZonedDateTime now = ZonedDateTime.now(ZoneId.systemDefault());
    DATE_CODES.forEach(
        (code, pattern) ->
            date.put(code, now.format(DateTimeFormatter.ofPattern(pattern, Locale.US))));
    byte[] json = Settings.toJson(all);
    if (json.length > MOST_BYTES) {
      throw new ArgumentException(
          "encodeChat: the messages take %d bytes, and the limit is %d"
              .formatted(json.length, MOST_BYTES));
    }
    byte[] text =
        Tokenizer.withRoomFor(
            "encodeChat",
            OWN_BYTES + json.length,
            () -> NativeText.render(source.getBytes(UTF_8), json, Settings.toJson(date)));
    return new Prompt(new String(text, UTF_8), mark);
  }

  private static Map<String, Object> fieldsOf(Message message) {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("role", message.role());
    fields.put("content", message.content());
    message.fields().forEach(fields::putIfAbsent);
    return fields;
  }

  /** Returns a copy of {@code value} in which each text has been through {@code change}. */
  private static @Nullable Object withTexts(
      @Nullable Object value, int depth, UnaryOperator<String> change) {
    if (depth > DEEPEST) {
      throw new ArgumentException("encodeChat: the variables nest more than " + DEEPEST + " deep");
    } else if (value instanceof CharSequence text) {
      return change.apply(text.toString());
    } else if (value instanceof Collection<?> items) {
      List<@Nullable Object> list = new ArrayList<>();
      items.forEach(item -> list.add(withTexts(item, depth + 1, change)));
      return list;
    } else if (value instanceof Map<?, ?> entries) {
      Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
      entries.forEach(
          (key, item) ->
              map.put(change.apply(String.valueOf(key)), withTexts(item, depth + 1, change)));
      return map;
    } else if (value instanceof Number number) {
      // One of another library, such as a ratio, would be written as an object.
      return number.getClass().getName().startsWith("java.")
          ? number
          : (Object) number.doubleValue();
    } else if (value == null || value instanceof Boolean) {
      return value;
    }
    throw new ArgumentException(
        "encodeChat: a variable must be made of maps, lists, strings, numbers and booleans, not "
            + value.getClass().getName());
  }

  private String marked(String given, int mark) {
    // Half a character becomes a question mark, as in any other text.
    String text = new String(given.getBytes(UTF_8), UTF_8);
    for (String token : unmarkable) {
      if (text.contains(token)) {
        throw new ArgumentException(
            "encodeChat: a message holds " + token + ", which is a special token");
      }
    }
    StringBuilder out = new StringBuilder();
    for (int at = 0, next; at < text.length(); at = next) {
      next = text.offsetByCodePoints(at, 1);
      out.append(text, at, next);
      String two =
          text.substring(at, next == text.length() ? next : text.offsetByCodePoints(next, 1));
      // A template may trim any kind of space, and put another text there.
      boolean mayBeJoined =
          firsts.contains(text.codePointAt(at))
              && (next == text.length() || SPACE.matcher(two.substring(next - at)).matches());
      if (mayBeJoined || beginnings.contains(two) || endings.contains(two)) {
        out.appendCodePoint(mark);
      }
    }
    return out.toString();
  }
}
