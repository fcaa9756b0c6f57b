package dev.tenure.examples.models;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tenure.FormatException;
import java.io.IOException;
import java.nio.file.Path;

/** The settings in a model's {@code config.json}. */
record Config(Path file, JsonNode json) {
  /** Reads the settings, and checks that they are those of a model of the given type. */
  static Config load(ModelFiles files, String type) throws IOException {
    Path file = files.get("config.json");
    Config config;
    try {
      config = new Config(file, new ObjectMapper().readTree(file.toFile()));
    } catch (JacksonException cause) {
      throw new FormatException(file + " is not JSON: " + cause.getOriginalMessage());
    }
    if (!config.json.has("model_type")) {
      throw config.bad("model_type", type);
    }
    config.expect("model_type", type);
    return config;
  }

  /** Refuses a variant of the architecture that would otherwise run and give wrong answers. */
  void expect(String key, String value) throws FormatException {
    if (!json.path(key).asText(value).equals(value)) {
      throw bad(key, value);
    }
  }

  int count(String key) throws FormatException {
    if (!json.path(key).isInt() || json.path(key).intValue() < 1) {
      throw bad(key, "a positive integer");
    }
    return json.path(key).intValue();
  }

  int divisor(String key, int multiple) throws FormatException {
    if (multiple % count(key) != 0) {
      throw bad(key, "a divisor of " + multiple);
    }
    return count(key);
  }

  double number(String key) throws FormatException {
    if (!json.path(key).isNumber()) {
      throw bad(key, "a number");
    }
    return json.path(key).doubleValue();
  }

  private FormatException bad(String key, String wanted) {
    Object found = json.has(key) ? json.path(key) : "missing";
    return new FormatException(
        "%s: %s is %s, and this example needs %s".formatted(file, key, found, wanted));
  }
}
