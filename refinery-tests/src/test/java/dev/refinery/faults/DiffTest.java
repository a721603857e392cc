package dev.refinery.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * {@code diff} foretells what the next run changes. The oracle is the tables before and after that
 * run.
 */
@Tag("faults")
class DiffTest {
  private static final long SEED = Long.getLong("seed", 1);
  private static final int EDITS = Integer.getInteger("edits", 6);

  /** By table, how many of its first columns are its key. */
  private static final Map<String, Integer> KEYS =
      Map.of("items", 1, "totals", 1, "tags", 0, "mart.ranked", 1, "mart.listed", 1);

  /** The ways to write each gap in the project. */
  private static final List<List<String>> CHOICES =
      List.of(
          List.of("n >= 0", "n >= 20", "kind <> 'k1'"),
          List.of("SUM(n)", "MAX(n)", "SUM(n) + COUNT(*) % 2", "SUM(DISTINCT n % 30)"),
          List.of("TRUE", "id % 3 > 0", "kind <> 'k2'"),
          List.of("n % 2", "n % 3", "id % 2"),
          List.of("total", "total DESC", "kind"));

  private static final String PROJECT =
      """
      sources: {items: {key: [id], max_rejects: 1, expect: {wanted: "%s"}}}
      tables:
        totals: {key: [kind], sql: "SELECT kind, %s AS total, MIN(id) AS lowest FROM items WHERE %s GROUP BY kind"}
        tags: {sql: "SELECT kind, %s AS tag FROM items"}
      consumers:
        mart:
          tables:
            listed: {key: [kind], sql: "SELECT kind, COUNT(*) AS n FROM tags WHERE tag > 0 GROUP BY kind"}
            ranked: {key: [kind], sql: "SELECT kind, RANK() OVER (ORDER BY %s) AS place, n FROM totals LEFT JOIN listed USING (kind)"}
      """;

  @RegisterExtension final Scenario shop = new Scenario().flink("parallelism.default", "2");

  @Test
  void itsCountsAreThoseOfTheRunAfterEachRandomEdit() throws Exception {
    Random random = new Random(SEED);
    int[] chosen = new int[CHOICES.size()];
    shop.withOneCommitPerRun().define(project(chosen));
    shop.send(
        IntStream.range(0, 80)
            .mapToObj(
                i ->
                    "%d k%d %d"
                        .formatted(random.nextInt(50), random.nextInt(6), random.nextInt(100)))
            .toArray(String[]::new));
    shop.run();
    assertThat(shop.call("diff").succeeded().out())
        .isEqualTo("No table would differ from commit 1.\n");
    Set<String> differing = new HashSet<>();
    for (int edit = 0; edit < EDITS; edit++) {
      int gap = edit < chosen.length ? edit : random.nextInt(chosen.length);
      chosen[gap] =
          (chosen[gap] + 1 + random.nextInt(CHOICES.get(gap).size() - 1)) % CHOICES.get(gap).size();
      shop.write(project(chosen));
      Map<String, List<String>> before = Maps.toMap(KEYS.keySet(), shop::rows);
      int rejects = shop.rows("audit.rejects").size();
      Map<String, JsonNode> foretold =
          Maps.uniqueIndex(
              new ObjectMapper()
                  .readTree(shop.call("diff", "--json").succeeded().out())
                  .get("tables"),
              table -> table.get("table").asText());
      assertThat(Maps.toMap(KEYS.keySet(), shop::rows)).as("It writes nothing").isEqualTo(before);
      shop.run();

      KEYS.forEach(
          (table, key) ->
              assertThat(counts(foretold.get(shop.qualified(table))))
                  .as("%s under %s", table, project(chosen))
                  .isEqualTo(counts(before.get(table), shop.rows(table), key)));
      List<Integer> ofRejects = counts(foretold.get(shop.qualified("audit.rejects")));
      assertThat(ofRejects.get(0) - ofRejects.get(1))
          .isEqualTo(shop.rows("audit.rejects").size() - rejects);
      differing.addAll(foretold.keySet());
    }
    assertThat(differing).hasSize(KEYS.size() + 1);
  }

  @Test
  void itShowsColumnsAndRowsAsAPatchAndNamesWhatWouldPause() throws Exception {
    shop.withOneCommitPerRun()
        .define(Scenario.ITEMS_AND_TOTALS + Scenario.MART)
        .send("1 a 10", "2 a 20", "3 b 30", "4 c 0");
    assertThat(shop.failure("diff")).contains("Nothing has been committed yet");
    shop.run();

    shop.write(
        Scenario.ITEMS_AND_TOTALS.replace(
                "AS total FROM items", "AS total, COUNT(*) AS n FROM items WHERE n > 10")
            + Scenario.MART);
    assertThat(shop.call("diff", "totals").succeeded().out())
        .isEqualTo(
            """
            @@ %s: 0 rows added, 1 removed, 1 changed @@
            + column n bigint
              changed in total (1)
            - {"kind":"a"} {"total":30}
            + {"kind":"a"} {"total":20}
            - {"kind":"c"} {"total":0}

            1 table would differ from commit 1.
            """
                .formatted(shop.qualified("totals")));
    assertThat(shop.call("diff", "totls").err()).contains("Did you mean");

    shop.write(Scenario.ITEMS_AND_TOTALS.replace("SUM(n)", "SUM(MOD(7, n))"));
    assertThat(shop.failure("diff")).contains("Division by zero");
    shop.write(Scenario.ITEMS_AND_TOTALS.replace("GROUP BY kind", "GROUP BY kind, id"));
    assertThat(shop.failure("diff")).contains("several rows for the key (kind = a)");
  }

  private static String project(int[] chosen) {
    return PROJECT.formatted(
        IntStream.range(0, chosen.length)
            .mapToObj(gap -> CHOICES.get(gap).get(chosen[gap]))
            .toArray());
  }

  private static List<Integer> counts(@Nullable JsonNode table) {
    return Stream.of("added", "removed", "changed")
        .map(kind -> table == null ? 0 : table.get(kind).asInt())
        .toList();
  }

  private static List<Integer> counts(List<String> before, List<String> after, int key) {
    Multiset<String> added =
        Multisets.difference(HashMultiset.create(after), HashMultiset.create(before));
    Multiset<String> removed =
        Multisets.difference(HashMultiset.create(before), HashMultiset.create(after));
    int changed =
        key == 0
            ? 0
            : (int)
                added.stream()
                    .filter(
                        row ->
                            removed.stream()
                                .anyMatch(
                                    old -> old.startsWith(row.substring(0, row.indexOf(' ') + 1))))
                    .count();
    return List.of(added.size() - changed, removed.size() - changed, changed);
  }
}
