/**
 * Runs pretrained transformers on Tenure's public API.
 *
 * <p>The programs are {@code Search} and {@code Generate}, and their models are {@code
 * SentenceEncoder} and {@code Gpt2}. The rest fetches and reads a model's files.
 */
@NullMarked
package dev.tenure.examples.models;

import org.jspecify.annotations.NullMarked;
