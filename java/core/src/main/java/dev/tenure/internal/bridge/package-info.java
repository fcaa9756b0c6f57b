/** The native methods, and the exceptions that their errors become. */
@NullMarked
package dev.tenure.internal.bridge;

import org.jspecify.annotations.NullMarked;
