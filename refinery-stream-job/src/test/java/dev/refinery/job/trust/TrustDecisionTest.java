package dev.refinery.job.trust;

import static dev.refinery.runtime.testing.JobTables.LOG;
import static dev.refinery.runtime.testing.JobTables.PROJECT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.refinery.job.TestSources;
import dev.refinery.job.plan.HistoryPlan;
import dev.refinery.job.plan.SourcePlan;
import dev.refinery.job.raw.RawLayer;
import dev.refinery.job.scan.SchemaScan;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Json;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Layout;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.PartitionOffset;
import dev.refinery.lake.Pause;
import dev.refinery.lake.Stamp;
import dev.refinery.lake.TableChange;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.lake.maintain.ExpiredRecords;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.model.Source;
import dev.refinery.runtime.testing.JobTables;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The decision reads only stamps and properties, so these tables have no rows. */
class TrustDecisionTest {
  private static final RowType COLUMNS = JobTables.columns("id BIGINT, at BIGINT");
  private static final SourcePlan SOURCE =
      TestSources.keyedById(Source.Format.JSON, null, true, COLUMNS);

  private JobTables tables;
  private Lake lake;
  private long commits;

  @BeforeEach
  void open(@TempDir Path folder) {
    tables = new JobTables(folder);
    lake = tables.lake();
    RawLayer.head(lake, PROJECT, SOURCE.source());
    Layout layout = SOURCE.layout();
    List.of(SourceTable.ROWS, SourceTable.TOMBSTONES, SourceTable.REJECTS)
        .forEach(table -> layout.setProperties(lake.ensure(name(table), layout)));
    new HistoryPlan(SOURCE)
        .targets(lake, PROJECT, Set.of())
        .forEach(table -> table.layout().setProperties(lake.load(table.name())));
    CommitLog.ensure(lake, LOG).claim("owner");
  }

  @AfterEach
  void close() {
    tables.close();
  }

  @Test
  void committedTablesStandForAllThatTheyHaveTakenIn() {
    assertThat(decide(SOURCE, false).tables()).as("before any commit").isEmpty();
    commit(10, SourceTable.values());

    TrustedRows trusted = decide(SOURCE, false);

    assertThat(trusted.tables())
        .containsOnlyKeys(SourceTable.ROWS, SourceTable.TOMBSTONES, SourceTable.REJECTS);
    assertThat(trusted.records().before()).isEqualTo(upTo(10));
    assertThat(trusted.advice()).isNull();
    assertThat(history(trusted).records().before()).isEqualTo(upTo(10));
  }

  @Test
  void anyDoubtSendsItToTheRawLayer() {
    commit(10, SourceTable.values());
    RowType wider = JobTables.columns("id BIGINT, at BIGINT, note STRING");

    assertFromRaw(decide(SOURCE, true));
    assertFromRaw(decide(TestSources.keyedById(Source.Format.JSON, "at", true, COLUMNS), false));
    assertFromRaw(decide(TestSources.keyedById(Source.Format.JSON, null, true, wider), false));
    lake.load(name(SourceTable.TOMBSTONES)).newAppend().commit();
    assertFromRaw(decide(SOURCE, false));
  }

  @Test
  void aTornCommitMustBeCoveredAgainAndSparesNoHistory() {
    commit(10, SourceTable.values());
    stamp(SourceTable.ROWS, commits + 1, 15);

    TrustedRows trusted = decide(SOURCE, false);

    assertThat(trusted.records().before()).isEqualTo(upTo(10));
    assertThat(trusted.until()).isEqualTo(upTo(15));
    assertThat(history(trusted).tables()).isEmpty();
  }

  @Test
  void onceRecordsHaveExpiredTheTablesAreKeptOrTheChangeIsRefused() {
    commit(10, SourceTable.values());
    expire(4);
    SourcePlan reordered = TestSources.keyedById(Source.Format.JSON, "at", true, COLUMNS);

    assertThatThrownBy(() -> decide(SOURCE, true))
        .hasMessageContaining("Name the sources to rebuild");
    assertThatThrownBy(() -> decide(reordered, false)).hasMessageContaining("Undo the change");
    lake.load(name(SourceTable.ROWS)).newAppend().commit();
    TrustedRows trusted = decide(SOURCE, false);
    assertThat(trusted.records().before()).isEqualTo(upTo(10));
    assertThat(String.valueOf(trusted.advice()))
        .contains("another writer may have changed rows of shop.s");
  }

  @Test
  void aPausedSourceIsTrustedAsFarAsItsRecordsHaveExpired() {
    commit(10, SourceTable.values());
    pauseAt(20);
    assertThat(decide(SOURCE, false).records().before()).isEqualTo(upTo(10));

    expire(14);

    assertThat(decide(SOURCE, false).records().before()).isEqualTo(upTo(14));
  }

  @Test
  void pausedEventsGoOnFromTheirOwnCommitAfterATornOne() {
    SourcePlan events = TestSources.keyedById(Source.Format.DEBEZIUM_JSON, null, true, COLUMNS);
    List.of(SourceTable.ROWS, SourceTable.TOMBSTONES, SourceTable.REJECTS)
        .forEach(table -> events.layout().setProperties(lake.load(name(table))));
    commit(10, SourceTable.values());
    expire(4);
    pauseAt(20);
    stamp(SourceTable.ROWS, commits + 1, 20);

    assertThat(decide(events, false).records().before()).isEqualTo(upTo(10));
  }

  @Test
  void aHistoryThatBeginsAfterExpiryStartsFromItsSourcesRows() {
    commit(10, SourceTable.RAW, SourceTable.ROWS, SourceTable.TOMBSTONES, SourceTable.REJECTS);
    expire(4);

    TrustedRows trusted = history(decide(SOURCE, false));

    assertThat(trusted.tables()).containsKeys(SourceTable.ROWS, SourceTable.TOMBSTONES);
    assertThat(trusted.records().before()).isEqualTo(upTo(4));
    assertThat(String.valueOf(trusted.advice())).contains("s_history lacks the revisions");
  }

  @Test
  void aSecondOpinionTrustsOnlyWhatHasExpired() {
    commit(10, SourceTable.values());
    Supplier<TrustedRows> opinion =
        () ->
            new TrustDecision(lake, PROJECT, SOURCE)
                .onlyExpired(name -> TableSnapshot.find(lake, name));

    assertThat(opinion.get().tables()).isEmpty();
    expire(4);
    assertThat(opinion.get().records().before()).isEqualTo(upTo(4));
    assertThat(opinion.get().tables()).containsKeys(SourceTable.ROWS, SourceTable.HISTORY);
  }

  private static void assertFromRaw(TrustedRows trusted) {
    assertThat(trusted.tables()).isEmpty();
    assertThat(trusted.records().before()).isEqualTo(Offsets.NONE);
    assertThat(String.valueOf(trusted.advice())).contains("Reading shop_raw.s from its start");
  }

  private TrustedRows decide(SourcePlan source, boolean rebuild) {
    SchemaScan scan =
        new SchemaScan(
            Map.of(), Map.of(), upTo(10), upTo(20), List.of(), List.of(), List.of(), List.of(),
            Map.of());
    return new TrustDecision(lake, PROJECT, source).forSource(scan, rebuild);
  }

  private TrustedRows history(TrustedRows ofSource) {
    return new TrustDecision(lake, PROJECT, SOURCE).forHistory(new HistoryPlan(SOURCE), ofSource);
  }

  private void commit(long records, SourceTable... written) {
    long id = ++commits;
    Map<String, Long> snapshots = new HashMap<>();
    for (SourceTable table : written) {
      snapshots.put(name(table).toString(), stamp(table, id, records));
    }
    CommitLog.ensure(lake, LOG)
        .append(
            new Commit(
                id, Instant.EPOCH, "epoch", id, "", null, upTo(records), snapshots, Map.of()),
            "batch",
            "owner");
  }

  /** A commit in which only the raw table goes on. */
  private void pauseAt(long records) {
    Commit last = CommitLog.last(lake, LOG).orElseThrow();
    long id = ++commits;
    Map<String, Long> snapshots = new HashMap<>(last.snapshots());
    snapshots.put(name(SourceTable.RAW).toString(), stamp(SourceTable.RAW, id, records));
    String rows = name(SourceTable.ROWS).toString();
    CommitLog.ensure(lake, LOG)
        .append(
            new Commit(id, Instant.EPOCH, "epoch", id, "", null, upTo(records), snapshots, Map.of())
                .pausing(Map.of(rows, new Pause(last.id(), Instant.EPOCH, rows, "it fails"))),
            "batch",
            "owner");
  }

  private long stamp(SourceTable table, long commit, long records) {
    Stamp stamp = new Stamp(commit, "epoch", commit, "batch", 0, upTo(records));
    TableChange change = new TableChange(name(table), lake.load(name(table)), stamp);
    change.add(change.transaction().newAppend());
    return change.commit();
  }

  private void expire(long records) {
    String prefix = Json.write(List.of(new ExpiredRecords.Prefix(0, records, records)));
    lake.load(name(SourceTable.RAW)).updateProperties().set("refinery.expired", prefix).commit();
  }

  private static Offsets upTo(long records) {
    return new Offsets(List.of(new PartitionOffset("s", "s", "id", 0, records, 0, 0, records)));
  }

  private static TableName name(SourceTable table) {
    return table.of(PROJECT, SOURCE.source());
  }
}
