/** Memory reports, allocation sites and Flight Recorder events. */
@NullMarked
package dev.tenure.internal.diagnostics;

import org.jspecify.annotations.NullMarked;
