package dev.refinery.job.scan;

import dev.refinery.model.ProgressListener;

/** How far a schema scan has come with one source's records. It may have to read them again. */
final class ScanProgress {
  private final ProgressListener listener;
  private final String work;
  private final long rawRecords;
  private final long newRecords;
  private long expected;
  private long read;

  ScanProgress(ProgressListener listener, String source, long rawRecords, long newRecords) {
    this.listener = listener;
    work = "Finding the types of " + source;
    this.rawRecords = rawRecords;
    this.newRecords = newRecords;
  }

  void startPass(boolean withRawRecords) {
    expected = newRecords + (withRawRecords ? rawRecords : 0);
    read = 0;
  }

  void countRecord() {
    if (++read % ProgressListener.RECORDS_PER_REPORT == 0) {
      listener.progress(work, read, ProgressListener.share(read, expected));
    }
  }
}
