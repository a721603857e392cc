package dev.refinery.tpc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.refinery.testing.TestRefinery;
import dev.refinery.testing.Warehouse;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * The queries are tables that equal DuckDB after a load and after each round of changes. {@code
 * -Dtpc=all} runs them all, and {@code -Dtpc=h1,ds14} the ones named.
 */
@Tag("slow")
class TpcTest {
  private static final List<String> CHOSEN =
      List.of(System.getProperty("tpc", "h2,h13,h21,ds10,ds36,ds51,ds87,ds90").split(",", -1));

  private static final long SEED = Long.getLong("tpc.seed", 1);
  private static final int ROUNDS = 3;

  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  Path folder;

  private final SoftAssertions softly = new SoftAssertions();

  /** The queries that gave no rows at one of the comparisons. */
  private final Set<String> empty = new TreeSet<>();

  @ParameterizedTest
  @EnumSource
  void tablesEqualDuckDb(Benchmark benchmark) throws IOException, SQLException {
    List<Query> queries =
        benchmark.queries().stream()
            .filter(query -> CHOSEN.contains("all") || CHOSEN.contains(query.number()))
            .toList();
    assumeFalse(queries.isEmpty());
    Random random = new Random(SEED);
    List<List<Delivery>> deliveries =
        benchmark.sources(random).stream()
            .map(source -> Delivery.of(source, ROUNDS, random))
            .toList();

    softly.check(
        () ->
            run(
                queries,
                deliveries.stream()
                    .filter(
                        own -> queries.stream().anyMatch(query -> query.reads(own.get(0).source())))
                    .toList()));
    long count = queries.stream().map(Query::number).distinct().count();
    System.out.printf(
        "TPC-%s: %d failures in %d queries, of which %d gave rows every time. The others: %s%n",
        benchmark, softly.errorsCollected().size(), count, count - empty.size(), empty);
    softly
        .assertThat(empty)
        .as("Queries without rows")
        .hasSizeLessThanOrEqualTo(
            CHOSEN.contains("all") ? benchmark.queries - benchmark.queriesWithRowsMin : 0);
    softly.assertAll();
  }

  private void run(List<Query> queries, List<List<Delivery>> deliveries)
      throws IOException, SQLException {
    List<Source> sources = deliveries.stream().map(own -> own.get(0).source()).toList();
    try (Duck duck = new Duck(sources);
        TestRefinery refinery = new TestRefinery(folder.resolve(queries.get(0).name()))) {
      refinery.write("refinery.yaml", project(sources, queries));
      for (Query query : queries) {
        refinery.write("tables/" + query.name() + ".sql", query.forRefinery(duck.columns(query)));
      }
      for (int round = 0; round <= ROUNDS; round++) {
        for (List<Delivery> own : deliveries) {
          Delivery delivery = own.get(round);
          duck.apply(
              delivery,
              refinery
                  .folder()
                  .resolve("data/%s/%d.parquet".formatted(delivery.source().name(), round)));
        }
        // A job that fails is started again, which would hide the failure.
        assertThat(refinery.call("run", "--profile", "two").succeeded().err())
            .doesNotContain("again");
        compare(queries, duck, refinery.folder(), round);
      }
      refinery.call("verify", "--profile", "two").succeeded();
    }
  }

  private static String project(List<Source> sources, List<Query> queries) {
    StringBuilder project =
        new StringBuilder(
            "name: tpc\nprofiles:\n  two: {flink: {parallelism.default: 2}}\nsources:\n");
    for (Source source : sources) {
      project.append(
          "  %1$s: {files: data/%1$s, key: %2$s, delete_when: %3$s}\n"
              .formatted(source.name(), source.key(), Duck.DELETED));
    }
    project.append("tables:\n");
    queries.forEach(query -> project.append("  %s: {}\n".formatted(query.name())));
    return project.toString();
  }

  private void compare(List<Query> queries, Duck duck, Path project, int round)
      throws SQLException {
    try (Warehouse warehouse = new Warehouse(project)) {
      for (Query query : queries) {
        Answer answer = duck.answer(query);
        if (!answer.hasRows()) {
          empty.add(query.number());
        }
        answer
            .difference(warehouse.rows("tpc." + query.name()))
            .ifPresent(text -> softly.fail("%s in round %d: %s", query.name(), round, text));
      }
    }
  }
}
