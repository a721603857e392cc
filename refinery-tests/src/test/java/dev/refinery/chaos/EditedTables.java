package dev.refinery.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import dev.refinery.property.Answer;
import dev.refinery.property.Oracle;
import dev.refinery.property.Produced;
import dev.refinery.property.Scope;
import dev.refinery.property.Workload;
import dev.refinery.testing.Cut;
import dev.refinery.testing.TableHistory;
import dev.refinery.testing.Warehouse;
import dev.refinery.testing.Warehouse.LoggedCommit;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The tables that chaos edits, adds and removes, or whose rows break and heal, and their oracle.
 */
final class EditedTables {
  private static final int BRITTLE_IDS = 3;
  private static final long BAD_TIER = 3;

  private final Warehouse warehouse;
  private final Supplier<List<Produced>> produced;
  private final Multiset<String> seen = TreeMultiset.create();
  private long checked;
  private long factor;
  private boolean paused;

  EditedTables(Warehouse warehouse, Supplier<List<Produced>> produced) {
    this.warehouse = warehouse;
    this.produced = produced;
  }

  /** After this many edits. The workload's records break {@code brittle} often, in both ways. */
  static String yaml(int edits) {
    return """
    scaled: {key: [id], sql: "SELECT id, qty * %1$d AS slots, %1$d AS factor FROM orders"}
    brittle: {key: [tier], sql: "SELECT tier, id FROM customers WHERE id <= %2$d AND tier IS NOT NULL AND (id > 1 OR MOD(100, tier - %3$d) < 100)"}
    behind: {sql: SELECT id FROM brittle}
    """
            .formatted(edits + 1, BRITTLE_IDS, BAD_TIER)
            .indent(2)
        + (edits % 2 == 1 ? "  extra: {sql: SELECT id FROM orders}\n" : "");
  }

  /** Compares each new commit. A paused table is held to the commit that it reflects. */
  synchronized void check() {
    List<LoggedCommit> commits = warehouse.commits(Workload.LOG);
    List<Produced> log = produced.get();
    for (LoggedCommit commit : commits.subList((int) checked, commits.size())) {
      Map<String, Answer> answers = Oracle.at(Scope.SMALL, log, commit.offsets());
      checkEdited(commit, columns(answers.get("shop.orders"), "id", "qty"));
      boolean fails = brittle(answers) == null;
      assertThat(commit.pausedAt().keySet())
          .as("Paused in commit %d", commit.id())
          .isEqualTo(fails ? Set.of("shop.brittle", "shop.behind") : Set.of());
      seen.add(fails == paused ? fails ? "paused" : "whole" : fails ? "broke" : "healed");
      paused = fails;
      for (String table : List.of("brittle", "behind")) {
        long reflected = commit.pausedAt().getOrDefault("shop." + table, commit.id());
        if (reflected > 0) {
          List<List<Object>> rows =
              brittle(
                  fails
                      ? Oracle.at(Scope.SMALL, log, commits.get((int) reflected - 1).offsets())
                      : answers);
          compare(
              commit,
              table,
              table.equals("brittle") ? rows : Lists.transform(rows, row -> row.subList(0, 1)),
              table.equals("brittle") ? List.of("id", "tier") : List.of("id"));
        }
      }
    }
    checked = commits.size();
  }

  private void checkEdited(LoggedCommit commit, List<List<Object>> orders) {
    for (List<Object> any :
        read(commit, "scaled", List.of("factor")).orElse(List.of()).stream().limit(1).toList()) {
      long now = ((Number) any.get(0)).longValue();
      assertThat(now).as("The edit in commit %d", commit.id()).isGreaterThanOrEqualTo(factor);
      assertThat(commit.snapshots().containsKey("shop.extra"))
          .as("The added table in commit %d", commit.id())
          .isEqualTo(now % 2 == 0);
      factor = now;
    }
    compare(
        commit,
        "scaled",
        Lists.transform(
            orders,
            row ->
                Arrays.asList(row.get(0), row.get(1) == null ? null : (Long) row.get(1) * factor)),
        List.of("id", "slots"));
    if (commit.snapshots().containsKey("shop.extra")) {
      compare(commit, "extra", Lists.transform(orders, row -> row.subList(0, 1)), List.of("id"));
    }
  }

  /** Its ids and tiers, or null where it divides by zero or repeats a key. */
  private static @Nullable List<List<Object>> brittle(Map<String, Answer> answers) {
    List<List<Object>> rows =
        columns(answers.get("shop.customers"), "id", "tier").stream()
            .filter(row -> (Long) row.get(0) <= BRITTLE_IDS && row.get(1) != null)
            .toList();
    return rows.contains(List.of(1L, BAD_TIER))
            || rows.stream().map(row -> row.get(1)).distinct().count() < rows.size()
        ? null
        : rows;
  }

  private static List<List<Object>> columns(Answer table, String... names) {
    return table.rows().stream()
        .map(
            row ->
                Stream.of(names)
                    .<Object>map(name -> row.get(table.columns().indexOf(name)))
                    .toList())
        .toList();
  }

  private void compare(
      LoggedCommit commit, String table, List<List<Object>> expected, List<String> columns) {
    read(commit, table, columns)
        .ifPresent(
            rows -> {
              assertThat(rows)
                  .as("%s in commit %d", table, commit.id())
                  .containsExactlyInAnyOrderElementsOf(expected);
              seen.add(table);
            });
  }

  /** Empty once the snapshot has expired. */
  private Optional<List<List<Object>>> read(
      LoggedCommit commit, String table, List<String> columns) {
    long snapshot = commit.snapshots().get("shop." + table);
    try {
      return Optional.of(
          new TableHistory(warehouse.table("shop." + table), columns).rows(snapshot));
    } catch (RuntimeException unreadable) {
      assertThat(warehouse.table("shop." + table).snapshot(snapshot)).as("%s", unreadable).isNull();
      return Optional.empty();
    }
  }

  boolean isBrokenAt(Cut cut) {
    return brittle(Oracle.at(Scope.SMALL, produced.get(), cut)) == null;
  }

  /** Returns what it has seen, which must be some of everything. */
  synchronized String end(int edits) {
    check();
    assertThat(factor).as("The last edit").isEqualTo(edits + 1);
    assertThat(seen).contains("broke", "healed", "paused", "brittle", "behind", "scaled", "extra");
    return seen.toString();
  }
}
