package dev.refinery.lake.maintain;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.lake.Commit;
import dev.refinery.lake.KeptFiles;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Layout;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.PartitionOffset;
import dev.refinery.lake.Stamp;
import dev.refinery.lake.TableChange;
import dev.refinery.lake.TableName;
import dev.refinery.lake.TestLake;
import dev.refinery.lake.files.CompactionPolicy;
import dev.refinery.lake.files.TableFiles;
import dev.refinery.lake.log.CommitHistory;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.lake.log.CommitPlan;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.lake.write.TargetTable;
import dev.refinery.model.Housekeeping;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.Transaction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MaintenanceTest {
  private static final TableName LOG = TableName.commits("shop");
  private static final TableName RAW = TableName.raw("shop", "items");
  private static final Layout LAYOUT =
      Layout.unpartitioned(
          TestLake.columns(
              "_kafka_partition INT, _kafka_offset BIGINT, _kafka_max_timestamp TIMESTAMP_LTZ(6), x"
                  + " DOUBLE"));
  private static final Duration AT_ONCE = Duration.ofMinutes(-1);
  private static final Duration DAY = Duration.ofDays(1);
  private static final String COPY = "a".repeat(64) + "-items.csv.gz";

  @TempDir Path folder;

  @Test
  void newTablesOfTwoCatalogsGetFoldersOfTheirOwn() {
    try (Lake one = TestLake.in(folder);
        Lake other = TestLake.in(folder, Map.of("name", "other"))) {
      assertThat(one.ensure(RAW, LAYOUT).location())
          .isNotEqualTo(other.ensure(RAW, LAYOUT).location());
    }
  }

  @Test
  void inASharedFolderOnlyTheTablesOwnStraysGo() throws Exception {
    try (Lake ours = TestLake.in(folder, Map.of("unique-table-location", "false"));
        Lake theirs =
            TestLake.in(folder, Map.of("unique-table-location", "false", "name", "other"))) {
      archive(theirs, Instant.now());
      commit(theirs, 1);
      Path root = pathOf(theirs.load(RAW).location());
      write(root.resolve("data/notes.parquet"), "someone's");
      write(root.resolve("files/" + COPY), "theirs");
      List<Path> others = files();
      archive(ours, Instant.now());
      commit(ours, 1);
      Table table = ours.load(RAW);
      assertThat(pathOf(table.location())).isEqualTo(root);
      KeptFiles.settle(ours, RAW, table);

      // What a kill leaves: a data file, a manifest, its list and a metadata file.
      List<Path> before = files();
      Transaction lost = table.newTransaction();
      lost.newAppend().appendFile(dataFile(table, 9, Instant.now())).commit();
      Files.copy(
          pathOf(((HasTableOperations) table).operations().current().metadataFileLocation()),
          root.resolve("metadata/00009-lost.metadata.json"));
      List<Path> strays = files().stream().filter(file -> !before.contains(file)).toList();
      assertThat(strays).hasSize(4);

      sweep(ours, AT_ONCE);

      assertThat(files()).containsAll(others).doesNotContainAnyElementsOf(strays);
      assertThat(offsets(theirs)).containsExactly(0L);
      assertThat(new KeptFiles(ours.load(RAW)).list(KeptFiles.Kind.LANDED)).isEmpty();
    }
  }

  @Test
  void withoutGarbageCollectionNoFileGoes() throws Exception {
    try (Lake lake = TestLake.in(folder)) {
      archive(lake, Instant.EPOCH);
      commit(lake, 1);
      Table table = lake.load(RAW);
      write(pathOf(table.location()).resolve("files/" + COPY), "copy");
      KeptFiles.settle(lake, RAW, table);
      dataFile(table, 9, Instant.now());
      List<Path> before = files();
      for (TableName name : List.of(RAW, LOG)) {
        lake.load(name)
            .updateProperties()
            .set(TableProperties.GC_ENABLED, "false")
            .set(TableProperties.METADATA_PREVIOUS_VERSIONS_MAX, "1")
            .commit();
      }
      archive(lake, Instant.EPOCH);
      commit(lake, 2);

      sweep(lake, AT_ONCE);

      assertThat(offsets(lake)).isEmpty();
      assertThat(files()).containsAll(before);
    }
  }

  @Test
  void keptFilesLeaveTheTablesFolderWholeAfterAKill() throws Exception {
    try (Lake lake = TestLake.in(folder)) {
      archive(lake, Instant.now());
      commit(lake, 1);
      Table table = lake.load(RAW);
      Path root = pathOf(table.location());
      Path old = write(root.resolve("files/" + COPY), "whole");
      Path usersOwn = write(root.resolve("files/notes.txt"), "someone's");
      Path moved =
          write(root.resolveSibling("_kept/items-" + table.uuid() + "/files/" + COPY), "wh");
      Lake dryRun = lake.dryRun();
      KeptFiles.settle(dryRun, RAW, dryRun.load(RAW));
      assertThat(copy(lake)).isEqualTo(old);
      assertThat(moved).hasContent("wh");

      KeptFiles.settle(lake, RAW, table);
      sweep(lake, DAY);

      assertThat(copy(lake)).isEqualTo(moved).hasContent("whole");
      assertThat(old).doesNotExist();
      assertThat(usersOwn).exists();
    }
  }

  @Test
  void keptFilesStayInTheTablesFolderWhereNothingCanBeWrittenBesideIt() throws Exception {
    try (Lake lake = TestLake.in(folder)) {
      Table table = lake.ensure(RAW, LAYOUT);
      write(pathOf(table.location()).resolveSibling("_kept"), "in the way");

      KeptFiles.settle(lake, RAW, table);

      assertThat(new KeptFiles(table).location(KeptFiles.Kind.LANDED, COPY))
          .startsWith(table.location() + "/_kept/");
    }
  }

  @ParameterizedTest
  @CsvSource({"default, none", "default, counts", "override, counts", "default, truncate(1)"})
  void commitsAndRetentionNeedNoBounds(String level, String mode) {
    try (Lake lake =
        TestLake.in(folder, Map.of("table-" + level + ".write.metadata.metrics.default", mode))) {
      archive(lake, Instant.EPOCH);
      archive(lake, Instant.now());
      for (long id = 1; id <= 12; id++) {
        commit(lake, id);
        new AppendedTable(LOG, lake.load(LOG)).compact(CompactionPolicy.TIDY);
        assertThat(CommitLog.last(lake, LOG).orElseThrow().id()).isEqualTo(id);
      }

      sweep(lake, DAY);

      assertThat(offsets(lake)).containsExactly(1L);
      assertThat(new CommitHistory(lake, LOG).entries()).hasSize(1);
    }
  }

  @Test
  void recordsFromOneDatedInTheFutureOnExpireByWhenTheyWereSeen() {
    Instant start = Instant.now();
    Instant future = Instant.parse("2099-01-01T00:00:00Z");
    try (Lake lake = TestLake.in(folder)) {
      LongFunction<List<Long>> afterHours =
          hours -> {
            Instant now = start.plus(Duration.ofHours(hours));
            ExpiredRecords.expire(
                new AppendedTable(RAW, lake.load(RAW)), now, now.minus(DAY), Duration.ofHours(3));
            return offsets(lake);
          };
      archive(lake, start);
      archive(lake, future);
      assertThat(afterHours.apply(0)).containsExactly(0L, 1L);
      archive(lake, future);
      assertThat(afterHours.apply(12)).containsExactly(0L, 1L, 2L);
      assertThat(afterHours.apply(28)).containsExactly(2L);
      assertThat(afterHours.apply(40)).isEmpty();
      assertThat(ExpiredRecords.of(lake.load(RAW)).of(0))
          .isEqualTo(new ExpiredRecords.Prefix(0, 3, 3));
    }
  }

  private static void sweep(Lake lake, Duration raw) {
    CommitPlan plan =
        new CommitPlan(
            lake.address(),
            LOG,
            "owner",
            "epoch",
            "",
            List.of(TargetTable.archive(lake, RAW, LAYOUT, raw)),
            Offsets.NONE,
            List.of(),
            new Housekeeping(AT_ONCE, DAY, AT_ONCE),
            Map.of(),
            null,
            Map.of());
    new Maintenance(lake, plan).sweepIfDue(new Maintenance.Uncommitted(Instant.MAX, List.of()));
  }

  /** Adds the next record, after which the partition's highest timestamp is {@code highest}. */
  private static void archive(Lake lake, Instant highest) {
    Table table = lake.ensure(RAW, LAYOUT);
    long next = Stamp.newest(table).map(Stamp::commit).orElse(0L) + 1;
    Offsets offsets =
        new Offsets(
            List.of(
                new PartitionOffset(
                    "items", "topic", "id", 0, next, 0, highest.toEpochMilli(), next)));
    TableChange change =
        new TableChange(RAW, table, new Stamp(next, "epoch", next, "", next, offsets));
    change.add(change.transaction().newAppend().appendFile(dataFile(table, next - 1, highest)));
    change.commit();
  }

  private static DataFile dataFile(Table table, long offset, Instant highest) {
    TableFiles files = new TableFiles(table, LAYOUT.columns());
    files.append(
        GenericRowData.of(0, offset, TimestampData.fromEpochMillis(highest.toEpochMilli()), 0.5));
    return files.finish().get(0);
  }

  private static void commit(Lake lake, long id) {
    CommitLog log = CommitLog.ensure(lake, LOG);
    log.claim("owner");
    Instant at = Instant.EPOCH.plus(Duration.ofDays(id));
    log.append(
        new Commit(id, at, "epoch", id, "", null, Offsets.NONE, Map.of(), Map.of()),
        "batch",
        "owner");
  }

  private static List<Long> offsets(Lake lake) {
    List<Long> offsets = new ArrayList<>();
    TableSnapshot.head(lake, RAW).forEach(row -> offsets.add(row.getLong(1)));
    return offsets.stream().sorted().toList();
  }

  private static Path copy(Lake lake) {
    return pathOf(
        new KeptFiles(lake.load(RAW)).find(KeptFiles.Kind.LANDED, COPY).orElseThrow().location());
  }

  private List<Path> files() throws IOException {
    try (Stream<Path> all = Files.walk(folder.resolve("warehouse"))) {
      return all.filter(Files::isRegularFile).toList();
    }
  }

  private static Path pathOf(String location) {
    return Path.of(URI.create(location));
  }

  private static Path write(Path file, String text) throws IOException {
    Files.createDirectories(file.getParent());
    return Files.writeString(file, text);
  }
}
