package dev.refinery.job.ingest;

import static java.util.Objects.requireNonNull;

import dev.refinery.job.keyed.RowEvents;
import dev.refinery.job.keyed.Tombstones;
import dev.refinery.job.plan.SourcePlan;
import dev.refinery.job.raw.RawLayer;
import dev.refinery.job.raw.Replacements;
import dev.refinery.job.scan.SchemaScan;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.OutsideChanges;
import dev.refinery.lake.Stamp;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.lake.maintain.ExpiredRecords;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.model.PositionColumns;
import dev.refinery.model.RefineryException;
import dev.refinery.rows.RowShape;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * What a job with empty state reads of one source before it turns to Kafka: the source's own tables
 * as far as they can be trusted, and the raw layer from there on.
 *
 * @param from the tables stand for the records before these offsets
 * @param until a table may have rows up to here, so no commit may cover less
 * @param remark what a user should know about the choice
 * @param replacements all that the job will read; no row of a record that they void is passed on
 * @param onlyEarlyKeys whether even a keyed source's tables stand for nothing after {@code from}
 */
public record Bootstrap(
    List<BootstrapFile<Origin>> files,
    Offsets from,
    Offsets until,
    @Nullable String remark,
    Replacements replacements,
    boolean onlyEarlyKeys)
    implements Serializable {
  public static final Bootstrap NONE =
      new Bootstrap(List.of(), Offsets.NONE, Offsets.NONE, null, new Replacements(), false);

  enum Origin {
    RAW,
    ROWS,
    TOMBSTONES,
    REJECTS
  }

  /** Where the rows go. */
  record Sinks(Consumer<RowData> raw, Consumer<RowData> rows, Consumer<RowData> rejects) {}

  /** Chooses between the tables and the raw layer, or refuses where neither will do. */
  public static Bootstrap plan(
      Lake lake, String project, SourcePlan source, boolean rebuild, SchemaScan scan) {
    TableSnapshot raw = RawLayer.head(lake, project, source.source());
    Offsets end = scan.end();
    Replacements replacements = Replacements.archived(raw);
    replacements.addAll(requireNonNull(scan.replacements().get(source.name())));
    // An old content is left out from the start, so the first commit must have all of the new one.
    Offsets atLeast = replacements.isEmpty() ? Offsets.NONE : end;
    ExpiredRecords expired = ExpiredRecords.of(raw.table());
    Offsets archived = RawLayer.offsets(lake, project, source.source());
    if (source.waiting() != null) {
      Bootstrap all = everything(raw, atLeast, replacements);
      return expired.isEmpty()
          ? all
          : all.after(
              expired.endIn(archived), TableSnapshot.head(lake, TableName.rejects(project)));
    }
    Map<Origin, TableSnapshot> tables = new EnumMap<>(Origin.class);
    names(project, source)
        .forEach((origin, name) -> tables.put(origin, TableSnapshot.head(lake, name)));
    TableSnapshot rows = requireNonNull(tables.get(Origin.ROWS));
    Optional<Commit> last =
        CommitLog.last(lake, TableName.commits(project)).filter(commit -> commit.has(rows.name()));
    boolean intact =
        tables.values().stream()
            .noneMatch(table -> OutsideChanges.of(table.table()) == OutsideChanges.CHANGED);
    boolean rawIsBehind =
        last.filter(commit -> commit.offsets().of(source.name()).records() > archived.records())
            .isPresent();
    // An event's warning depends on what was stored before it, so it cannot be applied twice.
    boolean torn =
        source.hasEvents()
            && tables.values().stream()
                .flatMap(table -> Stamp.newest(table.table()).stream())
                .anyMatch(stamp -> stamp.commit() > last.map(Commit::id).orElse(0L));
    // The versions that a replaced record had beaten are only in the raw layer.
    boolean decodeAgain =
        !source.decodesAs(rows.table())
            || (source.source().keyed()
                && replacements.anyFrom(
                    source.name(), last.map(Commit::offsets).orElse(Offsets.NONE)));
    if (expired.isEmpty()) {
      boolean trusted =
          intact
              && !torn
              && tables.values().stream().allMatch(table -> source.isDefinitionOf(table.table()));
      if (rebuild
          || last.isEmpty()
          || !trusted
          || rawIsBehind
          || decodeAgain
          || !AddedColumns.leaveThePastAlone(rows, source)) {
        return everything(raw, atLeast, replacements);
      }
    } else if (rebuild || !source.isDefinitionOf(rows.table())) {
      throw cannotDeriveAgain(raw.name(), rebuild);
    }
    Offsets from =
        last.map(Commit::offsets)
            .or(() -> Stamp.newest(rows.table()).map(Stamp::offsets))
            .orElseThrow()
            .of(source.name())
            .min(archived);
    if (decodeAgain) {
      from = from.min(expired.endIn(archived));
    }
    Offsets until =
        tables.values().stream()
            .flatMap(table -> Stamp.newest(table.table()).stream())
            .map(Stamp::offsets)
            .reduce(atLeast, Offsets::max)
            .min(end);
    if (torn) {
      tables.replaceAll((origin, table) -> TableSnapshot.asOf(lake, table.name(), last));
    }
    List<BootstrapFile<Origin>> files = new ArrayList<>();
    tables.forEach((origin, table) -> files.addAll(BootstrapFile.of(origin, table)));
    files.addAll(BootstrapFile.of(Origin.RAW, raw, RawLayer.filesBetween(raw, from, archived)));
    String doubt =
        "warning: another writer may have changed rows of %s, and records have expired from %s, so those rows are taken as they are."
            .formatted(rows.name(), raw.name());
    return new Bootstrap(files, from, until, intact ? null : doubt, replacements, decodeAgain);
  }

  private static RefineryException cannotDeriveAgain(TableName raw, boolean rebuild) {
    return RefineryException.failed(
        "%s cannot be derived again%s: `retain` has let records expire from %s. %s"
            .formatted(
                raw.name(),
                rebuild ? "" : " under its changed key, order, pins or rules",
                raw,
                rebuild
                    ? "Name the sources to rebuild, without this one."
                    : "Undo the change, or make it in a new source."));
  }

  private static Bootstrap everything(TableSnapshot raw, Offsets until, Replacements replacements) {
    List<BootstrapFile<Origin>> files = BootstrapFile.of(Origin.RAW, raw);
    return new Bootstrap(
        files,
        Offsets.NONE,
        until,
        files.isEmpty() ? null : "Reading " + raw.name() + " from its start.",
        replacements,
        false);
  }

  /** Keeps the stored rejects of the records before these offsets. */
  private Bootstrap after(Offsets expired, TableSnapshot rejects) {
    List<BootstrapFile<Origin>> more = new ArrayList<>(files);
    more.addAll(BootstrapFile.of(Origin.REJECTS, rejects));
    return new Bootstrap(more, expired, until, remark, replacements, false);
  }

  public static Map<Origin, TableName> names(String project, SourcePlan source) {
    Map<Origin, TableName> names = new EnumMap<>(Origin.class);
    names.put(Origin.ROWS, TableName.phaseOne(project, source.name()));
    names.put(Origin.REJECTS, TableName.rejects(project));
    if (source.source().keyed()) {
      names.put(Origin.TOMBSTONES, TableName.tombstones(project, source.name()));
    }
    return names;
  }

  public boolean isEmpty() {
    return files.isEmpty();
  }

  /**
   * Reads one subtask's share. A table may be ahead of {@code from}, after a crash between two
   * tables' commits. Versions of a key can be merged twice; other rows are left to the raw layer.
   */
  void read(SourcePlan source, TaskInfo task, Sinks sinks) {
    for (BootstrapFile<Origin> file : BootstrapFile.share(files, task)) {
      RowType stored = file.columns();
      Predicate<RowData> wanted = replacements.keeps(stored);
      if (onlyEarlyKeys && file.origin() != Origin.RAW) {
        wanted = wanted.and(early(stored, source));
      }
      file.read(wanted, handler(file, source, sinks));
    }
  }

  private Predicate<RowData> early(RowType stored, SourcePlan source) {
    int partition = stored.getFieldIndex(PositionColumns.PARTITION);
    int offset = stored.getFieldIndex(PositionColumns.OFFSET);
    return row ->
        !row.isNullAt(offset)
            && row.getLong(offset) < from.next(source.name(), row.getInt(partition));
  }

  private Consumer<RowData> handler(BootstrapFile<Origin> file, SourcePlan source, Sinks sinks) {
    RowType stored = file.columns();
    Predicate<RowData> early = early(stored, source);
    if (source.hasEvents()
        && (file.origin() == Origin.ROWS || file.origin() == Origin.TOMBSTONES)) {
      Function<RowData, RowData> event = RowEvents.fromStored(stored, source);
      return only(RowEvents.standsForEvent(stored), row -> sinks.rows().accept(event.apply(row)));
    }
    return switch (file.origin()) {
      case RAW -> only(early.negate(), sinks.raw());
      case ROWS -> {
        Function<RowData, GenericRowData> convert = RowShape.converter(stored, source.columns());
        yield only(
            source.source().keyed() ? row -> true : early,
            row -> sinks.rows().accept(convert.apply(row)));
      }
      case TOMBSTONES -> {
        Function<RowData, List<RowData>> versions = Tombstones.versions(stored, source);
        yield row -> versions.apply(row).forEach(sinks.rows());
      }
      case REJECTS -> {
        StringData name = StringData.fromString(source.name());
        yield only(row -> row.getString(0).equals(name) && early.test(row), sinks.rejects());
      }
    };
  }

  static Consumer<RowData> only(Predicate<RowData> which, Consumer<RowData> rows) {
    return row -> {
      if (which.test(row)) {
        rows.accept(row);
      }
    };
  }
}
