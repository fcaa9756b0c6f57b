/**
 * Running array code as a graph: {@linkplain dev.tenure.graph.Deferred lazily}, as a {@linkplain
 * dev.tenure.graph.Symbol saved function}, or {@linkplain dev.tenure.graph.Transforms compiled and
 * differentiated}.
 */
@NullMarked
package dev.tenure.graph;

import org.jspecify.annotations.NullMarked;
