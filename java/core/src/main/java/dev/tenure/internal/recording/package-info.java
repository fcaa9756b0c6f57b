/** Whether a thread's operations run at once or are recorded. */
@NullMarked
package dev.tenure.internal.recording;

import org.jspecify.annotations.NullMarked;
