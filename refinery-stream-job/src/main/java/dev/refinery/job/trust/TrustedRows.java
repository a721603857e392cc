package dev.refinery.job.trust;

import dev.refinery.lake.Offsets;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.model.Advice;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.FileScanTask;
import org.jspecify.annotations.Nullable;

/**
 * What to work a source, or its history, out from: stored tables for some records, and the raw
 * layer for the rest.
 *
 * @param tables the stored tables to read, if any
 * @param rawFiles the raw table's files that may hold the rest
 * @param until a table may have rows up to here, so no commit may cover less
 * @param advice on the choice
 */
public record TrustedRows(
    TrustedRecords records,
    Map<SourceTable, TableSnapshot> tables,
    TableSnapshot raw,
    List<FileScanTask> rawFiles,
    Offsets until,
    @Nullable Advice advice) {
  /** For records that are given, and nothing stored. */
  public static TrustedRows none(TableSnapshot raw) {
    return new TrustedRows(TrustedRecords.NONE, Map.of(), raw, List.of(), Offsets.NONE, null);
  }
}
