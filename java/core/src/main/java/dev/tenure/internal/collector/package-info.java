/** The backstop, which frees what became unreachable without being closed. */
@NullMarked
package dev.tenure.internal.collector;

import org.jspecify.annotations.NullMarked;
