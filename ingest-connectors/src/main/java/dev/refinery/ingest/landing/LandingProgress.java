package dev.refinery.ingest.landing;

import dev.refinery.ingest.files.FoundFile;
import dev.refinery.model.ProgressListener;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;

/**
 * How far the landing of a source's files has come. Each file is read twice, to check it and to
 * send it, and either reading counts by the file's size.
 */
final class LandingProgress {
  /** A shorter check is over before anyone could read about it. */
  private static final long CHECKED_RECORDS_MIN = 100_000;

  private final ProgressListener listener;
  private final String landing;
  private final String checking;
  private final Set<FoundFile> expected = new HashSet<>();
  private long bytesToRead;
  private long bytesRead;
  private long recordsSent;

  /** Files with a known name and new content join {@code newFiles} once they are checked. */
  LandingProgress(ProgressListener listener, String source, Collection<FoundFile> newFiles) {
    this.listener = listener;
    landing = "Landing " + source;
    checking = "Checking a file of " + source;
    newFiles.forEach(this::expect);
  }

  private void expect(FoundFile file) {
    if (expected.add(file)) {
      bytesToRead += 2 * file.size();
    }
  }

  void checking(long row) {
    if (row % ProgressListener.RECORDS_PER_REPORT == 0 && row >= CHECKED_RECORDS_MIN) {
      listener.progress(checking, row, 0);
    }
  }

  void checked(FoundFile file) {
    expect(file);
    bytesRead += file.size();
    report(0, 0);
  }

  void sending(PlannedLanding planned, long sent) {
    if (sent % ProgressListener.RECORDS_PER_REPORT == 0) {
      double share = ProgressListener.share(sent, planned.rows().count());
      report(sent, Math.round(planned.file().size() * share));
    }
  }

  void sent(PlannedLanding planned) {
    bytesRead += planned.file().size();
    recordsSent += planned.rows().count();
    report(0, 0);
  }

  private void report(long moreRecords, long moreBytes) {
    listener.progress(
        landing,
        recordsSent + moreRecords,
        ProgressListener.share(bytesRead + moreBytes, bytesToRead));
  }
}
