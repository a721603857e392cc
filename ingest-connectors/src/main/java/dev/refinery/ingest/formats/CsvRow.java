package dev.refinery.ingest.formats;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A row below a CSV file's header.
 *
 * @param line the one on which it starts
 * @param lastGap the line of the last empty row before it, or 0
 * @param misfit null if its fields match the header's names
 */
@SuppressWarnings("ArrayRecordComponent") // Handed on at once, and never compared.
record CsvRow(CsvHeader header, String[] fields, long line, long lastGap, @Nullable Misfit misfit) {
  /**
   * Why a row is a bad record.
   *
   * @param text the row as written
   * @param ended whether a line end follows it
   */
  record Misfit(String reason, String text, boolean ended) {}

  boolean ended() {
    return misfit == null || misfit.ended();
  }

  /** Its first field that is filled. */
  String label() {
    return Arrays.stream(fields)
        .map(String::strip)
        .filter(it -> !it.isEmpty())
        .findFirst()
        .orElse("");
  }

  CellShape shape(int column) {
    return header.isNull(fields[column]) ? CellShape.MISSING : CellShape.of(fields[column]);
  }

  /** With empty fields for those that it lacks. */
  CsvRow padded() {
    String[] all = Arrays.copyOf(fields, header.size());
    Arrays.fill(all, fields.length, all.length, "");
    return header.misfit(all) == null ? new CsvRow(header, all, line, lastGap, null) : this;
  }
}
