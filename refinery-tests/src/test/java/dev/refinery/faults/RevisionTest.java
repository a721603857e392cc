package dev.refinery.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.testing.TestRefinery.Running;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A change reaches only the tables that it concerns, and the others go on with their state. */
@Tag("faults")
class RevisionTest {
  private static final String PROJECT =
      """
      sources:
        items: {key: [id], expect: {small: n < 1000}}
        kinds: {files: kinds.csv, key: [kind], expect: {named: "label <> '%s'"}}
      tables:
        totals: {key: [kind], sql: "SELECT kind, SUM(n) AS total FROM items GROUP BY kind"}
        labelled:
          key: [kind]
          sql: SELECT t.kind, label, total FROM totals t JOIN kinds k ON k.kind = t.kind
      """;
  private static final String TOP =
      """
        top:
          key: [id]
          sql: SELECT id, n FROM items ORDER BY n DESC LIMIT %d
          expect: {even: "MOD(n, 2) = 0"}
      """;

  @RegisterExtension final Scenario shop = new Scenario().flink("parallelism.default", "2");

  @Test
  void editsBuildOnlyTheirOwnTablesWhichThenFollowEveryRetraction() throws Exception {
    Files.writeString(shop.folder().resolve("kinds.csv"), "kind,label\na,A\nb,B\nc,C\n");
    shop.withOneCommitPerRun().define(PROJECT.formatted("C"));
    shop.send(IntStream.rangeClosed(1, 20).mapToObj(id -> id + " a " + id).toArray(String[]::new));
    shop.send("21 b 5", "22 c 6", "23 b 5000");
    shop.run();

    shop.write(PROJECT.formatted("B"));
    shop.send("1 c 1");
    assertBuilds("kinds, labelled");
    shop.assertRows("labelled", "a A 209", "c C 7");
    assertRejects("items small", "kinds named");

    shop.write(PROJECT.formatted("B") + TOP.formatted(2));
    shop.sendTombstone(20);
    assertThat(shop.call("check").succeeded().out()).contains("by their SQL: top\n");
    assertBuilds("top");
    shop.assertRows("top", "18 18");
    assertRejects("items small", "kinds named", "top even");

    shop.write(PROJECT.formatted("B") + TOP.formatted(4));
    shop.send("19 a 0");
    assertBuilds("top");
    shop.assertRows("top", "18 18", "16 16");
    assertRejects("items small", "kinds named", "top even", "top even");

    shop.write(PROJECT.formatted("B"));
    assertThat(shop.run().err()).doesNotContain("builds");
    assertRejects("items small", "kinds named");

    shop.send("2 c 2");
    assertThat(shop.run().err()).doesNotContain("builds");
    shop.assertRows("labelled", "a A 168", "c C 9");
    shop.call("verify").succeeded();
  }

  @Test
  void aNewFieldBuildsNothingButTheTablesThatWaitedForIt() throws Exception {
    shop.define(Scenario.ITEMS_AND_TOTALS + "  gifts: {sql: SELECT id FROM items WHERE gift}\n");
    shop.send("1 a 10", "2 a 20", "3 b 30");
    Running run = shop.follow();

    shop.sendJson(4, "{\"id\": 4, \"kind\": \"b\", \"n\": 1, \"box\": {\"size\": 2}}");
    shop.awaitRows(run, "totals", "a 30", "b 31");
    assertThat(run.output()).doesNotContain("builds");

    shop.sendJson(1, "{\"id\": 1, \"kind\": \"b\", \"n\": 2, \"gift\": true, \"box\": {\"x\": 1}}");
    shop.sendTombstone(4);
    shop.sendTombstone(3);
    shop.awaitRows(run, "totals", "a 20", "b 2");
    shop.awaitRows(run, "gifts", "1");
    assertThat(run.stop().succeeded().err())
        .contains("Phase 1 builds only gifts:")
        .doesNotContain("builds its tables");
    shop.call("verify").succeeded();
  }

  @Test
  void aHistoryWhoseKeyIsNamedLikeABoundIsSeededAndReconciled() throws Exception {
    String project =
        "sources: {rejects: {files: in/*, key: [valid_from], history: true, delete_when: n < 0}}\n";
    Path files = Files.createDirectories(shop.folder().resolve("in"));
    Files.writeString(files.resolve("1.csv"), "valid_from,n\n1,1\n2,2\n3,3\n4,4\n4,-1\n");
    shop.withOneCommitPerRun().write(project);
    shop.run();

    shop.write(
        project + "tables: {counted: {sql: SELECT COUNT(valid_to) AS n FROM rejects_history}}\n");
    Files.writeString(files.resolve("2.csv"), "valid_from,n\n1,5\n2,6\n");
    assertBuilds("counted");
    shop.call("rebuild").succeeded();
    shop.assertRows("counted", "3");
  }

  @Test
  void checkForetellsAConsumerThatTakesInANewColumn() throws Exception {
    String project =
        Scenario.ITEMS_AND_TOTALS
            + "consumers: {mart: {tables: {copied: {sql: SELECT * FROM totals}}}}\n";
    shop.withOneCommitPerRun().define(project).send("1 a 10");
    shop.run();

    shop.write(project.replace("AS total", "AS total, MAX(n) AS most"));
    assertThat(shop.call("check").succeeded().out())
        .contains("Consumer mart builds its tables again");
  }

  @Test
  void anEditedConsumerBuildsOnlyThatTableAndTakesUpANewInput() throws Exception {
    String project =
        Scenario.ITEMS_AND_TOTALS
            + """
            consumers:
              mart:
                to: [{type: jdbc}]
                tables:
                  doubled: {key: [kind], sql: "SELECT kind, 2 * total AS twice FROM totals"}
                  edited: {key: [kind], %s}
            """;
    shop.withOneCommitPerRun()
        .define(project.formatted("sql: 'SELECT kind, total AS n FROM totals'"));
    shop.send("1 a 10", "2 b 20", "3 c 30");
    shop.run();

    shop.write(
        project.formatted(
            "sql: 'SELECT kind, total + twice AS n FROM totals JOIN doubled USING (kind)'"));
    shop.send("3 a 5");
    assertThat(shop.run().err()).contains("Consumer mart builds only edited:");
    shop.assertRows("mart.edited", "a 45", "b 60");

    shop.write(project.formatted("sql: 'SELECT kind, MAX(n) AS n FROM items GROUP BY kind'"));
    assertThat(shop.run().err()).contains("Consumer mart builds only edited:");
    shop.sendTombstone(1);
    assertThat(shop.run().err()).doesNotContain("builds");
    shop.assertRows("mart.edited", "a 5", "b 20");
    shop.assertRows("mart.doubled", "a 10", "b 40");

    shop.write(
        project.formatted(
            "sql: 'SELECT kind, MAX(n) AS n FROM items GROUP BY kind', expect: {large: n > 9}"));
    assertThat(shop.run().err()).contains("Consumer mart builds only edited:");
    shop.assertRows("mart.edited", "b 20");
    shop.call("verify").succeeded();
  }

  @Test
  void twoSourcesReadOneTopicEachFromItsOwnOffsets() throws Exception {
    shop.withOneCommitPerRun().define(Scenario.ITEMS_AND_TOTALS).send("1 a 10", "2 b 20");
    shop.run();
    shop.write(
        "sources: {items: {key: [id]}, log: {topic: %s}}\n".formatted(shop.topic())
            + Scenario.TOTALS);
    shop.send("1 a 11");
    shop.run();
    shop.assertRows("totals", "a 11", "b 20");
    shop.assertRows("log", "1 a 10", "2 b 20", "1 a 11");
  }

  private void assertBuilds(String tables) {
    assertThat(shop.run().err()).contains("Phase 1 builds only " + tables + ":");
    shop.call("verify").succeeded();
  }

  private void assertRejects(String... expected) {
    assertThat(shop.rows("audit.rejects", "source", "rule")).containsExactly(expected);
  }

  @Test
  void theStateThatAnEditGivesUpIsDeleted() throws Exception {
    shop.withOneCommitPerRun().flink("execution.checkpointing.data-inline-threshold", "0");
    shop.define(Scenario.ITEMS_AND_TOTALS).send("1 a 10", "2 b 20");
    List<Long> files = new ArrayList<>();
    for (int edit = 0; edit < 2; edit++) {
      // Each level is a stage more, with a database of its own.
      String rows =
          edit > 0
              ? "items"
              : "(SELECT kind, SUM(n) AS n FROM ".repeat(6)
                  + "items"
                  + " GROUP BY kind, n % 7)".repeat(6);
      shop.write(
          Scenario.ITEMS_AND_TOTALS
              .replace("SUM(n)", "SUM(n + " + edit + ")")
              .replace("items GROUP", rows + " GROUP"));
      shop.run();
      try (Stream<Path> all = Files.walk(shop.checkpoints())) {
        files.add(all.filter(Files::isRegularFile).count());
      }
    }
    assertThat(files.get(1)).isLessThan(files.get(0));
  }
}
