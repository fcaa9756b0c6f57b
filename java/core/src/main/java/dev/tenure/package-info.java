/**
 * Arrays, and the scopes that own them. Start with {@link dev.tenure.ND}, {@link
 * dev.tenure.NDArray} and {@link dev.tenure.ResourceScope}.
 */
@NullMarked
package dev.tenure;

import org.jspecify.annotations.NullMarked;
