package dev.tenure;

import org.jspecify.annotations.Nullable;

/**
 * What the headers of an archive say of one of its members. {@link
 * ND#listMembers(java.nio.file.Path)} gives these.
 *
 * @param name the name by which it is loaded
 * @param storedDtype its dtype as the file spells it, such as {@code <U3} or {@code F8_E4M3}. This
 *     is empty if the member is no array, or its header cannot be read.
 * @param shape its shape, or null if it has none that can be read
 * @param dtype the dtype with which it loads, or null if it cannot be loaded
 * @param problem why it cannot be loaded and what to do about that, or null if it can
 */
public record ArchiveMember(
    String name,
    String storedDtype,
    @Nullable Shape shape,
    @Nullable DType dtype,
    @Nullable String problem) {

  /** Returns whether Tenure can load it. Damage to its elements shows only when they are read. */
  public boolean isReadable() {
    return problem == null;
  }
}
