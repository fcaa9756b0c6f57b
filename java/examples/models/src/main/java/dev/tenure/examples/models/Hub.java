package dev.tenure.examples.models;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;

/**
 * Fetches files from the Hugging Face hub into a cache, which it shares with Python's {@code
 * huggingface_hub}.
 *
 * <p>A model stays at the commit that was first fetched, so its files always belong together, and a
 * cached one needs no network.
 */
record Hub(String endpoint, Path cache, boolean offline, Duration timeout, PrintStream progress) {
  private static final Pattern MODEL_NAME = Pattern.compile("\\w[\\w.-]*/\\w[\\w.-]*");

  static boolean isModelName(String name) {
    return MODEL_NAME.matcher(name).matches();
  }

  /** Reads the environment variables that {@code huggingface_hub} does. */
  static Hub configuredBy(Map<String, String> environment, PrintStream progress) {
    Path cache =
        setting(environment, "HF_HUB_CACHE")
            .map(Path::of)
            .or(() -> setting(environment, "HF_HOME").map(home -> Path.of(home, "hub")))
            .or(
                () ->
                    setting(environment, "XDG_CACHE_HOME").map(x -> Path.of(x, "huggingface/hub")))
            .orElse(Path.of(System.getProperty("user.home"), ".cache/huggingface/hub"));
    String endpoint = setting(environment, "HF_ENDPOINT").orElse("https://huggingface.co");
    if (!endpoint.matches("https?://\\S+")) {
      throw new IllegalArgumentException("HF_ENDPOINT must be an HTTP URL, not '" + endpoint + "'");
    }
    String seconds = setting(environment, "HF_HUB_DOWNLOAD_TIMEOUT").orElse("30");
    if (!seconds.matches("\\d{1,6}")) {
      throw new IllegalArgumentException(
          "HF_HUB_DOWNLOAD_TIMEOUT must be a number of seconds, not '" + seconds + "'");
    }
    return new Hub(
        endpoint.replaceFirst("/+$", ""),
        cache,
        setting(environment, "HF_HUB_OFFLINE").orElse("").matches("(?i)1|on|yes|true"),
        Duration.ofSeconds(Long.parseLong(seconds)),
        progress);
  }

  private static Optional<String> setting(Map<String, String> environment, String name) {
    return Optional.ofNullable(environment.get(name)).filter(value -> !value.isBlank());
  }

  /** Returns a model's file in the cache, after downloading it if it is not there. */
  Path fetch(String model, String file) throws IOException {
    Path home = cache.resolve("models--" + model.replace("/", "--"));
    Path ref = home.resolve("refs/main");
    boolean pinned = Files.exists(ref);
    String revision = pinned ? Files.readString(ref).strip() : "main";
    Path cached = home.resolve("snapshots").resolve(revision).resolve(file);
    if (Files.exists(cached)) {
      return cached;
    }
    if (offline) {
      throw new IOException(
          "%s of %s is not in %s, and HF_HUB_OFFLINE is set".formatted(file, model, cache));
    }
    try {
      Download download =
          Download.of(String.join("/", endpoint, model, "resolve", revision, file), timeout);
      Path target = home.resolve("snapshots").resolve(download.commit()).resolve(file);
      atomically(target, part -> download.saveTo(part, new Progress(model + "/" + file, progress)));
      if (!pinned) {
        atomically(ref, part -> Files.writeString(part, download.commit()));
      }
      return target;
    } catch (IOException cause) {
      throw new IOException(
          "cannot fetch %s of %s from %s: %s".formatted(file, model, endpoint, Failures.why(cause)),
          cause);
    }
  }

  @FunctionalInterface
  private interface Writer {
    void writeTo(Path file) throws IOException;
  }

  /** Makes a file appear whole or not at all, also to another process that is fetching it. */
  private static void atomically(Path target, Writer writer) throws IOException {
    Path part = target.resolveSibling("." + UUID.randomUUID() + ".part");
    Files.createDirectories(target.getParent());
    part.toFile().deleteOnExit(); // Ctrl-C runs no finally block.
    try {
      writer.writeTo(part);
      Files.move(part, target, ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(part);
    }
  }
}
