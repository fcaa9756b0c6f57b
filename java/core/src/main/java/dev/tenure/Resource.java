package dev.tenure;

import dev.tenure.internal.bridge.Native;
import dev.tenure.internal.bridge.Shortage;
import dev.tenure.internal.collector.Collector;
import dev.tenure.internal.recording.Recording;
import dev.tenure.internal.scope.Handle;
import dev.tenure.internal.scope.Watch;
import java.lang.ref.Reference;

/** What an operation can take as an argument: an array, a scalar or a generator. */
abstract class Resource extends ScopedResource {
  Resource(Handle.Kind kind, long id) {
    super(kind, id);
  }

  /** Returns its id, which holds for as long as it is reachable. */
  final long id() {
    return handle().id();
  }

  /**
   * Returns the bits of the one number that it holds, as {@code BOOL}, {@code INT64} or {@code
   * FLOAT64}.
   */
  final long item(DType dtype) {
    Watch.check();
    try {
      return Native.item(idForReading(), Native.code(dtype));
    } catch (Shortage shortage) {
      return Collector.retry(shortage, () -> Native.item(handle.id(), Native.code(dtype)));
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  /** Returns its id, for a call that reads its value. */
  final long idForReading() {
    return Recording.idForReading(handle());
  }

  final void rename(String name) {
    try {
      handle().name(name);
    } finally {
      Reference.reachabilityFence(this);
    }
  }
}
