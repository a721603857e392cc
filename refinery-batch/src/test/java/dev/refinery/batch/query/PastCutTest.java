package dev.refinery.batch.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Layout;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.Stamp;
import dev.refinery.lake.TableChange;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.model.Project;
import dev.refinery.model.yaml.ProjectReader;
import dev.refinery.workspace.RunEvent;
import dev.refinery.workspace.Workspace;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Phase 1 commits at 10:01, 10:02, 10:03 and 10:04, and all but the last change {@code sales}. The
 * consumer passes over the second, and has no need of the last.
 */
class PastCutTest {
  private static final TableName SALES = TableName.phaseOne("shop", "sales");
  private static final TableName FACTS = TableName.ofConsumer("shop", "mart", "facts");
  private static final Layout LAYOUT = Layout.unpartitioned(RowType.of(new IntType()));

  @TempDir Path folder;
  private final StringWriter said = new StringWriter();
  private final List<Long> sales = new ArrayList<>();
  private final List<Long> facts = new ArrayList<>();
  private Project project;
  private Lake lake;

  @BeforeEach
  void commit() throws IOException {
    Files.writeString(
        folder.resolve("refinery.yaml"),
        """
        name: shop
        sources: {sales: {key: [id]}}
        consumers:
          mart: {to: [{type: iceberg}], tables: {facts: {sql: SELECT * FROM sales}}}
        """);
    project = ProjectReader.read(folder, Map.of(), null);
    lake = new Workspace(project, null).openLake();
    for (int id = 1; id <= 4; id++) {
      sales.add(id == 4 ? sales.get(2) : snapshot(SALES, id));
      Map<String, Long> read = Map.of(SALES.toString(), sales.get(id - 1));
      log(TableName.commits("shop"), id, "10:0" + id + ":00", null, read);
      if (id % 2 == 1) {
        facts.add(snapshot(FACTS, facts.size() + 1));
        Map<String, Long> both = new HashMap<>(read);
        both.put(FACTS.toString(), Iterables.getLast(facts));
        log(TableName.commits("shop", "mart"), facts.size(), "10:0" + id + ":30", (long) id, both);
      }
    }
  }

  @AfterEach
  void close() {
    lake.close();
  }

  @Test
  void aTimeIsTheLastCommitByThenThatAllOfTheQuerysTablesHave() {
    assertThat(snapshots("2026-03-31 10:02", SALES)).isEqualTo(Map.of(SALES, sales.get(1)));
    assertThat(snapshots("2026-03-31 10:02:59", FACTS))
        .isEqualTo(Map.of(SALES, sales.get(0), FACTS, facts.get(0)));
    assertThat(said.toString()).contains("As of commit 1,", "the consumer mart");
    for (String point : List.of("3", "4", "2026-03-31T12:03+02:00", "2030-01-01")) {
      assertThat(snapshots(point, FACTS))
          .as(point)
          .isEqualTo(Map.of(SALES, sales.get(2), FACTS, facts.get(1)));
    }
  }

  @Test
  void aCutThatDoesNotExistIsRefusedWithTheNearest() {
    assertThatThrownBy(() -> cut("2", FACTS))
        .hasMessageContainingAll("mart has no tables as of commit 2", "--as-of 1 or --as-of 3");
    assertThatThrownBy(() -> cut("5", SALES)).hasMessageContaining("the last is commit 4");
    assertThatThrownBy(() -> cut("0", SALES)).hasMessageContaining("the first is commit 1");
    assertThatThrownBy(() -> cut("2026-03-31", SALES))
        .hasMessageContaining("the first is commit 1, made at 2026-03-31T10:01:00Z");
    assertThatThrownBy(() -> cut("yesterday", SALES)).hasMessageContaining("--as-of takes");
  }

  @Test
  void aTableThatHasExpiredOrCameLaterIsWithheld() {
    lake.load(SALES).expireSnapshots().expireSnapshotId(sales.get(0)).commit();
    TableName later = TableName.phaseOne("shop", "later");
    snapshot(later, 5);

    StoredTables cut = cut("1", FACTS);
    assertThat(cut.withheld()).containsOnlyKeys(SALES, later);
    assertThat(cut.withheld().get(SALES)).contains("has expired", "retain.snapshots");
    assertThat(cut.tables()).map(TableSnapshot::name).contains(FACTS, TableName.commits("shop"));
  }

  private long snapshot(TableName name, long commit) {
    TableChange change =
        new TableChange(
            name, lake.ensure(name, LAYOUT), new Stamp(commit, "e", commit, "", 0, Offsets.NONE));
    change.add(change.transaction().newAppend());
    return change.commit();
  }

  private void log(
      TableName name, long id, String time, @Nullable Long upstream, Map<String, Long> snapshots) {
    Instant at = Instant.parse("2026-03-31T" + time + "Z");
    CommitLog log = CommitLog.ensure(lake, name);
    log.claim("test");
    log.append(
        new Commit(id, at, "e", id, "", upstream, Offsets.NONE, snapshots, Map.of()),
        "batch",
        "test");
  }

  private StoredTables cut(String point, TableName queried) {
    return new PastCut(project, lake, Set.of(queried))
        .tables(AsOf.parse(point), event -> said.write(((RunEvent.Notice) event).text() + "\n"));
  }

  private Map<TableName, Long> snapshots(String point, TableName queried) {
    return cut(point, queried).tables().stream()
        .filter(table -> Set.of(SALES, FACTS).contains(table.name()))
        .collect(Collectors.toMap(TableSnapshot::name, table -> table.snapshot().snapshotId()));
  }
}
