package dev.refinery.job.trust;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.refinery.job.plan.HistoryPlan;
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
import dev.refinery.model.Advice;
import dev.refinery.model.AdviceCode;
import dev.refinery.model.PositionColumns;
import dev.refinery.model.RefineryException;
import java.util.Collection;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.FileScanTask;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The one decision of how far a source's stored tables can be trusted. It changes no row. */
public final class TrustDecision {
  private static final Logger LOG = LoggerFactory.getLogger(TrustDecision.class);

  /** Why stored rows may not be what their records give now. */
  private enum Doubt {
    REBUILD_ASKED,
    NEVER_COMMITTED,
    OTHER_WRITER,
    /** An event's warning depends on what was stored before it, so it cannot be applied twice. */
    TORN_EVENTS,
    OTHER_DEFINITION,
    RAW_BEHIND_LOG,
    /** Or a file was replaced: the records that its rows had beaten are only in the raw layer. */
    OTHER_DECODING,
    NEW_COLUMNS_HAD_VALUES
  }

  private final Lake lake;
  private final String project;
  private final SourcePlan source;
  private final Optional<Commit> last;
  private final TableSnapshot raw;
  private final Offsets archived;
  private final ExpiredRecords expired;

  public TrustDecision(Lake lake, String project, SourcePlan source) {
    this(lake, project, source, RawLayer.head(lake, project, source.source()));
  }

  /** With this as the source's raw table. */
  public TrustDecision(Lake lake, String project, SourcePlan source, TableSnapshot raw) {
    this.lake = lake;
    this.project = project;
    this.source = source;
    this.raw = raw;
    last = CommitLog.last(lake, TableName.commits(project));
    archived = RawLayer.offsets(lake, project, source.source());
    expired = ExpiredRecords.of(raw.table());
  }

  /**
   * For a second opinion: the tables stand only for the records that have expired.
   *
   * @param stored opens a table as of the commit that is checked, if that has it
   */
  public TrustedRows onlyExpired(Function<TableName, Optional<TableSnapshot>> stored) {
    Map<SourceTable, TableSnapshot> tables = new EnumMap<>(SourceTable.class);
    if (!expired.isEmpty()) {
      for (SourceTable table : EnumSet.complementOf(EnumSet.of(SourceTable.RAW))) {
        stored.apply(name(table)).ifPresent(found -> tables.put(table, found));
      }
    }
    // An older snapshot can still hold records that count as expired, so all files are read.
    TrustedRecords records = new TrustedRecords(expiredEnd(), Replacements.archived(raw), false);
    return new TrustedRows(records, tables, raw, raw.files(), Offsets.NONE, null);
  }

  /**
   * For going on: the tables stand for all that they have taken in. In any doubt the raw layer is
   * read instead, as far as it still has the records; where neither will do, this refuses.
   */
  public TrustedRows forSource(SchemaScan scan, boolean rebuild) {
    Replacements replacements = Replacements.archived(raw);
    replacements.addAll(scan.replacements().getOrDefault(source.name(), new Replacements()));
    // An old content is left out from the start, so the first commit must have all of the new one.
    Offsets atLeast = replacements.isEmpty() ? Offsets.NONE : scan.end();
    if (source.waiting() != null) {
      return fromRaw(replacements, atLeast);
    }
    Map<SourceTable, TableSnapshot> tables =
        open(
            source.source().keyed()
                ? List.of(SourceTable.ROWS, SourceTable.TOMBSTONES, SourceTable.REJECTS)
                : List.of(SourceTable.ROWS, SourceTable.REJECTS),
            source.hasEvents() ? lastWith(SourceTable.ROWS) : Optional.empty());
    TableSnapshot rows = tables.get(SourceTable.ROWS);
    Set<Doubt> doubts =
        rows == null
            ? EnumSet.of(Doubt.NEVER_COMMITTED)
            : doubts(tables, rows, replacements, rebuild);
    if (!doubts.isEmpty()) {
      LOG.info("The stored rows of {} are in doubt: {}", source.name(), doubts);
      if (expired.isEmpty()) {
        return fromRaw(replacements, atLeast);
      } else if (rebuild || rows == null || !source.isDefinitionOf(rows.table())) {
        throw cannotDeriveAgain(rebuild);
      }
    }
    // A stamp stays behind while records change no row, but only what was taken in expires.
    Offsets from = reflected(requireNonNull(rows)).min(archived).max(expiredEnd());
    boolean decodeAgain = doubts.contains(Doubt.OTHER_DECODING);
    return trusting(
        new TrustedRecords(decodeAgain ? from.min(expiredEnd()) : from, replacements, decodeAgain),
        tables,
        stamps(tables.values()).map(Stamp::offsets).reduce(atLeast, Offsets::max).min(scan.end()),
        doubts.contains(Doubt.OTHER_WRITER)
            ? AdviceCode.OUTSIDE_CHANGES.of(
                "another writer may have changed rows of %s, and records have expired from %s, so those rows are taken as they are."
                    .formatted(name(SourceTable.ROWS), raw.name()))
            : null);
  }

  /** Whether the source's stored rows and rejects are what its records give, as far as they go. */
  public boolean hasNoDoubt() {
    Map<SourceTable, TableSnapshot> tables =
        open(List.of(SourceTable.ROWS, SourceTable.REJECTS), Optional.empty());
    TableSnapshot rows = tables.get(SourceTable.ROWS);
    return rows != null && doubts(tables, rows, new Replacements(), false).isEmpty();
  }

  /** The records that the source's tables have taken in. Paused ones are behind their log. */
  private Offsets reflected(TableSnapshot rows) {
    return lastWith(SourceTable.ROWS)
        .filter(commit -> !isPaused())
        .map(Commit::offsets)
        .or(() -> Stamp.newest(rows.table(), rows.snapshot()).map(Stamp::offsets))
        .orElseThrow()
        .of(source.name());
  }

  private boolean isPaused() {
    return last.filter(commit -> commit.pauses(name(SourceTable.ROWS))).isPresent();
  }

  private Set<Doubt> doubts(
      Map<SourceTable, TableSnapshot> tables,
      TableSnapshot rows,
      Replacements replacements,
      boolean rebuild) {
    Optional<Commit> commit = lastWith(SourceTable.ROWS);
    Offsets committed = commit.isPresent() ? reflected(rows) : Offsets.NONE;
    Map<Doubt, Boolean> found = new EnumMap<>(Doubt.class);
    found.put(Doubt.REBUILD_ASKED, rebuild);
    found.put(Doubt.NEVER_COMMITTED, commit.isEmpty());
    found.put(Doubt.OTHER_WRITER, changedByOthers(tables.values()));
    found.put(
        Doubt.TORN_EVENTS,
        source.hasEvents()
            && (areAhead(tables.values(), commit)
                || (isPaused()
                    && !committed.covers(
                        stamps(
                                List.of(
                                    requireNonNull(
                                        tables.getOrDefault(SourceTable.TOMBSTONES, rows))))
                            .map(Stamp::offsets)
                            .findAny()
                            .orElse(Offsets.NONE)))));
    found.put(Doubt.OTHER_DEFINITION, !haveDefinition(tables.values()));
    found.put(Doubt.RAW_BEHIND_LOG, committed.of(source.name()).records() > archived.records());
    found.put(
        Doubt.OTHER_DECODING,
        !source.decodesAs(rows.table())
            || (source.source().keyed() && replacements.anyFrom(source.name(), committed)));
    if (!found.containsValue(true)) {
      found.put(Doubt.NEW_COLUMNS_HAD_VALUES, !AddedColumns.leaveThePastAlone(rows, source));
    }
    return Maps.filterValues(found, Boolean::booleanValue).keySet();
  }

  /** A history's tables are trusted as far as those of its source, if they were kept in step. */
  public TrustedRows forHistory(HistoryPlan history, TrustedRows ofSource) {
    Map<SourceTable, TableSnapshot> own =
        open(List.of(SourceTable.HISTORY, SourceTable.HISTORY_EVENTS), last);
    Map<SourceTable, TableSnapshot> current =
        open(List.of(SourceTable.ROWS, SourceTable.TOMBSTONES), last);
    TableSnapshot revisions = own.get(SourceTable.HISTORY);
    // A derived table may have had the name since, and left the properties as they were.
    boolean readable =
        revisions != null
            && haveDefinition(own.values())
            && revisions
                .columns()
                .getFieldNames()
                .containsAll(List.of(HistoryPlan.VALID_FROM, PositionColumns.MAX_TIMESTAMP));
    boolean kept = readable && lastWith(SourceTable.HISTORY_EVENTS).isPresent();
    boolean inStep =
        kept
            && !isPaused()
            && !changedByOthers(own.values())
            && !areAhead(own.values(), last)
            && !areAhead(Maps.filterKeys(current, SourceTable.ROWS::equals).values(), last);
    Offsets from = expiredEnd().max(inStep ? ofSource.records().before() : Offsets.NONE);

    Map<SourceTable, TableSnapshot> tables = new EnumMap<>(SourceTable.class);
    if (readable && !from.partitions().isEmpty()) {
      tables.putAll(own);
    }
    boolean incomplete = !expired.isEmpty() && !kept;
    if (incomplete) {
      tables.putAll(current);
    }
    return trusting(
        new TrustedRecords(from, ofSource.records().replacements(), false),
        tables,
        Offsets.NONE,
        incomplete
            ? AdviceCode.HISTORY_GAP.of(
                "records have expired from %s, so %s lacks the revisions that came and went among them while it was not kept."
                    .formatted(raw.name(), history.name()))
            : null);
  }

  /** Of expired records, the stored rejects are kept. */
  private TrustedRows fromRaw(Replacements replacements, Offsets until) {
    return trusting(
        new TrustedRecords(expiredEnd(), replacements, false),
        open(expired.isEmpty() ? List.of() : List.of(SourceTable.REJECTS), Optional.empty()),
        until,
        archived.records() > expired.records()
            ? AdviceCode.RAW_REPLAY.of("Reading " + raw.name() + " from its start.")
            : null);
  }

  private TrustedRows trusting(
      TrustedRecords records,
      Map<SourceTable, TableSnapshot> tables,
      Offsets until,
      @Nullable Advice advice) {
    List<FileScanTask> files =
        records.before().partitions().isEmpty()
            ? raw.files()
            : RawLayer.filesBetween(raw, records.before(), archived);
    return new TrustedRows(records, tables, raw, files, until, advice);
  }

  /** None, if one is missing. With no commit, their heads, which a crash can leave ahead of it. */
  private Map<SourceTable, TableSnapshot> open(List<SourceTable> tables, Optional<Commit> asOf) {
    Map<SourceTable, TableSnapshot> opened = new EnumMap<>(SourceTable.class);
    if (tables.stream().allMatch(table -> lake.find(name(table)).isPresent())) {
      tables.forEach(table -> opened.put(table, TableSnapshot.asOf(lake, name(table), asOf)));
    }
    return opened;
  }

  private Offsets expiredEnd() {
    return expired.isEmpty() ? Offsets.NONE : expired.endIn(archived);
  }

  private Optional<Commit> lastWith(SourceTable table) {
    return last.filter(commit -> commit.has(name(table)));
  }

  private TableName name(SourceTable table) {
    return table.of(project, source.source());
  }

  private boolean haveDefinition(Collection<TableSnapshot> tables) {
    return tables.stream().allMatch(table -> source.isDefinitionOf(table.table()));
  }

  private static boolean changedByOthers(Collection<TableSnapshot> tables) {
    return tables.stream()
        .anyMatch(table -> OutsideChanges.of(table.table()) == OutsideChanges.CHANGED);
  }

  private static boolean areAhead(Collection<TableSnapshot> tables, Optional<Commit> commit) {
    return stamps(tables).anyMatch(stamp -> stamp.commit() > commit.map(Commit::id).orElse(0L));
  }

  private static Stream<Stamp> stamps(Collection<TableSnapshot> tables) {
    return tables.stream().flatMap(table -> Stamp.newest(table.table()).stream());
  }

  private RefineryException cannotDeriveAgain(boolean rebuild) {
    return RefineryException.failed(
        "%s cannot be derived again%s: `retain` has let records expire from %s. %s"
            .formatted(
                source.name(),
                rebuild ? "" : " under its changed key, order, pins or rules",
                raw.name(),
                rebuild
                    ? "Name the sources to rebuild, without this one."
                    : "Undo the change, or make it in a new source."));
  }
}
