package dev.tenure.examples.models;

import static dev.tenure.Checks.assertFails;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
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
    hub = impatient(hub, hub.client().timeout());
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
  void aWrongChecksumLeavesNothingAndCanBeRetried() throws IOException {
    content = sending("abd");
    assertFailsAndKeepsNothing(hub, "some/model", "does not match its checksum");
    content = sending("abc");
    assertEquals("abc", Files.readString(hub.fetch("some/model", "weights")));
  }

  @Test
  void aBrokenDownloadGoesOnWhereItStopped() throws IOException {
    content = sending("ab");
    assertFails(
        IOException.class,
        () -> hub.fetch("some/model", "weights"),
        "broke off after 2 of 3 bytes");
    List<String> ranges = new CopyOnWriteArrayList<>();
    content =
        exchange -> {
          try (exchange) {
            ranges.add(exchange.getRequestHeaders().getFirst("Range"));
            exchange.getResponseHeaders().add("Content-Range", "bytes 1-2/3");
            exchange.sendResponseHeaders(206, 2);
            exchange.getResponseBody().write("bc".getBytes(UTF_8));
          }
        };
    assertEquals("abc", Files.readString(hub.fetch("some/model", "weights")));
    assertEquals(List.of("bytes=1-"), ranges);
  }

  @Test
  void busyAndFailingServersAreAskedAgain() throws IOException {
    Iterator<HttpHandler> answers =
        List.of(status(429), status(500), sending("ab"), status(503), sending("abc")).iterator();
    content = exchange -> answers.next().handle(exchange);
    assertEquals("abc", Files.readString(hub.fetch("some/model", "weights")));
  }

  private static HttpHandler status(int code) {
    return exchange -> {
      try (exchange) {
        exchange.sendResponseHeaders(code, -1);
      }
    };
  }

  @Test
  void aServerThatKeepsFailingOrStallsIsGivenUp() throws IOException {
    content = status(503);
    assertFailsAndKeepsNothing(hub, "some/model", "HTTP 503");
    content = exchange -> exchange.sendResponseHeaders(200, 3);
    assertFailsAndKeepsNothing(impatient(hub, Duration.ofMillis(200)), "some/model", "timed out");
  }

  private Hub impatient(Hub patient, Duration timeout) {
    Client client =
        new Client(
            timeout, Duration.ofMillis(1), patient.client().proxy(), patient.client().unproxied());
    return new Hub(patient.endpoint(), patient.cache(), false, client, progress);
  }

  @Test
  void aRenamedModelIsFollowed() throws IOException {
    server.createContext(
        "/old/name/",
        exchange -> {
          exchange
              .getResponseHeaders()
              .add(
                  "Location", exchange.getRequestURI().getPath().replace("old/name", "some/model"));
          exchange.getResponseHeaders().add("Connection", "close");
          status(307).handle(exchange);
        });
    assertEquals("abc", Files.readString(hub.fetch("old/name", "weights")));
  }

  @Test
  void httpsGoesThroughTheProxy() throws Exception {
    try (ServerSocket proxy = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      var asked =
          new FutureTask<>(
              () -> {
                try (Socket socket = proxy.accept()) {
                  var lines =
                      new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
                  List<String> request = lines.lines().takeWhile(line -> !line.isEmpty()).toList();
                  socket
                      .getOutputStream()
                      .write("HTTP/1.1 418 No\r\nContent-Length: 0\r\n\r\n".getBytes(UTF_8));
                  return request.get(0);
                }
              });
      new Thread(asked).start();
      String host = "localhost:" + server.getAddress().getPort();
      Map<String, String> environment =
          Map.of(
              "HF_ENDPOINT",
              "https://" + host,
              "HF_HOME",
              home.toString(),
              "HTTPS_PROXY",
              "localhost:" + proxy.getLocalPort(),
              "NO_PROXY",
              "inner, .corp");
      Hub behind = Hub.configuredBy(environment, progress);
      assertFailsAndKeepsNothing(behind, "some/model", "418");
      assertEquals("CONNECT " + host + " HTTP/1.1", asked.get());
      assertEquals(
          List.of(true, true, false),
          Stream.of("inner", "a.corp", "winner").map(behind.client()::isDirect).toList());
    }
  }

  @Test
  void aFileThatAModelLacksIsAskedForOnce() throws IOException {
    hub.fetch("some/model", "weights");
    content = status(404);
    assertFalse(hub.fetchIfThere("some/model", "extra"));
    requests.clear();
    assertFalse(hub.fetchIfThere("some/model", "extra"));
    assertTrue(hub.fetchIfThere("some/model", "weights"));
    assertEquals(List.of(), requests);
    assertFails(
        IOException.class, () -> hub.fetch("some/model", "../outside"), "cannot be the name");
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
