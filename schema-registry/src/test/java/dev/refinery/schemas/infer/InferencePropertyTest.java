package dev.refinery.schemas.infer;

import static dev.refinery.schemas.TestSource.bytes;
import static dev.refinery.schemas.TestSource.pin;
import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.model.Pin;
import dev.refinery.model.PinnedType;
import dev.refinery.model.Source;
import dev.refinery.schemas.RandomDocuments;
import dev.refinery.schemas.RandomDocuments.Array;
import dev.refinery.schemas.RandomDocuments.Node;
import dev.refinery.schemas.RandomDocuments.Struct;
import dev.refinery.schemas.TestSource;
import dev.refinery.schemas.decode.RecordDecoder;
import dev.refinery.schemas.fields.ColumnLayout;
import dev.refinery.schemas.fields.Traits;
import dev.refinery.schemas.record.ColumnNames;
import dev.refinery.schemas.record.Decoded;
import dev.refinery.schemas.record.Encoding;
import dev.refinery.schemas.record.LandingHeaders;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.Test;

class InferencePropertyTest {
  private static final int SEEDS = 1500;
  private static final List<Pin> PINS =
      List.of(
          pin("c", PinnedType.Simple.BIGINT),
          pin("a.b", new PinnedType.Decimal(9, 3)),
          pin("b.a.c", PinnedType.Simple.STRING),
          pin("_file", PinnedType.Simple.DOUBLE),
          TestSource.required("b.id"));

  /** A document or, without one, a tombstone. */
  private record Message(byte[] key, Struct document, LandingHeaders landing) {
    byte[] value() {
      return document == null ? null : bytes(document.json());
    }
  }

  private int stored;

  @Test
  void everyObservedRecordIsStoredWithoutLossOrRejected() {
    for (int seed = 0; seed < SEEDS; seed++) {
      try {
        playRuns(new Random(seed * 7919L));
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError("Seed " + seed, e);
      }
    }
    assertThat(stored).isGreaterThan(2 * SEEDS);
  }

  private void playRuns(Random random) {
    RandomDocuments documents = new RandomDocuments(random);
    Pin[] pins = PINS.stream().filter(pin -> random.nextInt(5) == 0).toArray(Pin[]::new);
    String key = documents.oneOf(List.of("", "", "id", "id,c", "a.b"));
    List<String> columnsOfKey = key.isEmpty() ? List.of() : List.of(key.split(","));
    boolean evolves = random.nextInt(4) > 0;
    Source source =
        TestSource.source(Source.Format.JSON, columnsOfKey, "seq", List.of(pins), evolves);
    TestSource runs = new TestSource(source);
    List<Message> past = new ArrayList<>();
    RowType recorded = new RowType(List.of());
    for (int run = 0; run < 4; run++) {
      List<Message> batch =
          Stream.generate(() -> message(documents, random)).limit(1 + random.nextInt(8)).toList();
      RowType columns = infer(runs, batch);
      assertThat(columns.getFieldNames().subList(0, recorded.getFieldCount()))
          .isEqualTo(recorded.getFieldNames());
      assertThat(infer(runs, batch)).isEqualTo(columns);
      assertThat(ColumnLayout.withPins(source, columns)).isEqualTo(columns);
      RecordDecoder decoder = runs.decoder();
      for (Message message : past) {
        assertThat(decoder.decode(null, message.value(), message.landing()))
            .as("The stored %s in %s", message.document().json(), columns)
            .isInstanceOf(Decoded.Row.class);
      }
      for (Message message : batch) {
        Decoded decoded = decoder.decode(message.key(), message.value(), message.landing());
        assertThat(decoded).isNotInstanceOf(Decoded.Outgrown.class);
        if (decoded instanceof Decoded.Row row) {
          stored++;
          if (evolves) {
            past.add(message);
            assertKept(message.document(), GenericRowData.of(row.values()), columns, true);
          }
        } else if (run == 0
            && evolves
            && key.isEmpty()
            && pins.length == 0
            && message.document() != null) {
          // With nothing recorded or pinned, only order_by can refuse a value.
          Decoded before =
              new RecordDecoder(source, recorded, Traits.NONE)
                  .decode(null, message.value(), message.landing());
          assertThat(((Decoded.Rejected) before).message()).containsAnyOf("twice", "order_by");
        }
      }
      recorded = columns;
    }
  }

  private static Message message(RandomDocuments documents, Random random) {
    Encoding encoding =
        documents.oneOf(List.of(Encoding.JSON, Encoding.TEXT, Encoding.TEXT_DECIMAL_COMMA));
    LandingHeaders landing = new LandingHeaders(null, null, encoding, null);
    if (random.nextInt(10) > 0) {
      return new Message(null, documents.document(), landing);
    }
    Node key = random.nextBoolean() ? documents.scalar() : documents.document();
    return new Message(bytes(key.json()), null, landing);
  }

  private static RowType infer(TestSource runs, List<Message> batch) {
    return runs.run(pass -> batch.forEach(it -> pass.observe(it.key(), it.value(), it.landing())))
        .columns;
  }

  private static void assertKept(Node written, Object value, LogicalType type, boolean topLevel) {
    if (value == null) {
      assertThat(hasValue(written)).as(written.json()).isFalse();
    } else if (value instanceof GenericRowData row) {
      List<String> columns =
          ((RowType) type).getFieldNames().stream().map(ColumnNames::fold).toList();
      for (Map.Entry<String, Node> field : ((Struct) written).fields()) {
        int at =
            ColumnNames.candidates(field.getKey(), topLevel).stream()
                .mapToInt(columns::indexOf)
                .filter(i -> i >= 0)
                .findFirst()
                .orElse(-1);
        assertKept(
            field.getValue(),
            at < 0 ? null : row.getField(at),
            at < 0 ? null : type.getChildren().get(at),
            false);
      }
    } else if (value instanceof GenericArrayData array) {
      List<Node> elements = ((Array) written).elements();
      assertThat(array.size()).isEqualTo(elements.size());
      for (int i = 0; i < elements.size(); i++) {
        assertKept(elements.get(i), array.toObjectArray()[i], type.getChildren().get(0), false);
      }
    } else {
      assertScalarKept(written.json().replaceAll("^\"|\"$", ""), value, type);
    }
  }

  private static void assertScalarKept(String text, Object value, LogicalType type) {
    switch (type.getTypeRoot()) {
      case VARCHAR -> assertThat(value).hasToString(text);
      case BOOLEAN -> assertThat(value.toString()).isEqualToIgnoringCase(text);
      case DATE -> assertThat(LocalDate.ofEpochDay((Integer) value)).isEqualTo(text);
      case TIMESTAMP_WITHOUT_TIME_ZONE ->
          assertThat(((TimestampData) value).toLocalDateTime())
              .isEqualTo(LocalDateTime.parse(text));
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          assertThat(((TimestampData) value).toInstant())
              .isEqualTo(OffsetDateTime.parse(text).toInstant());
      default ->
          assertThat(new BigDecimal(value.toString()))
              .isEqualByComparingTo(text.strip().replace(',', '.'));
    }
  }

  private static boolean hasValue(Node node) {
    if (node instanceof Struct struct) {
      return struct.fields().stream().anyMatch(field -> hasValue(field.getValue()));
    }
    return node instanceof Array array
        ? array.elements().stream().anyMatch(InferencePropertyTest::hasValue)
        : !List.of("null", "\"\"").contains(node.json());
  }
}
