package dev.tenure.text;

import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/**
 * Turns tokens into text as they come. It holds back half a character, and what may begin a stop
 * string.
 */
final class TextStream {
  /** The most tokens that wait for a character to be finished, and that a prompt lends. */
  private static final int MOST_HELD = 16;

  private static final String UNFINISHED = "\uFFFD";

  private final Tokenizer tokenizer;
  private final List<String> stops;
  private final Consumer<String> listener;
  private final StringBuilder text = new StringBuilder();

  /**
   * A token's text depends on what it follows, as a leading space does. So some old ones are
   * decoded again.
   */
  private int[] window;

  private int old;
  private int delivered;
  private boolean isStopped;

  TextStream(Tokenizer tokenizer, long[] prompt, List<String> stops, Consumer<String> listener) {
    this.tokenizer = tokenizer;
    this.stops = stops;
    this.listener = listener;
    do {
      window =
          Arrays.stream(prompt, prompt.length - ++old, prompt.length)
              .mapToInt(token -> (int) token)
              .toArray();
    } while (old < Math.min(prompt.length, MOST_HELD)
        && tokenizer.text(window, true).startsWith(UNFINISHED));
  }

  /** Returns whether the text has now come to a stop string. */
  boolean add(int token) {
    window = Arrays.copyOf(window, window.length + 1);
    window[window.length - 1] = token;
    decode(window.length - old >= MOST_HELD);
    return isStopped;
  }

  /**
   * Delivers what was held back, and returns all the text. A character that is still unfinished is
   * dropped.
   */
  String finish() {
    if (!isStopped) {
      text.append(fresh().replaceFirst(UNFINISHED + "+$", ""));
      cutAtStop();
    }
    deliver(text.length());
    return text.toString();
  }

  private String fresh() {
    String known = tokenizer.text(Arrays.copyOf(window, old), true);
    String all = tokenizer.text(window, true);
    int shared = Arrays.mismatch(known.toCharArray(), all.toCharArray());
    // Bytes that are no character can spoil the old ones beside them, which have been delivered.
    boolean isSpoiled = shared >= 0 && shared < known.length() && !known.endsWith(UNFINISHED);
    return isSpoiled
        ? tokenizer.text(Arrays.copyOfRange(window, old, window.length), true)
        : shared < 0 ? "" : all.substring(shared);
  }

  private void decode(boolean regardless) {
    String fresh = fresh();
    if (!regardless && (fresh.isEmpty() || fresh.endsWith(UNFINISHED))) {
      return;
    }
    window = Arrays.copyOfRange(window, old, window.length);
    old = window.length;
    // The next token will give again a character that is still unfinished.
    text.append(fresh, 0, fresh.length() - (fresh.endsWith(UNFINISHED) ? 1 : 0));
    cutAtStop();
    int safe = delivered;
    while (safe < text.length() && !mayBeginStop(safe)) {
      safe = text.offsetByCodePoints(safe, 1);
    }
    deliver(safe);
  }

  private void cutAtStop() {
    int first =
        stops.stream()
            .mapToInt(stop -> text.indexOf(stop, delivered))
            .filter(at -> at >= 0)
            .min()
            .orElse(-1);
    if (first >= 0) {
      text.setLength(first);
      isStopped = true;
    }
  }

  private boolean mayBeginStop(int at) {
    return stops.stream()
        .anyMatch(
            stop -> text.length() - at < stop.length() && stop.startsWith(text.substring(at)));
  }

  private void deliver(int end) {
    if (end > delivered) {
      String piece = text.substring(delivered, end);
      delivered = end;
      listener.accept(piece);
    }
  }
}
