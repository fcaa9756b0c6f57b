package dev.tenure.examples.models;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.PrintStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;

/**
 * Fetches files from the Hugging Face hub into a cache, which it shares with Python's {@code
 * huggingface_hub}.
 *
 * <p>A model stays at the commit that was first fetched, so its files always belong together, and a
 * cached one needs no network.
 */
record Hub(String endpoint, Path cache, boolean offline, Client client, PrintStream progress) {
  private static final Pattern FILE_NAME = Pattern.compile("\\w[\\w.-]*(/\\w[\\w.-]*)*");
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
        new Client(
            Duration.ofSeconds(Long.parseLong(seconds)),
            Duration.ofSeconds(2),
            inEitherCase(environment, "HTTPS_PROXY").map(Hub::proxyAt).orElse(null),
            List.of(inEitherCase(environment, "NO_PROXY").orElse("").strip().split("\\s*,\\s*"))),
        progress);
  }

  private static URI proxyAt(String address) {
    try {
      return new URI(address.contains("://") ? address : "http://" + address)
          .parseServerAuthority();
    } catch (URISyntaxException cause) {
      // The value may hold a password.
      throw new IllegalArgumentException(
          "HTTPS_PROXY must be a URL such as http://host:port", cause);
    }
  }

  private static Optional<String> inEitherCase(Map<String, String> environment, String name) {
    return setting(environment, name.toLowerCase(Locale.ROOT)).or(() -> setting(environment, name));
  }

  private static Optional<String> setting(Map<String, String> environment, String name) {
    return Optional.ofNullable(environment.get(name)).filter(value -> !value.isBlank());
  }

  /** Returns a model's file in the cache, after downloading it if it is not there. */
  Path fetch(String model, String file) throws IOException {
    if (!FILE_NAME.matcher(file).matches()) {
      throw new IOException("'%s' cannot be the name of a file of %s".formatted(file, model));
    }
    Path cached = place(model, "snapshots", revision(model), file);
    if (Files.exists(cached)) {
      return cached;
    }
    if (offline) {
      throw new IOException(
          "%s of %s is not in %s, and HF_HUB_OFFLINE is set".formatted(file, model, cache));
    }
    try {
      return download(model, file);
    } catch (IOException cause) {
      throw new IOException(
          "cannot fetch %s of %s from %s: %s".formatted(file, model, endpoint, Failures.why(cause)),
          cause);
    }
  }

  /** As {@link #fetch}, and says whether the model has the file. That it has not is cached too. */
  boolean fetchIfThere(String model, String file) throws IOException {
    Path absence = place(model, ".no_exist", revision(model), file);
    if (offline || Files.exists(absence)) {
      return Files.exists(place(model, "snapshots", revision(model), file));
    }
    try {
      fetch(model, file);
      return true;
    } catch (IOException failure) {
      if (!(failure.getCause() instanceof Download.Refused refused)) {
        throw failure;
      }
      // Some mirrors forbid what they lack. But so does the hub for a while, or without a token.
      if (refused.status == 404) {
        Files.createDirectories(absence.getParent());
        Files.writeString(absence, "");
      }
      return false;
    }
  }

  private Path download(String model, String file) throws IOException {
    try (CloseableHttpClient http = client.open()) {
      Download download = Download.of(http, url(model, revision(model), file));
      Path target = place(model, "snapshots", download.commit(), file);
      Path part = target.resolveSibling("." + target.getFileName() + ".part");
      Files.createDirectories(target.getParent());
      // Another process that is fetching it holds the lock, and moves the file when it is whole.
      try (FileChannel channel = FileChannel.open(part, CREATE, READ, WRITE);
          FileLock lock = channel.lock()) {
        try {
          if (!Files.exists(target)) {
            download.complete(
                http,
                url(model, download.commit(), file),
                channel,
                new Progress(model + "/" + file, progress));
            Files.move(part, target, ATOMIC_MOVE);
          }
        } finally {
          if (channel.size() == 0) {
            Files.deleteIfExists(part);
          }
        }
      }
      if (!Files.exists(ref(model))) {
        Path draft =
            Files.createDirectories(ref(model).getParent()).resolve("." + UUID.randomUUID());
        Files.move(Files.writeString(draft, download.commit()), ref(model), ATOMIC_MOVE);
      }
      return target;
    }
  }

  private String revision(String model) throws IOException {
    return Files.exists(ref(model)) ? Files.readString(ref(model)).strip() : "main";
  }

  private Path ref(String model) {
    return place(model, "refs", "main");
  }

  private Path place(String model, String... names) {
    return cache.resolve(Path.of("models--" + model.replace("/", "--"), names));
  }

  private String url(String model, String revision, String file) {
    return String.join("/", endpoint, model, "resolve", revision, file);
  }
}
