package dev.tenure.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenure.FormatException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What a tokenizer is made from.
 *
 * @param origin the file, for errors
 * @param json the contents of a {@code tokenizer.json}
 * @param template the chat template, or the empty string
 * @param roles the spelling of tokens by their names in templates, such as {@code eos_token}
 */
@SuppressWarnings("ArrayRecordComponent") // It is only passed on.
record TokenizerSource(Path origin, byte[] json, String template, Map<String, String> roles) {
  static final String FILE = "tokenizer.json";

  /** Reads a {@code tokenizer.json}, and the settings and the template that lie beside it. */
  static TokenizerSource ofJson(Path file) throws IOException {
    byte[] json = Settings.bytesOf(file);
    int start = json.length >= 3 && json[0] == (byte) 0xEF ? 3 : 0; // A byte-order mark.
    Settings config = Settings.read(file.resolveSibling("tokenizer_config.json"));
    Map<String, String> roles = new HashMap<>();
    for (Settings from :
        List.of(Settings.read(file.resolveSibling("special_tokens_map.json")), config)) {
      for (String role : List.of("bos_token", "eos_token", "pad_token", "unk_token", "sep_token")) {
        if (from.has(role)) {
          roles.put(
              role,
              from.raw(role) instanceof String text ? text : from.object(role).text("content", ""));
        }
      }
    }
    Path own = file.resolveSibling("chat_template.jinja");
    String template =
        Files.exists(own) ? new String(Settings.bytesOf(own), UTF_8) : templateIn(config);
    // Python reads a template as text, with any line endings, and so they are no part of a prompt.
    template = template.replace("\r\n", "\n").replaceFirst("^\uFEFF", "");
    return new TokenizerSource(file, Arrays.copyOfRange(json, start, json.length), template, roles);
  }

  private static String templateIn(Settings config) throws FormatException {
    if (config.raw("chat_template") instanceof List<?> named) {
      for (Object one : named) {
        if (one instanceof Map<?, ?> entry && "default".equals(entry.get("name"))) {
          return String.valueOf(entry.get("template"));
        }
      }
      return "";
    }
    return config.text("chat_template", "");
  }
}
