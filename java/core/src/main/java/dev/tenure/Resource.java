package dev.tenure;

import dev.tenure.internal.Collector;
import dev.tenure.internal.FieldCopies;
import dev.tenure.internal.Handle;
import dev.tenure.internal.Native;
import dev.tenure.internal.Recording;
import dev.tenure.internal.Shortage;
import dev.tenure.internal.Watch;
import java.lang.ref.Reference;

/** What the resources of this package share: the handle by which a scope owns them. */
abstract class Resource {
  /** In another JVM its id would be some other resource's, so no serialiser may copy it. */
  final transient Handle handle;

  /** Makes the handle, which the caller must then have {@linkplain Handle#adopt adopted}. */
  Resource(Handle.Kind kind, long id) {
    this.handle = new Handle(kind, id, this);
  }

  /** Returns its handle. This costs no more than the null check that any use of the field has. */
  final Handle handle() {
    return FieldCopies.require(handle, this);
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

  final void leaveScope() {
    try {
      handle().moveTo(null);
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  final void rename(String name) {
    try {
      handle().name(name);
    } finally {
      Reference.reachabilityFence(this);
    }
  }
}
