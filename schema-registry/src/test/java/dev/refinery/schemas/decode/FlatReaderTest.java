package dev.refinery.schemas.decode;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.model.PinnedType;
import dev.refinery.schemas.TestSource;
import dev.refinery.schemas.decode.json.JsonFormat;
import dev.refinery.schemas.fields.SourceFields;
import dev.refinery.schemas.infer.SchemaInference;
import dev.refinery.schemas.record.Decoded;
import dev.refinery.schemas.record.Encoding;
import dev.refinery.schemas.record.LandingHeaders;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.Test;

/** The short cut never disagrees with the full reader, on sound records or on damaged ones. */
class FlatReaderTest {
  private static final LandingHeaders PLAIN = new LandingHeaders(null, null, Encoding.JSON, null);
  private static final String SAMPLE =
      "{'id': 10, 'seq':-2,'price':1.25, 'ratio': 0.5, 'ok': true, 'note': 'a b', 'on':"
          + " '2031-03-04', 'at': '2031-03-04T05:06:07Z', 'must': 'x'}";
  private static final List<String> DAMAGE =
      List.of(
          "",
          " ",
          "\n",
          "\t",
          "\0",
          "0",
          "9",
          "-",
          "+",
          ".",
          ".5",
          "e3",
          ",",
          ":",
          "\"",
          "\\",
          "\\n",
          "{",
          "}",
          "[",
          "null",
          "false",
          "é",
          "\u007f",
          "9007199254740993",
          ".0000001",
          "\"note\": \"__debezium_unavailable_value\", ",
          "X",
          "\"id\": 3, ",
          "\"ID\": 3, ",
          "\"fresh\": 1, ",
          "\"note\": null, ");

  private final TestSource orders =
      TestSource.keyedBy(
              "id",
              TestSource.pin("price", new PinnedType.Decimal(6, 2)),
              TestSource.required("must"))
          .run(SAMPLE);

  @Test
  void aRecordThatItTakesHasTheSameRowAndLeavesTheColumnsAlone() {
    Random random = new Random(1);
    RecordReader full =
        new RecordReader(
            new SourceFields(orders.source, orders.columns, orders.traits), new JsonFormat(), null);
    FlatReader flat = new FlatReader(orders.source, orders.columns, orders.traits);
    int taken = 0;
    int skipped = 0;
    for (int i = 0; i < 40_000; i++) {
      // A sound record in between keeps the short cut from resting.
      assertThat(flat.read(TestSource.bytes(SAMPLE))).isNotNull();
      String record = damaged(random);
      byte[] bytes = record.getBytes(UTF_8);
      Object[] values = flat.read(bytes);
      if (values != null) {
        taken++;
        assertThat(full.read(null, bytes, PLAIN))
            .as(record)
            .isInstanceOfSatisfying(
                Decoded.Row.class, row -> assertThat(row.values()).as(record).isEqualTo(values));
      }
      if (flat.addsNothing(bytes)) {
        skipped++;
        SchemaInference after = inferred(bytes);
        assertThat(after.columns()).as(record).isEqualTo(orders.columns);
        assertThat(after.traits()).as(record).isEqualTo(orders.traits);
      }
    }
    assertThat(List.of(taken, skipped)).allMatch(count -> count > 1000 && count < 20_000);
  }

  @Test
  void aLateOddValueStillDecidesItsColumn() {
    String[] records = new String[2500];
    Arrays.fill(records, "{'a': 1, 'b': 1, 'c': '2031-03-04', 'd': 1}");
    records[2100] = "{'a': 1.5, 'b': 'x', 'c': 7, 'd': 1}";
    records[2200] = "{'a': 1, 'b': 1, 'c': '2031-03-04', 'd': 9007199254740993}";
    records[2300] = "{'a': 1, 'b': 1, 'c': '2031-03-04', 'd': 0.5, 'e': true}";

    assertThat(TestSource.keyless().run(records).schema())
        .isEqualTo("(a double, b string, c string, d string, e boolean)");
  }

  private SchemaInference inferred(byte[] second) {
    SchemaInference inference = new SchemaInference(orders.source, new RowType(List.of()));
    inference.observe(null, TestSource.bytes(SAMPLE), PLAIN);
    inference.observe(null, second, PLAIN);
    return inference;
  }

  private static String damaged(Random random) {
    StringBuilder record = new StringBuilder(SAMPLE.replace('\'', '"'));
    for (int edits = 1 + random.nextInt(2); edits > 0; edits--) {
      int at = random.nextInt(record.length() + 1);
      int removed = random.nextBoolean() ? 0 : random.nextInt(12);
      record.replace(at, at + removed, DAMAGE.get(random.nextInt(DAMAGE.size())));
    }
    return record.toString();
  }
}
