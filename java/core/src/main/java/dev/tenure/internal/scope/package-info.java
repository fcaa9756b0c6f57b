/** Who owns each resource, and each thread's scopes and cancellations. */
@NullMarked
package dev.tenure.internal.scope;

import org.jspecify.annotations.NullMarked;
