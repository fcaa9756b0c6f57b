package dev.tenure.examples.models;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import org.apache.hc.client5.http.classic.methods.HttpGet;
import org.apache.hc.client5.http.classic.methods.HttpHead;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpResponse;

/**
 * One version of a file on the hub, and its transfer.
 *
 * @param etag the SHA-256 of a large file. A small one has another kind, which is not checked.
 */
record Download(String commit, String etag) {
  static final String COMMIT = "X-Repo-Commit";

  /** The body ended early, and what came of it is kept. */
  private static final class Broken extends IOException {
    private static final long serialVersionUID = 1;

    Broken(long received, long size, IOException cause) {
      super(
          "the download broke off after %s bytes (%s). Try again, and it goes on from there."
              .formatted(
                  size < 0 ? Long.toString(received) : received + " of " + size,
                  cause.getMessage()),
          cause);
    }
  }

  /** The hub has no such file, or none that is public. */
  static final class Refused extends IOException {
    private static final long serialVersionUID = 1;

    final int status;

    Refused(int status) {
      super(
          "there is no such public file (HTTP %d). Check the name, or give a folder that exists."
              .formatted(status));
      this.status = status;
    }
  }

  /** Asks the hub about a file. */
  static Download of(CloseableHttpClient client, String url) throws IOException {
    return client.execute(
        new HttpHead(url),
        response -> {
          checkStatus(response);
          String commit = header(response, COMMIT);
          if (!commit.matches("[0-9a-f]{40}")) {
            throw new IOException("the answer names no commit");
          }
          String linked = header(response, "X-Linked-ETag");
          return new Download(
              commit, (linked.isEmpty() ? header(response, "ETag") : linked).replace("\"", ""));
        });
  }

  /**
   * Completes {@code part}, which has the first bytes of the file, and writes it through to the
   * disk.
   */
  void complete(CloseableHttpClient client, String url, FileChannel part, Progress progress)
      throws IOException {
    try (progress) {
      for (long most = part.size(), fruitless = 0; ; ) {
        try {
          resume(client, url, part, progress);
          break;
        } catch (Broken broken) {
          fruitless = part.size() > most ? 0 : fruitless + 1;
          most = Math.max(most, part.size());
          if (fruitless == Client.RETRIES) {
            throw broken;
          }
        }
      }
    }
    if (etag.matches("[0-9a-f]{64}") && !etag.equals(sha256(part))) {
      part.truncate(0);
      throw new IOException("the download does not match its checksum. Try again.");
    }
    part.force(true);
  }

  private static void resume(
      CloseableHttpClient client, String url, FileChannel part, Progress progress)
      throws IOException {
    // One byte is fetched again, so that the range is never empty.
    long start = Math.max(part.size() - 1, 0);
    HttpGet request = new HttpGet(url);
    if (start > 0) {
      request.setHeader("Range", "bytes=" + start + "-");
    }
    client.execute(
        request,
        response -> {
          boolean isRest = header(response, "Content-Range").startsWith("bytes " + start + "-");
          if (response.getCode() == 416 || (response.getCode() == 206 && !isRest)) {
            part.truncate(0);
            throw new Broken(0, -1, new IOException("the server refused the range"));
          }
          checkStatus(response);
          // A server that knows no ranges sends everything.
          copy(response, part.truncate(isRest ? start : 0).position(part.size()), progress);
          return response;
        });
  }

  private static void copy(ClassicHttpResponse response, FileChannel part, Progress progress)
      throws IOException {
    long rest = response.getEntity().getContentLength();
    long size = rest < 0 ? rest : part.size() + rest;
    InputStream in = response.getEntity().getContent();
    byte[] buffer = new byte[1 << 16];
    while (true) {
      int count;
      try {
        count = in.read(buffer);
      } catch (IOException cause) {
        throw new Broken(part.size(), size, cause);
      }
      if (count < 0) {
        return;
      }
      for (ByteBuffer piece = ByteBuffer.wrap(buffer, 0, count); piece.hasRemaining(); ) {
        part.write(piece);
      }
      progress.show(part.position(), size);
    }
  }

  private static String header(HttpResponse response, String name) {
    return response.containsHeader(name) ? response.getFirstHeader(name).getValue() : "";
  }

  private static void checkStatus(HttpResponse response) throws IOException {
    int status = response.getCode();
    // The hub does not tell a missing model from a private one.
    if (status == 401 || status == 403 || status == 404) {
      throw new Refused(status);
    }
    if (status != 200 && status != 206 && !(status / 100 == 3 && response.containsHeader(COMMIT))) {
      throw new IOException("the server answered HTTP " + status);
    }
  }

  private static String sha256(FileChannel file) throws IOException {
    try {
      MessageDigest digest = MessageDigest.getInstance("SHA-256");
      file.position(0);
      for (ByteBuffer buffer = ByteBuffer.allocate(1 << 16); file.read(buffer.clear()) >= 0; ) {
        digest.update(buffer.flip());
      }
      return HexFormat.of().formatHex(digest.digest());
    } catch (NoSuchAlgorithmException cause) {
      throw new AssertionError("every JVM has SHA-256", cause);
    }
  }
}
