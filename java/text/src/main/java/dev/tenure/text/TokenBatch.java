package dev.tenure.text;

import dev.tenure.DType;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.ResourceScope;
import java.util.Arrays;
import java.util.List;

/**
 * Several texts as {@code INT64} arrays with a padded row for each. The arrays belong to the scope
 * in which they were made.
 *
 * @param ids the tokens
 * @param attentionMask 1 for a token, and 0 for padding
 * @param typeIds the {@linkplain Encoding#typeIds type} of each token
 * @param encodings each text's own tokens and offsets
 */
public record TokenBatch(
    NDArray ids, NDArray attentionMask, NDArray typeIds, List<Encoding> encodings) {
  static TokenBatch of(List<Encoding> encodings, EncodeOptions options, long padding) {
    long rows = encodings.size();
    int length = encodings.stream().mapToInt(Encoding::length).reduce(options.least, Math::max);
    return ResourceScope.using(
        () -> {
          NDArray mask = ND.zeros(DType.INT64, rows, length);
          TokenBatch batch = new TokenBatch(mask.add(padding), mask, mask.copy(), encodings);
          for (int row = 0; row < rows; row++) {
            Encoding encoding = encodings.get(row);
            int count = encoding.length();
            long start = (long) row * length + (options.padsLeft ? length - count : 0);
            long[] ones = new long[count];
            Arrays.fill(ones, 1);
            batch.ids.copyFrom(start, encoding.ids(), 0, count);
            batch.attentionMask.copyFrom(start, ones, 0, count);
            batch.typeIds.copyFrom(start, encoding.typeIds(), 0, count);
          }
          return batch;
        });
  }
}
