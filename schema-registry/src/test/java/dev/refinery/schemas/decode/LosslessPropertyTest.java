package dev.refinery.schemas.decode;

import static dev.refinery.schemas.TestSource.pin;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.refinery.model.PinnedType;
import dev.refinery.model.Source;
import dev.refinery.schemas.TestSource;
import dev.refinery.schemas.record.ColumnNames;
import dev.refinery.schemas.record.Decoded;
import dev.refinery.schemas.record.Document;
import dev.refinery.schemas.record.Encoding;
import dev.refinery.schemas.record.LandingHeaders;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.junit.jupiter.api.Test;

/**
 * Any text and any declaration, where {@code InferencePropertyTest} has few names and no declared
 * types.
 */
class LosslessPropertyTest {
  private static final int SEEDS = 600;
  private static final JsonFactory JSON = new JsonFactory();
  private static final List<String> PIECES =
      List.of(
          "a", "A", "m", " ", ".", "_", "1", "İ", "ß", "😀", "\\n", "\\u0000", "\\\"", "\\u00e9",
          "`", "element", "value", "key", "_pos");
  private static final Map<String, List<String>> VALUES =
      new TreeMap<>(
          Map.of(
              "INT", List.of("7", "-2147483648"),
              "BIGINT", List.of("7", "9007199254740993"),
              "FLOAT", List.of("0.5", "\"NaN\""),
              "DOUBLE", List.of("0.1", "1.0E300", "\"Infinity\""),
              "DECIMAL(4,1)", List.of("123.4", "7.0"),
              "DECIMAL(30,12)", List.of("123456789012345678.123456789012", "0.5"),
              "STRING", List.of("\"7\"", "\"2031-03-04\""),
              "BOOLEAN", List.of("true"),
              "DATE", List.of("\"2031-03-04\"", "\"+12031-03-04\""),
              "TIMESTAMP(9)",
                  List.of("\"2031-03-04T05:06:07\"", "\"2031-03-04T05:06:07.123456789\"")));

  private record Written(String type, String json) {}

  private int stored;
  private int rejected;

  @Test
  void anyBytesAreStoredWithEveryValueOrRejectedWithACause() {
    play(
        random -> {
          byte[] json = object(random, 0).getBytes(UTF_8);
          if (random.nextInt(6) == 0) {
            json[random.nextInt(json.length)] = (byte) random.nextInt(256);
          }
          return Document.of(json, null);
        });
  }

  @Test
  void soAreRecordsWhoseDeclarationsChange() {
    play(
        random -> {
          Written row = row(random, 0);
          RowType declared =
              random.nextInt(5) == 0
                  ? null
                  : (RowType) LogicalTypeParser.parse(row.type(), getClass().getClassLoader());
          return Document.of(row.json().getBytes(UTF_8), declared);
        });
  }

  private void play(Function<Random, Document> documents) {
    for (int seed = 0; seed < SEEDS; seed++) {
      try {
        playRuns(new Random(seed * 7919L), documents);
      } catch (AssertionError | RuntimeException | IOException e) {
        throw new AssertionError("Seed " + seed, e);
      }
    }
    assertThat(stored).isGreaterThan(rejected);
    assertThat(rejected).isPositive();
  }

  private void playRuns(Random random, Function<Random, Document> documents) throws IOException {
    Source source =
        (random.nextBoolean()
                ? TestSource.keyless()
                : TestSource.keyless(pin("m", new PinnedType.MapOf(null))))
            .source;
    TestSource runs = new TestSource(source);
    for (int run = 0; run < 3; run++) {
      List<Document> batch =
          Stream.generate(() -> documents.apply(random)).limit(1 + random.nextInt(5)).toList();
      runs.run(pass -> batch.forEach(it -> pass.observe(null, it.json(), landing(it))));
      RowType columns = runs.columns;
      RecordDecoder decoder = runs.decoder();
      for (Document document : batch) {
        Decoded decoded = decoder.decode(null, document.json(), landing(document));
        if (decoded instanceof Decoded.Rejected cause) {
          rejected++;
          assertThat(cause.message()).isNotBlank();
          continue;
        }
        stored++;
        assertThat(decoded).isInstanceOf(Decoded.Row.class);
        try (JsonParser written = JSON.createParser(document.json())) {
          written.nextToken();
          assertKept(written, GenericRowData.of(((Decoded.Row) decoded).values()), columns);
        }
      }
    }
  }

  private static LandingHeaders landing(Document document) {
    return TestSource.landing(Encoding.JSON, document.declared());
  }

  private static void assertKept(JsonParser written, Object value, LogicalType type)
      throws IOException {
    if (value == null) {
      assertThat(tokens(written)).noneMatch(token -> token.matches("(?s)VALUE_(?!NULL).*"));
    } else if (value instanceof GenericRowData row) {
      boolean top = written.getParsingContext().getParent().inRoot();
      List<String> columns =
          ((RowType) type).getFieldNames().stream().map(ColumnNames::fold).toList();
      for (String name = written.nextFieldName(); name != null; name = written.nextFieldName()) {
        int at =
            ColumnNames.candidates(name, top).stream()
                .mapToInt(columns::indexOf)
                .filter(i -> i >= 0)
                .findFirst()
                .orElse(-1);
        written.nextToken();
        assertKept(
            written, at < 0 ? null : row.getField(at), at < 0 ? null : type.getChildren().get(at));
      }
    } else if (value instanceof GenericMapData map) {
      Object[] values = ((GenericArrayData) map.valueArray()).toObjectArray();
      for (int i = 0; i < map.size(); i++) {
        assertThat(((GenericArrayData) map.keyArray()).toObjectArray()[i])
            .hasToString(written.nextFieldName());
        written.nextToken();
        assertKept(written, values[i], ((MapType) type).getValueType());
      }
      assertThat(written.nextToken()).isEqualTo(JsonToken.END_OBJECT);
    } else if (value instanceof GenericArrayData array) {
      for (Object element : array.toObjectArray()) {
        written.nextToken();
        assertKept(written, element, ((ArrayType) type).getElementType());
      }
      assertThat(written.nextToken()).isEqualTo(JsonToken.END_ARRAY);
    } else if (written.currentToken().isStructStart()) {
      try (JsonParser text = JSON.createParser(value.toString())) {
        text.nextToken();
        assertThat(tokens(text)).isEqualTo(tokens(written));
      }
    } else {
      assertScalarKept(written.getText(), value, type);
    }
  }

  private static void assertScalarKept(String text, Object value, LogicalType type) {
    if (type instanceof DateType) {
      assertThat(LocalDate.ofEpochDay((Integer) value)).hasToString(text);
    } else if (value instanceof Double number
        && Double.isFinite(number)
        && !text.matches("-?[0-9]+")) {
      BigDecimal digits = new BigDecimal(text).stripTrailingZeros();
      assertThat(new BigDecimal(number).subtract(digits).abs())
          .isLessThanOrEqualTo(digits.ulp().divide(BigDecimal.valueOf(2)));
    } else if (value instanceof Double number && Double.isFinite(number)) {
      assertThat(new BigDecimal(number)).isEqualByComparingTo(text);
    } else if (value instanceof TimestampData time) {
      assertThat(time.toLocalDateTime())
          .isEqualTo(LocalDateTime.parse(text).truncatedTo(ChronoUnit.MICROS));
    } else if (type.is(LogicalTypeFamily.EXACT_NUMERIC)) {
      assertThat(new BigDecimal(value.toString())).isEqualByComparingTo(text);
    } else {
      assertThat(value).hasToString(text);
    }
  }

  /** The tokens of the parser's current value. */
  private static List<String> tokens(JsonParser parser) throws IOException {
    List<String> tokens = new ArrayList<>();
    int depth = 0;
    do {
      JsonToken token = parser.currentToken();
      tokens.add(token + " " + parser.getText());
      depth += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
    } while (depth > 0 && parser.nextToken() != null);
    return tokens;
  }

  private static String object(Random random, int depth) {
    return Stream.generate(() -> text(random) + ":" + value(random, depth + 1))
        .limit(random.nextInt(4))
        .collect(joining(",", "{", "}"));
  }

  private static String value(Random random, int depth) {
    return switch (random.nextInt(depth > 3 ? 2 : 0, 8)) {
      case 0 -> object(random, depth);
      case 1 ->
          Stream.generate(() -> value(random, depth + 1))
              .limit(random.nextInt(3))
              .collect(joining(",", "[", "]"));
      case 2 -> text(random);
      case 3 ->
          oneOf(
              random,
              List.of("null", "true", "-0.0", "\"\\ud83d\"", "[".repeat(33) + "]".repeat(33)));
      case 4 -> new BigInteger(random.nextInt(140), random).toString();
      case 5 ->
          new BigDecimal(new BigInteger(random.nextInt(70), random), random.nextInt(-30, 30))
              .negate()
              .toString();
      case 6 -> "1e" + random.nextInt(-400, 400);
      default -> String.valueOf(Math.scalb(random.nextDouble(), random.nextInt(-60, 60)));
    };
  }

  private static String text(Random random) {
    return Stream.generate(() -> oneOf(random, PIECES))
        .limit(random.nextInt(3))
        .collect(joining("", "\"", "\""));
  }

  private static Written row(Random random, int depth) {
    StringJoiner type = new StringJoiner(", ", "ROW<", ">");
    StringJoiner json = new StringJoiner(",", "{", "}");
    for (String name : List.of("a", "b", "c", "m")) {
      if (random.nextInt(3) == 0 || name.equals("a")) {
        Written field = declared(random, depth + 1, name.equals("a"));
        type.add(name + " " + field.type());
        json.add('"' + name + "\":" + (random.nextInt(5) == 0 ? "null" : field.json()));
      }
    }
    return new Written(type.toString(), json.toString());
  }

  private static Written declared(Random random, int depth, boolean number) {
    int shape = number || depth > 2 ? 9 : random.nextInt(10);
    if (shape == 0) {
      return row(random, depth);
    } else if (shape > 2) {
      String type =
          oneOf(
              random,
              VALUES.keySet().stream()
                  .filter(name -> !number || name.matches("(BIG)?INT|FLOAT|DOUBLE|DECIMAL.*"))
                  .toList());
      return new Written(type, oneOf(random, VALUES.get(type)));
    }
    Written inner = declared(random, depth + 1, false);
    return shape == 1
        ? new Written("ARRAY<" + inner.type() + ">", "[" + inner.json() + "]")
        : new Written(
            "MAP<" + oneOf(random, List.of("INT", "BIGINT", "STRING")) + ", " + inner.type() + ">",
            "{\"7\":" + inner.json() + "}");
  }

  private static String oneOf(Random random, List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
