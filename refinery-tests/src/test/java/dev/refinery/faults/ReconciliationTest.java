package dev.refinery.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Iterables;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("faults")
class ReconciliationTest {
  private static final Path PAGE =
      Path.of(System.getProperty("refinery.home"), "docs/reference/reconciliation.md");

  @RegisterExtension final Scenario shop = new Scenario();

  @Test
  void everyRecordIsCountedAndEveryRowLeadsToItsRecord() throws Exception {
    shop.define(
        """
        sources:
          items:
            key: [id]
            expect:
              small: n < 100
              tiny: {check: n < 25, on_fail: warn}
        tables:
          big:
            key: [id]
            sql: SELECT id, _kafka_partition, _kafka_offset FROM items WHERE n > 20
          totals: {key: [kind], sql: "SELECT kind, SUM(n) AS total FROM items GROUP BY kind"}
        """);
    shop.send("1 a 10", "2 a 20", "1 a 11");
    try (var aborted = shop.broker().begin(shop.records(0, "9 a 9"))) {
      aborted.abortTransaction();
    }
    shop.broker().awaitSettled(shop.topic(), 0, 5);
    shop.send("3 b 30", "4 b 400");
    shop.sendTombstone(2);
    shop.run();
    shop.broker().deleteBefore(shop.topic(), 2);
    shop.send("5 a 5");

    assertThat(shop.call("verify").succeeded().out())
        .contains(
            "ok      items: 5 records in Kafka, 6 in raw: 3 applied, 2 superseded, 1 rejected;"
                + " 1 not yet processed; 2 no longer in Kafka\n");
    assertThat(documentedQueries().map(this::record))
        .containsExactly(json("1 a 11"), json("4 b 400"), json("3 b 30"), json("3 b 30"));

    try (OtherEngine other = new OtherEngine(shop)) {
      other.empty("audit.rejects");
    }
    assertThat(shop.call("verify").out())
        .containsPattern(
            "DIFFERS items: .* 0 rejected; .*; neither applied, superseded nor rejected:"
                + " partition 0, offset 6\n");
  }

  private Stream<String> documentedQueries() throws IOException {
    return Pattern.compile("^```sql\\n(.*?)^```$", Pattern.MULTILINE | Pattern.DOTALL)
        .matcher(Files.readString(PAGE))
        .results()
        .map(block -> block.group(1).replace("shop_", shop.name() + "_"));
  }

  private String record(String query) {
    try {
      List<String> rows =
          shop.call("query", "--format=jsonl", query).succeeded().out().lines().toList();
      return new ObjectMapper()
          .readTree(Iterables.getOnlyElement(rows))
          .required("record")
          .asText();
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  private String json(String item) {
    return shop.records(0, item).get(0).value();
  }
}
