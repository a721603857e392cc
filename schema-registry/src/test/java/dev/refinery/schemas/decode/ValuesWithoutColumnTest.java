package dev.refinery.schemas.decode;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.schemas.RandomDocuments;
import dev.refinery.schemas.TestSource;
import dev.refinery.schemas.fields.Traits;
import dev.refinery.schemas.record.Decoded;
import dev.refinery.schemas.record.Encoding;
import dev.refinery.schemas.record.LandingHeaders;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.Test;

class ValuesWithoutColumnTest {
  private static final LandingHeaders LANDING = new LandingHeaders(null, null, Encoding.JSON, null);

  @Test
  void earlierRecordsDecodeAlikeWheneverTheMarksSaySo() {
    int spared = 0;
    for (int seed = 0; seed < 5_000; seed++) {
      RandomDocuments random = new RandomDocuments(new Random(seed));
      TestSource source = seed % 2 == 0 ? TestSource.keyless() : TestSource.keyedBy("id");
      String[] earlier = {random.document().json(), random.document().json()};
      RowType before = source.run(earlier).columns;
      Traits traits = source.traits;
      RowType after = source.run(random.document().json()).columns;
      RecordDecoder decoder = new RecordDecoder(source.source, before, traits);
      List<Object> fates = fates(decoder, before, earlier);

      if (!after.equals(before)
          && ValuesWithoutColumn.decodeAlike(decoder.valuesWithoutColumn(), before, after)) {
        spared++;
        assertThat(fates(source.decoder(), after, earlier))
            .as("Seed %d: %s", seed, List.of(earlier))
            .isEqualTo(fates);
      }
    }
    assertThat(spared).isGreaterThan(200);
  }

  @Test
  void aRecordWithManyNamesInTextCanGoPastTheLimit() {
    TestSource source = TestSource.keyless().run("{'note': 'text'}");
    RowType before = source.columns;
    Traits traits = source.traits;
    String record = "{'note': " + names('n', 3_000) + "}";
    RecordDecoder decoder = new RecordDecoder(source.source, before, traits);
    assertThat(decoder.decode(null, TestSource.bytes(record), LANDING))
        .isInstanceOf(Decoded.Row.class);

    RowType after = source.run(names('a', 1_000), names('b', 1_000), names('c', 1_000)).columns;

    assertThat(source.decode(record)).startsWith("too_large");
    assertThat(ValuesWithoutColumn.decodeAlike(decoder.valuesWithoutColumn(), before, after))
        .isFalse();
  }

  private static String names(char letter, int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> "'" + letter + i + "': 1")
        .collect(joining(",", "{", "}"));
  }

  private static List<Object> fates(RecordDecoder decoder, RowType columns, String... records) {
    return Stream.of(records)
        .map(record -> decoder.decode(null, TestSource.bytes(record), LANDING))
        .map(
            decoded ->
                decoded instanceof Decoded.Row row
                    ? withoutNulls(GenericRowData.of(row.values()), columns)
                    : decoded)
        .toList();
  }

  private static Object withoutNulls(Object value, LogicalType type) {
    if (value instanceof GenericRowData row) {
      Map<String, Object> fields = new HashMap<>();
      for (int i = 0; i < row.getArity(); i++) {
        if (!row.isNullAt(i)) {
          fields.put(
              ((RowType) type).getFieldNames().get(i),
              withoutNulls(row.getField(i), type.getChildren().get(i)));
        }
      }
      return fields;
    }
    return value instanceof GenericArrayData array
        ? Stream.of(array.toObjectArray())
            .map(item -> withoutNulls(item, type.getChildren().get(0)))
            .toList()
        : value;
  }
}
