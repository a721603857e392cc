package dev.refinery.model;

/** Hears how far a long piece of work has come. */
@FunctionalInterface
public interface ProgressListener {
  ProgressListener NONE = (work, records, share) -> {};

  /** A loop over records reports once in this many. */
  int RECORDS_PER_REPORT = 4096;

  /**
   * Reports on the work since its start.
   *
   * @param work such as {@code Landing orders}, and the same in each report
   * @param share of the whole, from 0 to 1; 0 where the whole is not known
   */
  void progress(String work, long records, double share);

  /** The share of a whole that may have been estimated too low, or be nothing. */
  static double share(long done, long whole) {
    return done >= whole ? 1 : (double) done / whole;
  }
}
