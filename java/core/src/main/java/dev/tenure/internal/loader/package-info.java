/** Finding, unpacking and linking the native library. */
@NullMarked
package dev.tenure.internal.loader;

import org.jspecify.annotations.NullMarked;
