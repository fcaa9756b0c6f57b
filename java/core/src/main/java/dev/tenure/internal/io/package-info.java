/** Paths and streams, on their way to native code. */
@NullMarked
package dev.tenure.internal.io;

import org.jspecify.annotations.NullMarked;
