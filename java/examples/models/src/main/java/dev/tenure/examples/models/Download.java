package dev.tenure.examples.models;

import static java.util.Objects.requireNonNullElse;

import java.io.EOFException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.HexFormat;

/**
 * One file on the hub, and its transfer over HTTP.
 *
 * @param etag the SHA-256 of a large file. A small one has another kind, which is not checked.
 */
record Download(URI address, Duration timeout, String commit, String etag) {
  /** Asks the hub about a file. */
  static Download of(String url, Duration timeout) throws IOException {
    URI address = URI.create(url);
    HttpURLConnection head = open(address, timeout);
    try {
      head.setRequestMethod("HEAD");
      // The hub describes a file in the very response that redirects to its content.
      head.setInstanceFollowRedirects(false);
      checkStatus(head);
      String commit = requireNonNullElse(head.getHeaderField("X-Repo-Commit"), "");
      if (!commit.matches("[0-9a-f]{40}")) {
        throw new IOException("the answer names no commit. Has the model been renamed?");
      }
      String own = requireNonNullElse(head.getHeaderField("ETag"), "");
      String etag = requireNonNullElse(head.getHeaderField("X-Linked-ETag"), own);
      return new Download(address, timeout, commit, etag.replace("\"", ""));
    } finally {
      head.disconnect();
    }
  }

  /** Writes the content through to the disk, and throws unless it arrived whole. */
  void saveTo(Path file, Progress progress) throws IOException {
    HttpURLConnection get = open(address, timeout);
    try {
      checkStatus(get);
      long size = get.getContentLengthLong();
      long received = 0;
      MessageDigest digest = sha256();
      try (progress;
          InputStream in = get.getInputStream();
          FileOutputStream out = new FileOutputStream(file.toFile())) {
        byte[] buffer = new byte[1 << 16];
        for (int count; (count = read(in, buffer, received, size)) >= 0; ) {
          out.write(buffer, 0, count);
          digest.update(buffer, 0, count);
          received += count;
          progress.show(received, size);
        }
        out.getFD().sync();
      }
      if (etag.matches("[0-9a-f]{64}") && !etag.equals(HexFormat.of().formatHex(digest.digest()))) {
        throw new IOException("the download does not match its checksum. Try again.");
      }
    } finally {
      get.disconnect();
    }
  }

  /** Some JDKs throw when a body is cut short, and others just end it. */
  private static int read(InputStream in, byte[] buffer, long received, long size)
      throws IOException {
    try {
      int count = in.read(buffer);
      if (count < 0 && received < size) {
        throw new EOFException("Premature EOF");
      }
      return count;
    } catch (IOException cause) {
      String extent = size < 0 ? Long.toString(received) : received + " of " + size;
      throw new IOException(
          "the download broke off after %s bytes (%s). Try again."
              .formatted(extent, cause.getMessage()),
          cause);
    }
  }

  /** Unlike HttpClient, this older API can time out on a body that stalls. */
  private static HttpURLConnection open(URI address, Duration timeout) throws IOException {
    HttpURLConnection connection = (HttpURLConnection) address.toURL().openConnection();
    connection.setConnectTimeout((int) timeout.toMillis());
    connection.setReadTimeout((int) timeout.toMillis());
    return connection;
  }

  private static void checkStatus(HttpURLConnection connection) throws IOException {
    int status = connection.getResponseCode();
    // The hub does not tell a missing model from a private one.
    if (status == 401 || status == 403 || status == 404) {
      throw new IOException(
          "there is no such public file (HTTP %d). Check the name, or give a folder that exists."
              .formatted(status));
    }
    boolean redirected = status / 100 == 3 && !connection.getInstanceFollowRedirects();
    if (status != HttpURLConnection.HTTP_OK && !redirected) {
      throw new IOException("the server answered HTTP " + status);
    }
  }

  private static MessageDigest sha256() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException cause) {
      throw new AssertionError("every JVM has SHA-256", cause);
    }
  }
}
