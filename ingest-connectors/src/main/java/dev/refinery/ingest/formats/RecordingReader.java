package dev.refinery.ingest.formats;

import dev.refinery.schemas.record.Document;
import java.io.IOException;
import java.io.Reader;

/**
 * Keeps what a parser has read since the current record began. That gives the record's exact text,
 * and bounds the memory that a record without an end can take.
 */
final class RecordingReader extends Reader {
  private static final int READ_AHEAD_CHARS_MAX = 1 << 16;

  /** The record that starts at the last released position is over the size limit. */
  static final class TooLarge extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  private final Reader input;
  private final StringBuilder kept = new StringBuilder();
  private long keptFrom;
  private long neededFrom;

  RecordingReader(Reader input) {
    this.input = input;
  }

  /** Nothing before this position will be asked for. */
  void release(long position) {
    neededFrom = position;
  }

  /** How many characters have been read. */
  long position() {
    return keptFrom + kept.length();
  }

  String text(long start, long end) {
    return kept.substring((int) (start - keptFrom), (int) (end - keptFrom));
  }

  @Override
  public int read(char[] buffer, int offset, int length) throws IOException {
    kept.delete(0, (int) (neededFrom - keptFrom));
    keptFrom = neededFrom;
    if (kept.length() > Document.MAX_BYTES + READ_AHEAD_CHARS_MAX) {
      throw new TooLarge();
    }
    int count = input.read(buffer, offset, length);
    if (count > 0) {
      kept.append(String.valueOf(buffer, offset, count));
    }
    return count;
  }

  @Override
  public void close() throws IOException {
    input.close();
  }
}
