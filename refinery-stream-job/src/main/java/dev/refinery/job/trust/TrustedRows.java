package dev.refinery.job.trust;

import dev.refinery.lake.Offsets;
import dev.refinery.lake.OutsideChanges;
import dev.refinery.lake.Stamp;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.model.Advice;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Snapshot;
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

  /** The snapshot of the source's table, if each of its rows is trusted as it is. */
  public Optional<Long> wholeSnapshot(String source) {
    return Optional.ofNullable(tables.get(SourceTable.ROWS))
        .filter(
            rows ->
                records.replacements().isEmpty()
                    && OutsideChanges.of(rows.table()) != OutsideChanges.CHANGED)
        .filter(
            rows ->
                Stamp.newest(rows.table())
                    .filter(stamp -> records.before().covers(stamp.offsets().of(source)))
                    .isPresent())
        .map(TableSnapshot::snapshot)
        .map(Snapshot::snapshotId);
  }
}
