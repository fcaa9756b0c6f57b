/** Counters, limits and leak reports for native memory, and workspaces that reuse it. */
@NullMarked
package dev.tenure.memory;

import org.jspecify.annotations.NullMarked;
