/** What joins the API to the packages below this one. None of them is API. */
@NullMarked
package dev.tenure.internal;

import org.jspecify.annotations.NullMarked;
