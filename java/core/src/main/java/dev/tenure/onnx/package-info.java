/** Import and export of ONNX models. */
@NullMarked
package dev.tenure.onnx;

import org.jspecify.annotations.NullMarked;
