package dev.tenure.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tenure.ArgumentException;
import dev.tenure.ClosedResourceException;
import dev.tenure.FormatException;
import dev.tenure.Gguf;
import dev.tenure.IndexException;
import dev.tenure.NativeResource;
import dev.tenure.internal.TextBridge;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns text into tokens and back, with Hugging Face's {@code tokenizers}. Any number of threads
 * may use one at once.
 *
 * <pre>{@code
 * try (Tokenizer tokenizer = Tokenizer.load(folder)) {
 *   long[] tokens = tokenizer.encode("Hello, world");
 *   String text = tokenizer.decode(tokens);
 * }
 * }</pre>
 *
 * <p>A text may have up to 16 MiB of UTF-8. As in {@code transformers}, any truncation or padding
 * that the file sets is not applied: ask for those with {@link EncodeOptions}.
 */
public final class Tokenizer implements NativeResource {
  private static final int MOST_BYTES = 16 << 20;

  /** The working memory that a byte of text may take, and the bytes from which that is counted. */
  private static final long ROOM_PER_BYTE = 256;

  private static final int COUNTED_FROM = 4096;

  /** The memory that parsing takes for a byte of JSON. */
  private static final long ROOM_TO_PARSE = 24;

  private static final Cleaner CLEANER = Cleaner.create();

  private final Path origin;
  private final long id;
  private final int size;
  private final long padding;
  private final Map<String, String> roles;
  private final Set<String> special;
  private final @Nullable ChatTemplate template;
  private final NativeResource memory;
  private final Cleaner.Cleanable cleanable;

  private Tokenizer(TokenizerSource source, long id) throws FormatException {
    Settings facts = Settings.parse(source.origin(), NativeText.describe(id));
    List<String> specialTokens = facts.list("special", String.class);
    this.origin = source.origin();
    this.id = id;
    this.size = facts.count("size", 0, 0);
    this.roles = source.roles();
    this.special = Set.copyOf(specialTokens);
    this.template =
        source.template().isEmpty()
            ? null
            : new ChatTemplate(source.template(), roles, specialTokens);
    Stream<String> pads =
        Stream.of(
            roles.get("pad_token"), "<pad>", "[PAD]", roles.get("eos_token"), "<|endoftext|>");
    long usual =
        pads.filter(Objects::nonNull)
            .mapToLong(pad -> NativeText.number(id, pad.getBytes(UTF_8)))
            .filter(pad -> pad >= 0)
            .findFirst()
            .orElse(0);
    this.padding = facts.count("padding", (int) usual, 0);
    this.memory = TextBridge.reserve((long) facts.positive("bytes", 1));
    this.cleanable = CLEANER.register(this, () -> NativeText.free(id));
  }

  /**
   * Loads a {@code tokenizer.json}, the folder that has one, or the tokenizer of a GGUF file. The
   * current scope owns it.
   *
   * @throws FormatException if the file is damaged, or holds a kind of tokenizer that is not known
   */
  public static Tokenizer load(Path file) throws IOException {
    Path json = Files.isDirectory(file) ? file.resolve(TokenizerSource.FILE) : file;
    if (Files.isDirectory(file) && !Files.exists(json)) {
      throw new FormatException(missingFrom(file));
    }
    return Ownership.inCurrentScope(
        of(
            isGguf(json)
                ? GgufVocabulary.read(file, new Settings(file, Gguf.loadMetadata(file)))
                : TokenizerSource.ofJson(json)));
  }

  static String missingFrom(Path folder) {
    return folder + " has no tokenizer.json. AutoTokenizer's save_pretrained in Python writes one.";
  }

  private static boolean isGguf(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      return file.toString().endsWith(".gguf")
          || Arrays.equals(in.readNBytes(4), "GGUF".getBytes(UTF_8));
    }
  }

  /** Returns one that no scope owns. */
  static Tokenizer of(TokenizerSource source) throws FormatException {
    NativeText.link();
    long id;
    try (NativeResource room = TextBridge.reserve(ROOM_TO_PARSE * source.json().length)) {
      id = NativeText.load(source.json());
    } catch (NativeText.Failure refused) {
      throw new FormatException(
          source.origin() + ": it holds no tokenizer that can be read: " + refused.getMessage());
    }
    try {
      return new Tokenizer(source, id);
    } catch (Throwable failure) {
      NativeText.free(id);
      throw failure;
    }
  }

  /**
   * Returns the tokens of {@code text}, with those that the model expects before and after it.
   * Where the text spells a special token, that token is given, unless it is {@linkplain
   * EncodeOptions#plainText plain}.
   */
  public long[] encode(String text) {
    return encode(text, EncodeOptions.defaults()).ids();
  }

  /** Returns the tokens of {@code text}, and their offsets. */
  public Encoding encode(String text, EncodeOptions options) {
    return encoding(text, null, options, NativeText.NO_MARK);
  }

  /** Returns the tokens of two texts as one input, such as a question and a passage. */
  public Encoding encodePair(String first, String second, EncodeOptions options) {
    return encoding(
        first, requireNonNull(second, "the second text is null"), options, NativeText.NO_MARK);
  }

  /** Returns a row for each text, padded to the longest. */
  public TokenBatch encodeBatch(List<String> texts) {
    return encodeBatch(texts, EncodeOptions.defaults());
  }

  /** Returns a row for each text. */
  public TokenBatch encodeBatch(List<String> texts, EncodeOptions options) {
    return pad(texts.stream().map(text -> encode(text, options)).toList(), options);
  }

  /** Returns encodings, such as those of pairs, as a batch. Only the options for padding apply. */
  public TokenBatch pad(List<Encoding> encodings, EncodeOptions options) {
    checkOpen();
    return TokenBatch.of(List.copyOf(encodings), options, padding);
  }

  /**
   * Returns the prompt for the next turn of a conversation, by the model's chat template. What the
   * messages say stays text, and cannot forge a special token.
   *
   * @throws ArgumentException if there is no template, or it refuses the messages
   */
  public long[] encodeChat(List<Message> messages) {
    return encodeChat(messages, Map.of());
  }

  /**
   * As {@link #encodeChat(List)}, with more variables for the template, such as {@code
   * enable_thinking}, {@code tools} or {@code add_generation_prompt}. A value is made of maps,
   * lists, strings, numbers and booleans.
   */
  public long[] encodeChat(List<Message> messages, Map<String, ?> variables) {
    checkOpen();
    if (template == null) {
      throw new ArgumentException(
          "encodeChat: " + origin + " has no chat template. Give this model plain text.");
    }
    if (messages.isEmpty()) {
      throw new ArgumentException("encodeChat: there are no messages");
    }
    ChatTemplate.Prompt prompt = template.render(messages, variables);
    return encoding(
            prompt.text(), null, EncodeOptions.defaults().withoutSpecialTokens(), prompt.mark())
        .ids();
  }

  /** Returns whether it has a chat template, as a model that was tuned for instructions does. */
  public boolean hasChatTemplate() {
    return template != null;
  }

  private Encoding encoding(String text, @Nullable String pair, EncodeOptions options, int mark) {
    byte[] first = requireNonNull(text, "the text is null").getBytes(UTF_8);
    byte[] second = pair == null ? null : pair.getBytes(UTF_8);
    return new Encoding(
        call(
            "encode",
            first.length + (second == null ? 0L : second.length),
            () ->
                NativeText.encode(
                    id, first, second, options.addsSpecial, options.isPlain, options.most, mark)));
  }

  /**
   * Returns the text of some tokens, without the special ones. A character that they leave
   * unfinished is U+FFFD.
   *
   * @throws IndexException if a number is no token
   */
  public String decode(long... tokens) {
    return text(checked("decode", tokens), true);
  }

  /** As {@link #decode}, with the special tokens spelled out. */
  public String decodeWithSpecialTokens(long... tokens) {
    return text(checked("decode", tokens), false);
  }

  /**
   * As {@link #decode}, but passes over numbers that are no tokens, as a model's spare ones are.
   */
  String text(int[] tokens, boolean skipsSpecial) {
    return new String(
        call("decode", tokens.length, () -> NativeText.decode(id, tokens, skipsSpecial)), UTF_8);
  }

  private int[] checked(String name, long... tokens) {
    for (long token : tokens) {
      if (token < 0 || token >= size) {
        throw new IndexException(
            "%s: %d is no token of the %d in the vocabulary".formatted(name, token, size));
      }
    }
    return Arrays.stream(tokens).mapToInt(token -> (int) token).toArray();
  }

  /** Returns the number of tokens, the added ones included. */
  public int vocabularySize() {
    return size;
  }

  /** Returns the number of the token that the vocabulary spells so, if there is one. */
  public OptionalLong idOf(String token) {
    byte[] bytes = token.getBytes(UTF_8);
    long number = call("idOf", bytes.length, () -> NativeText.number(id, bytes));
    return number < 0 ? OptionalLong.empty() : OptionalLong.of(number);
  }

  /** Returns how the vocabulary spells a token, which may differ from its text. */
  public String tokenOf(long token) {
    int number = checked("tokenOf", token)[0];
    return new String(
        call("tokenOf", 0, () -> requireNonNullElse(NativeText.spelling(id, number), new byte[0])),
        UTF_8);
  }

  /** Returns the tokens that end a text or a turn. */
  LongStream ends() {
    Stream<String> named =
        Stream.of("eos_token", "eot_token", "eom_token").map(roles::get).filter(Objects::nonNull);
    // Many converted files name only one of the ends that their model writes.
    Stream<String> usual =
        Stream.of("<|im_end|>", "<|eot_id|>", "<|eom_id|>", "<|endoftext|>", "<|end_of_text|>")
            .filter(special::contains);
    return Stream.concat(named, usual).flatMapToLong(token -> idOf(token).stream());
  }

  private <T> T call(String name, long bytes, Supplier<T> call) {
    try {
      checkOpen();
      return withRoomFor(name, bytes, call);
    } catch (ArgumentException refused) {
      checkOpen(); // Another thread may have closed it meanwhile.
      throw refused;
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  /** Makes a native call on so many {@code bytes} of text, and counts its working memory. */
  static <T> T withRoomFor(String name, long bytes, Supplier<T> call) {
    if (bytes > MOST_BYTES) {
      throw new ArgumentException(
          "%s: the input has a length of %d, and the limit is %d. Divide it."
              .formatted(name, bytes, MOST_BYTES));
    }
    TextBridge.checkCancelled();
    try (NativeResource room =
        bytes < COUNTED_FROM ? null : TextBridge.reserve(ROOM_PER_BYTE * bytes)) {
      return call.get();
    } catch (NativeText.Failure refused) {
      throw new ArgumentException(name + ": " + refused.getMessage());
    }
  }

  private void checkOpen() {
    if (isClosed()) {
      throw new ClosedResourceException("the tokenizer of " + origin + " is closed");
    }
  }

  /** Takes this tokenizer out of its scope, and returns it. */
  public Tokenizer detach() {
    return Ownership.inNoScope(this);
  }

  @Override
  public void close() {
    memory.close();
    cleanable.clean();
    Ownership.inNoScope(this);
  }

  @Override
  public boolean isClosed() {
    return memory.isClosed();
  }

  @Override
  public String toString() {
    return "tokenizer of " + size + " tokens" + (isClosed() ? " <closed>" : "");
  }
}
