package dev.tenure.text;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.tenure.ArgumentException;
import dev.tenure.Body;
import dev.tenure.Cancellation;
import dev.tenure.ClosedResourceException;
import dev.tenure.DType;
import dev.tenure.Device;
import dev.tenure.FormatException;
import dev.tenure.Gguf;
import dev.tenure.IndexException;
import dev.tenure.NDArray;
import dev.tenure.NativeResource;
import dev.tenure.ResourceScope;
import dev.tenure.TraceException;
import dev.tenure.graph.Deferred;
import dev.tenure.internal.TextBridge;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * A language model of the Llama family: Llama 2 and 3, SmolLM2, Mistral, Qwen2 and Qwen3.
 *
 * <pre>{@code
 * try (LanguageModel model = LanguageModel.load(Path.of("model.gguf"))) {
 *   model.chat(List.of(Message.user("Why is the sky blue?")), GenerationOptions.defaults(), System.out::print);
 * }
 * }</pre>
 *
 * <p>Its weights stay as small as they are stored. Any number of threads may use it at once, each
 * with its own {@link Sequence}. Its calls cannot be deferred, compiled or differentiated, and
 * throw {@link TraceException} inside a recording. They stop when a {@link Cancellation} that they
 * run within is cancelled.
 */
public final class LanguageModel implements NativeResource {
  final Decoder decoder;

  private final Path path;
  private final ResourceScope weights;
  private final @Nullable Tokenizer tokenizer;
  private final Set<Long> ends;
  private volatile boolean isClosed;

  private LanguageModel(
      Path path, TextBridge.Kept<Decoder> decoder, @Nullable Tokenizer tokenizer, Set<Long> ends) {
    this.path = path;
    this.decoder = decoder.value();
    this.weights = decoder.scope();
    this.tokenizer = tokenizer;
    this.ends = ends;
    if (tokenizer != null) {
      tokenizer.detach();
    }
  }

  /** As {@link #load(Path, LoadOptions)}, with the default options. */
  public static LanguageModel load(Path path) throws IOException {
    return load(path, LoadOptions.defaults());
  }

  /**
   * Loads a GGUF file, or a Hugging Face folder with a {@code config.json} and safetensors weights.
   * The current scope owns the model.
   *
   * @throws FormatException if a file is damaged, a tensor is missing, or the architecture or a
   *     setting is not known
   */
  public static LanguageModel load(Path path, LoadOptions options) throws IOException {
    requireNonNull(options, "the options are null");
    boolean isInFolder = Files.exists(path) && path.toString().matches(".*\\.(safetensors|json)");
    Path given = isInFolder ? path.toAbsolutePath().resolveSibling("") : path;
    return Ownership.inCurrentScope(
        Ownership.apart(
            () -> Files.isDirectory(given) ? ofFolder(given, options) : ofGguf(given, options)));
  }

  /**
   * The tokenizer comes first, so that the memory for parsing it is free again before the weights
   * come.
   */
  private static LanguageModel ofFolder(Path folder, LoadOptions options) throws IOException {
    Path file = folder.resolve("config.json");
    if (!Files.exists(file)) {
      throw new FormatException(
          folder
              + " has no config.json. Give a Hugging Face model's folder, or a GGUF file itself.");
    }
    Settings config = Settings.read(file);
    Architecture model = Architecture.ofConfig(config);
    List<Number> named = new ArrayList<>(config.list("eos_token_id", Number.class));
    named.addAll(
        Settings.read(folder.resolve("generation_config.json")).list("eos_token_id", Number.class));
    Tokenizer tokenizer =
        Files.exists(folder.resolve(TokenizerSource.FILE)) ? Tokenizer.load(folder) : null;
    DType cacheType =
        requireNonNullElse(
            options.cacheType, options.quantization == null ? DType.FLOAT32 : DType.FLOAT16);
    Set<Long> ends = endsOf(named, tokenizer);
    Path weights = Checkpoint.fileIn(folder);
    Body<Decoder, IOException> decoder =
        () ->
            new Decoder(
                model, Checkpoint.ofSafetensors(weights, options), cacheType, options.device);
    return new LanguageModel(
        folder, kept(Checkpoint.bytesIn(weights), options, decoder), tokenizer, ends);
  }

  private static LanguageModel ofGguf(Path file, LoadOptions options) throws IOException {
    Settings metadata = new Settings(file, Gguf.loadMetadata(file));
    Architecture model = Architecture.ofGguf(metadata);
    Tokenizer tokenizer =
        GgufVocabulary.isIn(metadata)
            ? Ownership.inCurrentScope(Tokenizer.of(GgufVocabulary.read(file, metadata)))
            : null;
    DType cacheType = requireNonNullElse(options.cacheType, DType.FLOAT16);
    Body<Decoder, IOException> decoder =
        () -> new Decoder(model, Checkpoint.ofGguf(file, options), cacheType, options.device);
    Set<Long> ends = endsOf(List.of(), tokenizer);
    return new LanguageModel(file, kept(Files.size(file), options, decoder), tokenizer, ends);
  }

  private static Set<Long> endsOf(List<Number> named, @Nullable Tokenizer tokenizer) {
    LongStream ofTokenizer = tokenizer == null ? LongStream.empty() : tokenizer.ends();
    return LongStream.concat(named.stream().mapToLong(Number::longValue), ofTokenizer)
        .boxed()
        .collect(toSet());
  }

  /** No scope of the caller's has the result, so nothing that can fail may follow this. */
  private static TextBridge.Kept<Decoder> kept(
      long bytes, LoadOptions options, Body<Decoder, IOException> load) throws IOException {
    boolean staysAsRead =
        options.quantization == null && !options.maps && options.device.equals(Device.cpu());
    return TextBridge.inOneBlock("language model", staysAsRead ? bytes : 0, load);
  }

  /**
   * Returns its tokenizer, which is closed with it.
   *
   * @throws ArgumentException if its files had none, and so it takes only tokens
   */
  public Tokenizer tokenizer() {
    checkOpen();
    if (tokenizer == null) {
      throw new ArgumentException(
          Files.isDirectory(path) ? Tokenizer.missingFrom(path) : path + " has no tokenizer");
    }
    return tokenizer;
  }

  /** Returns an empty text, which the current scope owns. */
  public Sequence newSequence() {
    checkOpen();
    return Ownership.inCurrentScope(new Sequence(this));
  }

  /** Returns the most tokens that a text may have. */
  public long contextLength() {
    return decoder.model.context();
  }

  /** Returns the number of logits for each token. */
  public int vocabularySize() {
    return decoder.vocabularySize;
  }

  /** Continues a text. */
  public Generation generate(String prompt, GenerationOptions options) {
    return generate(prompt, options, piece -> {});
  }

  /** Continues a text, and gives {@code listener} the new text as it comes, in whole characters. */
  public Generation generate(String prompt, GenerationOptions options, Consumer<String> listener) {
    return once(tokenizer().encode(prompt), options, listener);
  }

  /** Writes the next turn of a conversation. */
  public Generation chat(List<Message> messages, GenerationOptions options) {
    return chat(messages, options, piece -> {});
  }

  /**
   * Writes the next turn of a conversation, and gives {@code listener} the text as it comes. This
   * reads all the messages. For several turns, {@link Sequence#generate} reads only the new ones.
   */
  public Generation chat(
      List<Message> messages, GenerationOptions options, Consumer<String> listener) {
    return once(tokenizer().encodeChat(messages), options, listener);
  }

  private Generation once(long[] prompt, GenerationOptions options, Consumer<String> listener) {
    try (Sequence sequence = new Sequence(this)) {
      return sequence.generate(prompt, options, listener);
    }
  }

  /**
   * Continues each of the {@code prompts}, which are tokens. Up to 16 are decoded together, which
   * reads the weights once for all, and the next prompt joins as soon as one ends.
   */
  public List<Generation> generateAll(List<long[]> prompts, GenerationOptions options) {
    List<long[]> given = prompts.stream().map(long[]::clone).toList();
    given.forEach(prompt -> check("generateAll", 0, prompt));
    Generation[] results = new Generation[given.size()];
    Map<Writer, Integer> active = new LinkedHashMap<>();
    try {
      for (int next = 0; next < results.length || !active.isEmpty(); ) {
        if (next < results.length && active.size() < Decoder.BATCH) {
          Writer writer =
              new Writer(new Sequence(this), given.get(next), options, next, piece -> {});
          active.put(writer, next++);
          writer.start();
        } else {
          Writer.advance(List.copyOf(active.keySet()));
        }
        for (Writer writer : active.keySet().stream().filter(Writer::isFinished).toList()) {
          results[requireNonNull(active.remove(writer))] = writer.result();
          writer.sequence.close();
        }
      }
    } catch (ClosedResourceException closed) {
      checkOpen();
      throw closed;
    } finally {
      active.keySet().forEach(writer -> writer.sequence.close());
    }
    return List.of(results);
  }

  /**
   * Adds one token to each of its {@code sequences}, in one batch, and returns a row of {@code
   * FLOAT32} logits for each. Their lengths may differ. If this throws, none has changed.
   */
  public NDArray feedEach(List<Sequence> sequences, long... tokens) {
    List<Sequence> given = List.copyOf(sequences);
    long[] added = tokens.clone();
    if (given.isEmpty() || given.size() != added.length) {
      throw new ArgumentException(
          "feedEach: there are %d tokens for %d sequences. Give one for each."
              .formatted(added.length, given.size()));
    }
    if (given.stream().anyMatch(sequence -> sequence.model() != this)) {
      throw new ArgumentException("feedEach: a sequence belongs to another model");
    }
    return Sequence.claiming(given, () -> Sequence.step("feedEach", given, added));
  }

  /** Checks that {@code tokens} can follow so many others. */
  void check(String name, int length, long[] tokens) {
    checkOpen();
    if (Deferred.isActive()) {
      throw new TraceException(
          name
              + ": a language model cannot be compiled, differentiated or deferred. Call it"
              + " outside, or in Deferred.paused.");
    }
    if (tokens.length == 0) {
      throw new ArgumentException(
          name + ": there are no tokens, and a model needs one to go on from");
    }
    if ((long) length + tokens.length > contextLength()) {
      throw new ArgumentException(
          "%s: the text would have %d tokens, and the model's context holds %d. Shorten or truncate it."
              .formatted(name, (long) length + tokens.length, contextLength()));
    }
    for (long token : tokens) {
      if (token < 0 || token >= vocabularySize()) {
        throw new IndexException(
            "%s: %d is no token of the %d in the vocabulary"
                .formatted(name, token, vocabularySize()));
      }
    }
  }

  boolean isEnd(long token) {
    return ends.contains(token);
  }

  boolean hasTokenizer() {
    return tokenizer != null;
  }

  void checkOpen() {
    if (isClosed) {
      throw new ClosedResourceException("the model from " + path + " is closed");
    }
  }

  /** Takes this model out of its scope, and returns it. */
  public LanguageModel detach() {
    return Ownership.inNoScope(this);
  }

  /** Frees its weights and its tokenizer. Its sequences can then only be closed. */
  @Override
  public void close() {
    isClosed = true;
    weights.close();
    if (tokenizer != null) {
      tokenizer.close();
    }
    Ownership.inNoScope(this);
  }

  @Override
  public boolean isClosed() {
    return isClosed;
  }

  @Override
  public String toString() {
    Architecture model = decoder.model;
    return "%s model of %d layers of width %d%s"
        .formatted(model.name(), model.layers(), model.width(), isClosed ? " <closed>" : "");
  }
}
