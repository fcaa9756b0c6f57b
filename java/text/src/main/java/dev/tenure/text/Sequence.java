package dev.tenure.text;

import dev.tenure.ArgumentException;
import dev.tenure.ClosedResourceException;
import dev.tenure.Index;
import dev.tenure.IndexException;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.NativeResource;
import dev.tenure.ResourceScope;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * One text in progress, with its own cache of keys and values, which grows with it.
 *
 * <pre>{@code
 * try (Sequence sequence = model.newSequence()) {
 *   NDArray logits = sequence.feed(model.tokenizer().encode("Paris is the capital of"));
 *   long next = logits.argmax().toLong();
 * }
 * }</pre>
 *
 * <p>One thread may use it at a time. A {@code feed} that throws, or is cancelled, leaves it as it
 * was.
 */
public final class Sequence implements NativeResource {
  /** The most tokens that are read at once, which bounds the working memory. */
  private static final int CHUNK = 256;

  private final LanguageModel model;
  private final Cache cache;
  private final AtomicBoolean isBusy = new AtomicBoolean();
  private long[] tokens = new long[0];
  private volatile int length;

  Sequence(LanguageModel model) {
    this.model = model;
    this.cache = new Cache(model.decoder);
  }

  /**
   * Adds tokens to the text, and returns the {@code FLOAT32} logits of the token that would come
   * next.
   *
   * @throws ArgumentException if there are none, or the text would pass the model's context
   * @throws IndexException if one is not in the vocabulary
   */
  public NDArray feed(long... tokens) {
    long[] added = tokens.clone();
    return claiming(List.of(this), () -> append("feed", added, false));
  }

  /**
   * As {@link #feed}, but returns a row of logits for each token. Row {@code i} predicts what
   * follows token {@code i}.
   */
  public NDArray feedAndScore(long... tokens) {
    long[] added = tokens.clone();
    return claiming(List.of(this), () -> append("feedAndScore", added, true));
  }

  /** Returns the number of tokens in the text. */
  public long length() {
    cache.checkOpen();
    return length;
  }

  /** Returns the tokens of the text. */
  public long[] tokens() {
    return Arrays.copyOf(tokens, (int) length());
  }

  /** Forgets all but the first {@code length} tokens. The cache keeps its room. */
  public void truncate(long length) {
    claiming(
        List.of(this),
        () -> {
          if (length < 0 || length > this.length) {
            throw new ArgumentException(
                "truncate: " + length + " is not from 0 to the length of " + this.length);
          }
          this.length = (int) length;
          return this;
        });
  }

  /** As {@link #generate(long[], GenerationOptions, Consumer)}, with no listener. */
  public Generation generate(long[] prompt, GenerationOptions options) {
    return generate(prompt, options, piece -> {});
  }

  /**
   * Continues {@code prompt}, and gives {@code listener} the text as it comes, in whole characters.
   *
   * <p>The prompt is the whole text so far, and replaces this sequence's own. Whatever beginning
   * the two share is not read again, so each turn of a conversation costs only its new tokens. If
   * this throws or is cancelled, the sequence stays usable.
   */
  public Generation generate(long[] prompt, GenerationOptions options, Consumer<String> listener) {
    long[] given = prompt.clone();
    return claiming(
        List.of(this),
        () -> {
          Writer writer = new Writer(this, given, options, 0, listener);
          for (writer.start(); !writer.isFinished(); ) {
            Writer.advance(List.of(writer));
          }
          return writer.result();
        });
  }

  /** Runs {@code body} with these sequences to itself. */
  static <T> T claiming(List<Sequence> sequences, Supplier<T> body) {
    int claimed = 0;
    try {
      for (Sequence sequence : sequences) {
        sequence.cache.checkOpen();
        if (sequence.isBusy.getAndSet(true)) {
          throw new ArgumentException(
              "the sequence is already in use. Give each thread its own, and list it once in a"
                  + " batch.");
        }
        claimed++;
      }
      return body.get();
    } catch (ClosedResourceException closed) {
      // Another thread has closed something, and that is named rather than one of its arrays.
      for (Sequence sequence : sequences) {
        sequence.model.checkOpen();
        sequence.cache.checkOpen();
      }
      throw closed;
    } finally {
      sequences.subList(0, claimed).forEach(sequence -> sequence.isBusy.set(false));
    }
  }

  LanguageModel model() {
    return model;
  }

  /** Makes the text {@code prompt}, and returns the logits that follow it. */
  NDArray become(long[] prompt) {
    model.check("generate", 0, prompt);
    int shared = Arrays.mismatch(tokens, 0, length, prompt, 0, prompt.length - 1);
    length = shared < 0 ? length : shared;
    return append("generate", Arrays.copyOfRange(prompt, length, prompt.length), false);
  }

  private NDArray append(String name, long[] added, boolean scoresAll) {
    if (added.length == 1 && !scoresAll) {
      NDArray logits =
          ResourceScope.using(() -> logitsAfter(name, List.of(this), added).get(Index.at(0)));
      commit(1);
      return logits;
    }
    model.check(name, length, added);
    List<NDArray> layers = roomFor(added);
    NDArray logits =
        ResourceScope.using(
            () -> {
              Decoder decoder = model.decoder;
              int chunks = (added.length - 1) / CHUNK + 1;
              List<NDArray> rows = new ArrayList<>();
              for (long n = 0; n < chunks; n++) {
                int first = (int) (added.length * n / chunks);
                long[] some =
                    Arrays.copyOfRange(added, first, (int) (added.length * (n + 1) / chunks));
                int kept = scoresAll ? some.length : n + 1 == chunks ? 1 : 0;
                rows.add(
                    ResourceScope.using(
                        () -> decoder.read(some, length + first, layers, kept).copy()));
              }
              NDArray all = decoder.logits(ND.concat(rows));
              return scoresAll ? all : all.get(Index.at(0));
            });
    commit(added.length);
    return logits;
  }

  /** Adds one token to each of {@code sequences}, and returns a row of logits for each. */
  static NDArray step(String name, List<Sequence> sequences, long[] added) {
    NDArray logits = ResourceScope.using(() -> logitsAfter(name, sequences, added));
    sequences.forEach(sequence -> sequence.commit(1));
    return logits;
  }

  private static NDArray logitsAfter(String name, List<Sequence> sequences, long[] added) {
    List<List<NDArray>> caches = new ArrayList<>();
    for (Sequence sequence : sequences) {
      long[] own = {added[caches.size()]};
      sequence.model.check(name, sequence.length, own);
      caches.add(sequence.roomFor(own));
    }
    long[] positions = sequences.stream().mapToLong(sequence -> sequence.length).toArray();
    List<NDArray> rows = new ArrayList<>();
    for (int first = 0; first < added.length; first += Decoder.BATCH) {
      int end = Math.min(first + Decoder.BATCH, added.length);
      rows.add(
          sequences
              .get(0)
              .model
              .decoder
              .step(
                  Arrays.copyOfRange(added, first, end),
                  Arrays.copyOfRange(positions, first, end),
                  caches.subList(first, end)));
    }
    return rows.size() == 1 ? rows.get(0) : ND.concat(rows);
  }

  /**
   * Counts the tokens that the cache has been given. That comes last, so that a failure changes
   * nothing.
   */
  @SuppressWarnings("NonAtomicVolatileUpdate") // Only the thread that has claimed it writes.
  private void commit(int count) {
    length += count;
  }

  /** Notes tokens beyond the length, and returns the cache with room for them. */
  private List<NDArray> roomFor(long[] added) {
    int needed = length + added.length;
    if (tokens.length < needed) {
      tokens = Arrays.copyOf(tokens, Math.max(needed, 2 * length));
    }
    System.arraycopy(added, 0, tokens, length, added.length);
    return cache.withRoomFor(needed, length);
  }

  /** Takes this sequence out of its scope, and returns it. */
  public Sequence detach() {
    return Ownership.inNoScope(this);
  }

  @Override
  public void close() {
    cache.close();
    Ownership.inNoScope(this);
  }

  @Override
  public boolean isClosed() {
    return cache.isClosed();
  }

  @Override
  public String toString() {
    return "sequence of " + length + " tokens" + (isClosed() ? " <closed>" : "");
  }
}
