package dev.tenure.examples.models;

import static dev.tenure.Checks.assertFails;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Fetches from a stand-in for the hub, which redirects to a file's content as the real one does.
 */
class HubTest {
  private static final String COMMIT = "0123456789".repeat(4);
  private static final String SHA_256_OF_ABC =
      "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

  @TempDir Path home;

  private final ByteArrayOutputStream printed = new ByteArrayOutputStream();
  private final PrintStream progress = new PrintStream(printed, true, UTF_8);
  private final List<String> requests = new CopyOnWriteArrayList<>();
  private volatile String commit = COMMIT;
  private volatile HttpHandler content = sending("abc");
  private HttpServer server;
  private Hub hub;

  @BeforeEach
  void start() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/some/model/", this::redirect);
    server.createContext("/content", exchange -> content.handle(exchange));
    server.start();
    String endpoint = "http://localhost:" + server.getAddress().getPort() + "/";
    hub = Hub.configuredBy(Map.of("HF_ENDPOINT", endpoint, "HF_HOME", home.toString()), progress);
  }

  @AfterEach
  void stop() {
    server.stop(0);
  }

  private void redirect(HttpExchange exchange) throws IOException {
    try (exchange) {
      requests.add(exchange.getRequestMethod() + " " + exchange.getRequestURI());
      exchange.getResponseHeaders().add("X-Repo-Commit", commit);
      exchange.getResponseHeaders().add("X-Linked-ETag", '"' + SHA_256_OF_ABC + '"');
      exchange.getResponseHeaders().add("Location", "/content");
      exchange.getResponseHeaders().add("Connection", "close");
      exchange.sendResponseHeaders(302, -1);
    }
  }

  /** Announces three bytes, whatever it sends. */
  private static HttpHandler sending(String text) {
    return exchange -> {
      try (exchange) {
        exchange.sendResponseHeaders(200, 3);
        exchange.getResponseBody().write(text.getBytes(UTF_8));
        exchange.getResponseBody().flush();
      }
    };
  }

  private void assertFailsAndKeepsNothing(Hub from, String model, String why) throws IOException {
    assertFails(IOException.class, () -> from.fetch(model, "weights"), "weights of " + model, why);
    try (Stream<Path> paths = Files.walk(home)) {
      assertEquals(List.of(), paths.filter(Files::isRegularFile).toList());
    }
  }

  @Test
  void downloadsOnceToWherePythonLooks() throws IOException {
    Path file = hub.fetch("some/model", "weights");
    assertEquals(home.resolve("hub/models--some--model/snapshots/" + COMMIT + "/weights"), file);
    assertEquals("abc", Files.readString(file));
    assertEquals(COMMIT, Files.readString(home.resolve("hub/models--some--model/refs/main")));

    requests.clear();
    assertEquals(file, hub.fetch("some/model", "weights"));
    assertEquals(List.of(), requests);
    assertEquals("Downloading some/model/weights 100%", printed.toString(UTF_8).strip());
  }

  @Test
  void laterFilesComeFromTheCommitOfTheFirst() throws IOException {
    hub.fetch("some/model", "weights");
    requests.clear();
    hub.fetch("some/model", "more/weights");
    String path = "/some/model/resolve/" + COMMIT + "/more/weights";
    assertEquals(List.of("HEAD " + path, "GET " + path), requests);
  }

  @Test
  void aBrokenDownloadLeavesNothingAndCanBeRetried() throws IOException {
    content = sending("ab");
    assertFailsAndKeepsNothing(hub, "some/model", "broke off after 2 of 3 bytes");
    content = sending("abd");
    assertFailsAndKeepsNothing(hub, "some/model", "does not match its checksum");
    content = exchange -> exchange.sendResponseHeaders(503, -1);
    assertFailsAndKeepsNothing(hub, "some/model", "HTTP 503");
    content = sending("abc");
    assertEquals("abc", Files.readString(hub.fetch("some/model", "weights")));
  }

  @Test
  void aStalledDownloadGivesUp() throws IOException {
    content = exchange -> exchange.sendResponseHeaders(200, 3);
    Hub impatient = new Hub(hub.endpoint(), hub.cache(), false, Duration.ofMillis(200), progress);
    assertFailsAndKeepsNothing(impatient, "some/model", "timed out");
  }

  @Test
  void refusesAnUnknownModelAndACommitThatIsNone() throws IOException {
    assertFailsAndKeepsNothing(hub, "other/model", "no such public file (HTTP 404)");
    commit = "../elsewhere";
    assertFailsAndKeepsNothing(hub, "some/model", "names no commit");
  }

  @Test
  void offlineItUsesTheCacheAlone() throws IOException {
    Map<String, String> environment =
        Map.of(
            "HF_ENDPOINT", hub.endpoint(),
            "HF_HUB_CACHE", hub.cache().toString(),
            "HF_HUB_OFFLINE", "1");
    Hub offline = Hub.configuredBy(environment, progress);
    assertFailsAndKeepsNothing(offline, "some/model", "HF_HUB_OFFLINE is set");
    assertEquals(List.of(), requests);
    assertEquals(hub.fetch("some/model", "weights"), offline.fetch("some/model", "weights"));
  }

  @Test
  void namesAVariableThatMakesNoSense() {
    for (String name : List.of("HF_ENDPOINT", "HF_HUB_DOWNLOAD_TIMEOUT")) {
      assertFails(
          IllegalArgumentException.class,
          () -> Hub.configuredBy(Map.of(name, "soon"), progress),
          name,
          "'soon'");
    }
  }
}
