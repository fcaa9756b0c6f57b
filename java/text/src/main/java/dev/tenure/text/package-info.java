/**
 * {@linkplain dev.tenure.text.Tokenizer Tokenizers}, and {@linkplain dev.tenure.text.LanguageModel
 * language models} of the Llama family.
 */
@NullMarked
package dev.tenure.text;

import org.jspecify.annotations.NullMarked;
