/** Ownership, the collector backstop and the native methods. None of this is API. */
@NullMarked
package dev.tenure.internal;

import org.jspecify.annotations.NullMarked;
