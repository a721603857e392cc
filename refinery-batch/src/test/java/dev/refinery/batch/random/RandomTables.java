package dev.refinery.batch.random;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import dev.refinery.runtime.testing.JobTables;
import dev.refinery.sql.schema.Input;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Three small tables that change: one with a key, one that only grows, and one with neither. */
final class RandomTables {
  static final List<String> NAMES = List.of("keyed", "events", "bag");
  static final List<Kind> KINDS =
      List.of(Kind.INT, Kind.INT, Kind.DECIMAL, Kind.DOUBLE, Kind.TEXT, Kind.TIME);
  static final String FIELDS =
      IntStream.range(0, KINDS.size())
          .mapToObj(i -> "c" + i + " " + KINDS.get(i).type())
          .collect(joining(", "));
  static final RowType COLUMNS = JobTables.columns(FIELDS);
  static final String NAMESPACE = "shop";
  static final List<Input> INPUTS =
      List.of(
          new Input(
              NAMESPACE, "keyed", COLUMNS, false, List.of(List.of("c0")), false, List.of("c0")),
          new Input(NAMESPACE, "events", COLUMNS, true, List.of(), false, List.of()),
          Input.of(NAMESPACE, "bag", COLUMNS));

  /** A row that comes or goes. Those with one {@code route} pass the same subtask. */
  record Change(String table, int route, RowKind kind, List<@Nullable Object> values) {
    RowData row() {
      return GenericRowData.ofKind(kind, values.toArray());
    }
  }

  private final Random random;
  private final int size;
  private final ListMultimap<String, List<@Nullable Object>> rows = LinkedListMultimap.create();

  /** Each table has about {@code size} rows. */
  RandomTables(Random random, int size) {
    this.size = size;
    this.random = random;
  }

  List<List<@Nullable Object>> rows(String table) {
    return rows.get(table);
  }

  /** Makes up to so many changes in each table. */
  List<Change> change(int most) {
    List<Change> changes = new ArrayList<>();
    for (int left = random.nextInt(most + 1); left > 0; left--) {
      upsert(changes);
    }
    for (int left = random.nextInt(most / 2 + 1); left > 0; left--) {
      add(changes, "events", RowKind.INSERT, row("events"));
    }
    for (int left = random.nextInt(most + 1); left > 0; left--) {
      List<List<@Nullable Object>> bag = rows("bag");
      boolean removes = random.nextInt(2 * size) < bag.size();
      add(
          changes,
          "bag",
          removes ? RowKind.DELETE : RowKind.INSERT,
          removes ? bag.get(random.nextInt(bag.size())) : row("bag"));
    }
    return changes;
  }

  private void upsert(List<Change> changes) {
    Integer key = random.nextInt(size) - 1;
    Optional<List<@Nullable Object>> before =
        rows("keyed").stream().filter(row -> key.equals(row.get(0))).findFirst();
    boolean deletes = before.isPresent() && random.nextInt(3) == 0;
    before.ifPresent(
        row -> add(changes, "keyed", deletes ? RowKind.DELETE : RowKind.UPDATE_BEFORE, row));
    if (!deletes) {
      List<@Nullable Object> after = row("keyed");
      after.set(0, key);
      add(changes, "keyed", before.isPresent() ? RowKind.UPDATE_AFTER : RowKind.INSERT, after);
    }
  }

  /** Now and then a copy of one that the table has. */
  private List<@Nullable Object> row(String table) {
    if (!rows(table).isEmpty() && random.nextInt(5) == 0) {
      return new ArrayList<>(rows(table).get(random.nextInt(rows(table).size())));
    }
    List<@Nullable Object> row = new ArrayList<>();
    KINDS.forEach(kind -> row.add(random.nextInt(7) == 0 ? null : kind.value(random)));
    return row;
  }

  private void add(List<Change> changes, String table, RowKind kind, List<@Nullable Object> row) {
    if (kind == RowKind.INSERT || kind == RowKind.UPDATE_AFTER) {
      rows.put(table, row);
    } else {
      rows.remove(table, row);
    }
    changes.add(
        new Change(table, (table.equals("keyed") ? row.get(0) : row).hashCode(), kind, row));
  }
}
