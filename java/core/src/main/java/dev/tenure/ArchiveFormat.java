package dev.tenure;

/** A format that holds several arrays by name. */
public enum ArchiveFormat {
  /** NumPy's {@code .npz}: a zip archive of {@code .npy} files. It cannot hold {@code BFLOAT16}. */
  NPZ,
  /** Safetensors, which holds every dtype. */
  SAFETENSORS
}
