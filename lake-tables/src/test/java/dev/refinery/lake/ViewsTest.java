package dev.refinery.lake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.lake.view.Views;
import dev.refinery.model.Place;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ViewsTest {
  private static final Place PLACE = new Place("refinery.yaml", 7);
  private static final TableName SALES = TableName.phaseOne("shop", "sales");
  private static final TableName VIEW = TableName.phaseOne("shop", "sales_v1");
  private static final Layout LAYOUT = Layout.unpartitioned(TestLake.columns("id BIGINT"));

  @TempDir Path folder;

  @Test
  void aSnapshotGetsItsOwnStatementEvenBeforeTheViewIsReplaced() {
    try (Lake lake = TestLake.in(folder)) {
      TableSnapshot first = commit(lake, 1);
      new Views(lake).put(view("old"), 1);
      new Views(lake).announce(view("abandoned"), 2);
      new Views(lake).announce(view("new"), 2);
      TableSnapshot second = commit(lake, 2);

      assertThat(new Views(lake).has(view("old"))).isTrue();
      assertThat(statements(lake, first, second)).containsExactly("old", "new");

      new Views(lake).put(view("new"), 2);

      assertThat(new Views(lake).has(view("old"))).isFalse();
      assertThat(statements(lake, first, second)).containsExactly("old", "new");
    }
  }

  @Test
  void aCatalogFromBeforeViewsKeepsItsTablesAndOthersViews() throws Exception {
    try (Lake old = withoutViews().open()) {
      commit(old, 1);
      assertThatThrownBy(() -> new Views(old).requireRoom(PLACE, VIEW))
          .hasMessageContainingAll("refinery.yaml:7", "jdbc.schema-version: V1");
      assertThat(new Views(old).keepOnly("shop", Set.of())).isEmpty();
    }
    try (Lake lake = TestLake.in(folder);
        JdbcCatalog other = new JdbcCatalog(unused -> new LocalFileIo(), null, false)) {
      other.initialize("refinery", lake.address().properties());
      other
          .buildView(TableIdentifier.of("shop", "sales_v2"))
          .withDefaultNamespace(Namespace.of("shop"))
          .withSchema(LAYOUT.schema())
          .withQuery("spark", "SELECT 1")
          .create();
      new Views(lake).requireRoom(PLACE, VIEW);
      new Views(lake).put(view("a"), 1);

      assertThat(lake.list("shop")).containsExactly(SALES);
      assertThat(Stamp.newest(lake.load(SALES))).map(Stamp::commit).contains(1L);
      for (String taken : List.of("sales", "sales_v2")) {
        assertThatThrownBy(
                () -> new Views(lake).requireRoom(PLACE, TableName.phaseOne("shop", taken)))
            .hasMessageContaining("another table or view");
      }
      assertThat(new Views(lake).keepOnly("shop", Set.of("sales_v1"))).isEmpty();
      assertThat(new Views(lake).keepOnly("shop", Set.of())).containsExactly(VIEW);
      assertThat(other.listViews(Namespace.of("shop")))
          .containsExactly(TableIdentifier.of("shop", "sales_v2"));
    }
  }

  private LakeAddress withoutViews() {
    return new LakeAddress(
        Map.of(
            "type", "jdbc",
            "uri", "jdbc:sqlite:" + folder.resolve("catalog.db"),
            "warehouse", "file://" + folder.resolve("warehouse")));
  }

  private static Views.Definition view(String sql) {
    return new Views.Definition(
        VIEW, "sales", LAYOUT.columns(), Map.of(Views.FLINK, sql), Map.of());
  }

  private static List<String> statements(Lake lake, TableSnapshot... snapshots) {
    return Stream.of(snapshots)
        .map(each -> new Views(lake).of(List.of(each)).get(0).sql())
        .toList();
  }

  private static TableSnapshot commit(Lake lake, long id) {
    Stamp stamp = new Stamp(id, "epoch", id, "", 0, Offsets.NONE);
    TableChange change = new TableChange(SALES, lake.ensure(SALES, LAYOUT), stamp);
    change.add(change.transaction().newAppend());
    change.commit();
    return TableSnapshot.head(SALES, lake.load(SALES));
  }
}
