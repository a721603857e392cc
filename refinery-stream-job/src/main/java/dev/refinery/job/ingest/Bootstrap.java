package dev.refinery.job.ingest;

import com.google.common.collect.Lists;
import dev.refinery.job.keyed.RowEvents;
import dev.refinery.job.keyed.Tombstones;
import dev.refinery.job.plan.SourcePlan;
import dev.refinery.job.trust.SourceTable;
import dev.refinery.job.trust.TrustedRecords;
import dev.refinery.job.trust.TrustedRows;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.read.RowReader;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.model.Advice;
import dev.refinery.rows.RowShape;
import dev.refinery.runtime.flow.Load;
import dev.refinery.runtime.write.AppendWriter;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.apache.iceberg.FileScanTask;
import org.jspecify.annotations.Nullable;

/**
 * What a job with empty state reads besides Kafka: {@link TrustedRows}, as files for its subtasks
 * to share.
 */
public record Bootstrap(
    List<File> files, TrustedRecords trusted, Offsets until, @Nullable Advice advice)
    implements Serializable {
  public static final Bootstrap NONE =
      new Bootstrap(List.of(), TrustedRecords.NONE, Offsets.NONE, null);

  record File(SourceTable table, RowReader reader, FileScanTask task) implements Serializable {}

  /** Where the rows of a source go. */
  record Sinks(Consumer<RowData> raw, Consumer<RowData> rows, Consumer<RowData> rejects) {}

  public static Bootstrap of(TrustedRows trusted) {
    List<File> files = new ArrayList<>();
    trusted.tables().forEach((table, stored) -> add(table, stored, stored.files(), files));
    add(SourceTable.RAW, trusted.raw(), trusted.rawFiles(), files);
    return new Bootstrap(files, trusted.records(), trusted.until(), trusted.advice());
  }

  private static void add(
      SourceTable table, TableSnapshot stored, List<FileScanTask> tasks, List<File> files) {
    RowReader reader = stored.reader();
    tasks.forEach(task -> files.add(new File(table, reader, task)));
  }

  public boolean isEmpty() {
    return files.isEmpty();
  }

  /** The stored tables stand for the records before these offsets. */
  public Offsets from() {
    return trusted.before();
  }

  /** Tells it from another, as far as what it gives is concerned. */
  public String describe() {
    return TableSnapshot.digest(Lists.transform(files, File::task)) + " " + trusted;
  }

  /** Its files for one subtask to load, each into the handler for its table and columns. */
  List<Load.Piece> pieces(
      TaskInfo task, BiFunction<SourceTable, RowType, Consumer<RowData>> handlers) {
    List<Load.Piece> pieces = new ArrayList<>();
    for (File file : files) {
      boolean own =
          pieces.size() % task.getNumberOfParallelSubtasks() == task.getIndexOfThisSubtask();
      pieces.add(
          new Load.Piece(
              file.task(),
              () -> {
                if (own) {
                  read(file, handlers.apply(file.table(), file.reader().columns()));
                }
                return own;
              }));
    }
    return pieces;
  }

  private void read(File file, Consumer<RowData> handler) {
    RowType stored = file.reader().columns();
    Predicate<RowData> wanted = trusted.replacements().keeps(stored);
    file.reader()
        .read(
            file.task(),
            only(
                file.table() == SourceTable.RAW ? wanted.and(trusted.later(stored)) : wanted,
                handler));
  }

  /**
   * Those of a source's own. A table may be ahead of the trusted records, after a crash between two
   * tables' commits. A key's records can be merged twice; other rows are left to the raw layer.
   */
  List<Load.Piece> pieces(SourcePlan source, TaskInfo task, Sinks sinks) {
    return pieces(task, (table, stored) -> handler(table, stored, source, sinks));
  }

  private Consumer<RowData> handler(
      SourceTable table, RowType stored, SourcePlan source, Sinks sinks) {
    if (table == SourceTable.RAW) {
      return sinks.raw();
    } else if (table == SourceTable.REJECTS) {
      StringData name = StringData.fromString(source.name());
      return only(
          trusted.covers(stored).and(row -> row.getString(0).equals(name)), sinks.rejects());
    }
    Predicate<RowData> wanted =
        source.source().keyed() ? trusted.mergeable(stored) : trusted.covers(stored);
    if (source.hasEvents()) {
      return only(
          wanted.and(RowEvents.standsForEvent(stored)),
          into(sinks.rows(), RowEvents.fromStored(stored, source)));
    } else if (table == SourceTable.TOMBSTONES) {
      Function<RowData, List<RowData>> deletes = Tombstones.records(stored, source);
      return only(wanted, row -> deletes.apply(row).forEach(sinks.rows()));
    }
    RowKind kind = source.source().keyed() ? RowKind.INSERT : AppendWriter.STORED;
    Consumer<RowData> marked =
        row -> {
          row.setRowKind(kind);
          sinks.rows().accept(row);
        };
    return only(wanted, into(marked, RowShape.converter(stored, source.columns())));
  }

  static Consumer<RowData> only(Predicate<RowData> which, Consumer<RowData> rows) {
    return row -> {
      if (which.test(row)) {
        rows.accept(row);
      }
    };
  }

  static Consumer<RowData> into(
      Consumer<RowData> sink, Function<RowData, ? extends RowData> convert) {
    return row -> sink.accept(convert.apply(row));
  }
}
