package dev.refinery.job;

import dev.refinery.lake.CommitLog;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Layout;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.PartitionOffset;
import dev.refinery.lake.Stamp;
import dev.refinery.lake.TableName;
import dev.refinery.lake.read.TableVersion;
import dev.refinery.lake.write.Target;
import dev.refinery.model.PositionColumns;
import dev.refinery.model.Source;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.zip.GZIPOutputStream;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;

/** A source's raw table, and the copies of landed files beside it. */
public final class RawLayer {
  private static final Layout LAYOUT = Layout.unpartitioned(RawRecords.COLUMNS);

  private RawLayer() {}

  /** The records of a source that is waiting have not been applied yet, so none of them expires. */
  static Target target(Lake lake, String project, SourcePlan plan) {
    Source source = plan.source();
    Duration retention = plan.waiting() == null ? source.retain().raw() : null;
    return Target.archive(lake, TableName.raw(project, source.name()), LAYOUT, retention);
  }

  /** What the raw table holds, which is where reading Kafka goes on. */
  static Offsets offsets(Lake lake, String project, Source source) {
    TableName name = TableName.raw(project, source.name());
    Offsets stamped =
        lake.find(name)
            .flatMap(Stamp::newest)
            .map(stamp -> stamp.offsets().of(source.name()))
            .orElse(Offsets.NONE);
    // A commit that passed only markers or aborted records has no snapshot here, but the log has
    // it.
    Offsets logged =
        CommitLog.last(lake, TableName.commits(project))
            .map(commit -> commit.offsets().of(source.name()))
            .orElse(Offsets.NONE);
    return !stamped.partitions().isEmpty() && logged.records() == stamped.records()
        ? stamped.max(logged)
        : stamped;
  }

  static TableVersion head(Lake lake, String project, Source source) {
    TableName name = TableName.raw(project, source.name());
    return TableVersion.head(name, lake.ensure(name, LAYOUT));
  }

  /** The files that may hold records from {@code from} to the end of the archive. */
  static List<FileScanTask> filesBetween(TableVersion raw, Offsets from, Offsets archived) {
    Expression after = Expressions.alwaysFalse();
    for (PartitionOffset end : archived.partitions()) {
      after =
          Expressions.or(
              after,
              Expressions.and(
                  Expressions.equal(PositionColumns.PARTITION, end.partition()),
                  Expressions.greaterThanOrEqual(
                      PositionColumns.OFFSET, from.next(end.source(), end.partition()))));
    }
    return TableVersion.tasks(raw.table().newScan().filter(after).ignoreResiduals());
  }

  /** Stores a compressed copy of a landed file, named after its content. */
  public static void keepFile(Lake lake, String project, Source source, String sha256, Path file) {
    Table table = head(lake, project, source).table();
    String name = file.getFileName().toString().replaceAll("[^\\w.-]", "_");
    boolean compressed = name.toLowerCase(Locale.ROOT).endsWith(".gz");
    String location =
        "%s/%s/%s-%s%s"
            .formatted(
                table.location(),
                Target.LANDED_FILES,
                sha256,
                name.substring(Math.max(0, name.length() - 100)),
                compressed ? "" : ".gz");
    try (OutputStream stored =
            new BufferedOutputStream(table.io().newOutputFile(location).createOrOverwrite());
        OutputStream out = compressed ? stored : new GZIPOutputStream(stored)) {
      java.nio.file.Files.copy(file, out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
