package dev.tenure.text;

import dev.tenure.FormatException;
import java.nio.file.Path;
import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Writes the {@code tokenizer.json} that the metadata of a GGUF file was made from. */
final class GgufVocabulary {
  // GGUF's types of token.
  private static final int NORMAL = 1;
  private static final int UNKNOWN = 2;
  private static final int CONTROL = 3;
  private static final int USER_DEFINED = 4;

  /** How Llama 3 and Qwen cut text into words. They differ in how many digits stay together. */
  private static final String WORDS =
      "(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\\r"
          + "\\n"
          + "\\p{L}\\p{N}]?\\p{L}+|%s| ?[^\\s\\p{L}\\p{N}]+[\\r"
          + "\\n"
          + "]*|\\s*[\\r"
          + "\\n"
          + "]+|\\s+(?!\\S)|\\s+";

  /** How Mistral's Tekken does, which also cuts where the case changes. */
  private static final String CASED_WORDS =
      "%1$s%2$s*%3$s+|%1$s%2$s+%3$s*|\\p{N}| ?[^\\s\\p{L}\\p{N}]+[\\r\\n/]*|\\s*[\\r\\n]+|\\s+(?!\\S)|\\s+"
          .formatted(
              "[^\\r\\n\\p{L}\\p{N}]?",
              "[\\p{Lu}\\p{Lt}\\p{Lm}\\p{Lo}\\p{M}]",
              "[\\p{Ll}\\p{Lm}\\p{Lo}\\p{M}]");

  /** Stands for a space in SentencePiece. */
  private static final String SPACE = "\u2581";

  /** No longer token is taken apart into merges, which costs the square of its length. */
  private static final int LONGEST_MERGED = 256;

  private final Settings settings;
  private final List<String> tokens;
  private final List<Number> types;
  private final Map<String, String> roles = new HashMap<>();
  private final Map<String, Object> model = new HashMap<>();
  private final Map<String, Object> json = new HashMap<>();

  private GgufVocabulary(Settings metadata) throws FormatException {
    settings = metadata.under("tokenizer.ggml.");
    tokens = settings.list("tokens", String.class);
    types = perToken("token_type", NORMAL);
  }

  static boolean isIn(Settings metadata) throws FormatException {
    return !List.of("none", "no_vocab").contains(metadata.text("tokenizer.ggml.model", "none"));
  }

  static TokenizerSource read(Path file, Settings metadata) throws FormatException {
    GgufVocabulary vocabulary = new GgufVocabulary(metadata);
    vocabulary.describe();
    String template = metadata.text("tokenizer.chat_template", "");
    return new TokenizerSource(file, Settings.toJson(vocabulary.json), template, vocabulary.roles);
  }

  private void describe() throws FormatException {
    for (String role : List.of("bos", "eos", "eot", "eom", "padding", "unknown")) {
      // Some converters write the largest number for a token that is missing.
      if (settings.raw(role + "_token_id") instanceof Long number
          && number >= 0
          && number < tokens.size()) {
        roles.put(role.substring(0, 3) + "_token", tokens.get(number.intValue()));
      }
    }
    boolean addsBeginning =
        switch (settings.text("model", "")) {
          case "gpt2" -> byteLevel();
          case "llama" -> sentencePiece();
          default -> throw settings.refusal("model", "Tenure reads \"gpt2\" and \"llama\"");
        };
    model.putAll(Map.of("type", "BPE", "vocab", numbered()));
    json.put("model", model);
    json.put("added_tokens", addedTokens());
    json.put(
        "post_processor",
        ends(settings.flag("add_bos_token", addsBeginning), settings.flag("add_eos_token", false)));
  }

  /** Returns a view of each token's number, which is made as it is written. */
  private Map<String, Integer> numbered() {
    Set<Map.Entry<String, Integer>> entries =
        new AbstractSet<>() {
          @Override
          public Iterator<Map.Entry<String, Integer>> iterator() {
            return IntStream.range(0, size()).mapToObj(n -> Map.entry(tokens.get(n), n)).iterator();
          }

          @Override
          public int size() {
            return tokens.size();
          }
        };
    return new AbstractMap<>() {
      @Override
      public Set<Map.Entry<String, Integer>> entrySet() {
        return entries;
      }
    };
  }

  /** Says whether such a tokenizer usually begins a text with a token. */
  private boolean byteLevel() throws FormatException {
    String family = settings.text("pre", "default");
    boolean isLlama = List.of("llama-bpe", "llama3", "llama-v3").contains(family);
    boolean takesWholeWords = isLlama || family.equals("tekken");
    List<Object> steps =
        switch (family) {
          case "default", "gpt-2" -> List.of(bytes(true));
          case "smollm", "starcoder" ->
              List.of(step("Digits", "individual_digits", true), bytes(true));
          case "llama-bpe", "llama3", "llama-v3" ->
              List.of(split(WORDS.formatted("\\p{N}{1,3}")), bytes(false));
          case "tekken" -> List.of(split(CASED_WORDS), bytes(false));
          case "qwen2", "deepseek-r1-qwen" -> {
            json.put("normalizer", Map.of("type", "NFC"));
            yield List.of(split(WORDS.formatted("\\p{N}")), bytes(false));
          }
          default ->
              throw settings.refusal(
                  "pre", "Tenure knows gpt-2, smollm, llama-bpe, tekken and qwen2");
        };
    json.put("pre_tokenizer", step("Sequence", "pretokenizers", steps));
    json.put("decoder", bytes(true));
    model.put("merges", settings.list("merges", String.class));
    model.put("ignore_merges", takesWholeWords);
    return takesWholeWords;
  }

  private boolean sentencePiece() throws FormatException {
    List<Object> normalizers = new ArrayList<>(List.of(replace(" ", SPACE)));
    List<Object> decoders =
        new ArrayList<>(
            List.of(replace(SPACE, " "), Map.of("type", "ByteFallback"), Map.of("type", "Fuse")));
    if (settings.flag("add_space_prefix", true)) {
      normalizers.add(0, step("Prepend", "prepend", SPACE));
      decoders.add(Map.of("type", "Strip", "content", " ", "start", 1, "stop", 0));
    }
    json.put("normalizer", step("Sequence", "normalizers", normalizers));
    json.put("decoder", step("Sequence", "decoders", decoders));
    model.putAll(Map.of("merges", mergesByScore(), "byte_fallback", true, "fuse_unk", true));
    if (tokens.contains("<unk>")) {
      model.put("unk_token", "<unk>");
    }
    return true;
  }

  /** SentencePiece joins whichever neighbours make the token with the best score. */
  private List<List<String>> mergesByScore() throws FormatException {
    List<Number> scores = perToken("scores", 0);
    Set<String> known = new HashSet<>(tokens);
    List<List<String>> merges = new ArrayList<>();
    Comparator<Integer> byScore = Comparator.comparingDouble(n -> 0 - scores.get(n).doubleValue());
    for (int n : IntStream.range(0, tokens.size()).boxed().sorted(byScore).toList()) {
      String token = tokens.get(n);
      boolean merged = types.get(n).intValue() == NORMAL && token.length() <= LONGEST_MERGED;
      for (int cut = 1; merged && cut < token.length(); cut++) {
        List<String> halves = List.of(token.substring(0, cut), token.substring(cut));
        if (known.containsAll(halves)) {
          merges.add(halves);
        }
      }
    }
    return merges;
  }

  private List<Number> perToken(String key, Number otherwise) throws FormatException {
    List<Number> values = settings.list(key, Number.class);
    if (!values.isEmpty() && values.size() != tokens.size()) {
      throw settings.error(
          "'tokenizer.ggml.%s' has %d values for %d tokens"
              .formatted(key, values.size(), tokens.size()));
    }
    return values.isEmpty() ? Collections.nCopies(tokens.size(), otherwise) : values;
  }

  private List<Object> addedTokens() {
    List<Object> added = new ArrayList<>();
    for (int n = 0; n < tokens.size(); n++) {
      int type = types.get(n).intValue();
      if (type == UNKNOWN || type == CONTROL || type == USER_DEFINED) {
        Map<String, Object> token =
            new HashMap<>(
                Map.of("id", n, "content", tokens.get(n), "special", type != USER_DEFINED));
        List.of("single_word", "lstrip", "rstrip", "normalized")
            .forEach(key -> token.put(key, false));
        added.add(token);
      }
    }
    return added;
  }

  /** Returns the step that puts a token before a text, after it, or both. */
  private Object ends(boolean before, boolean after) {
    List<Object> pair = new ArrayList<>();
    Map<String, Object> special = new HashMap<>();
    for (String text : List.of("A", "B")) {
      int type = text.equals("A") ? 0 : 1;
      for (String role : List.of(before ? "bos_token" : "", text, after ? "eos_token" : "")) {
        String token = roles.get(role);
        if (role.equals(text)) {
          pair.add(Map.of("Sequence", Map.of("id", text, "type_id", type)));
        } else if (token != null) {
          pair.add(Map.of("SpecialToken", Map.of("id", token, "type_id", type)));
          special.put(
              token,
              Map.of("id", token, "ids", List.of(tokens.indexOf(token)), "tokens", List.of(token)));
        }
      }
    }
    return Map.of(
        "type",
        "TemplateProcessing",
        "single",
        pair.subList(0, pair.size() / 2),
        "pair",
        pair,
        "special_tokens",
        special);
  }

  private static Object step(String type, String key, Object value) {
    return Map.of("type", type, key, value);
  }

  private static Object bytes(boolean splits) {
    return Map.of(
        "type", "ByteLevel", "add_prefix_space", false, "trim_offsets", false, "use_regex", splits);
  }

  private static Object split(String pattern) {
    return Map.of(
        "type",
        "Split",
        "pattern",
        Map.of("Regex", pattern),
        "behavior",
        "Isolated",
        "invert",
        false);
  }

  private static Object replace(String from, String to) {
    return Map.of("type", "Replace", "pattern", Map.of("String", from), "content", to);
  }
}
