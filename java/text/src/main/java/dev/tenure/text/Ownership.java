package dev.tenure.text;

import dev.tenure.Body;
import dev.tenure.NativeResource;
import dev.tenure.ResourceScope;
import dev.tenure.graph.Deferred;
import dev.tenure.internal.TextBridge;

/** Gives scopes the resources of this package, each of which owns its own arrays. */
final class Ownership {
  private Ownership() {}

  static <T extends NativeResource> T inCurrentScope(T resource) {
    TextBridge.move(resource, true);
    return resource;
  }

  static <T extends NativeResource> T inNoScope(T resource) {
    TextBridge.move(resource, false);
    return resource;
  }

  /**
   * Runs {@code body} at once and in no workspace. What it returns is in no scope, and the rest is
   * freed.
   */
  static <T, E extends Exception> T apart(Body<T, E> body) throws E {
    return ResourceScope.unscoped(() -> Deferred.paused(() -> ResourceScope.using(body)));
  }
}
