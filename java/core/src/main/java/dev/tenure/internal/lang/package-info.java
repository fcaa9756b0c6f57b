/** What the Clojure and Scala layers share. */
@NullMarked
package dev.tenure.internal.lang;

import org.jspecify.annotations.NullMarked;
