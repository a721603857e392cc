package dev.refinery.model.stored;

/**
 * Refinery's entries in a snapshot's summary. All but {@link #RETRACTED} make up the {@code Stamp},
 * which {@code TableChange} puts on each snapshot, and the newest in the table's properties too.
 */
public enum SummaryKey {
  /** The id of the commit in the job's log. */
  COMMIT("refinery.commit"),
  /** The line of Flink state; a job that starts over begins a new one. */
  EPOCH("refinery.epoch"),
  /** The id of the Flink checkpoint. */
  CHECKPOINT("refinery.checkpoint"),
  /** The id of that checkpoint's files, by which they are committed once. */
  BATCH("refinery.batch"),
  /** The table's live rows. */
  ROWS("refinery.rows"),
  /** How far each source's partitions had been read. */
  OFFSETS("refinery.offsets"),
  /** {@code Retracted}: the files with copies of the rows that the snapshot deleted. */
  RETRACTED("refinery.retracted");

  private final String key;

  SummaryKey(String key) {
    this.key = key;
  }

  public String key() {
    return key;
  }
}
