package dev.refinery.rows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableMap;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.junit.jupiter.api.Test;

class RowFormatTest {
  private static final RowType COLUMNS =
      type(
          """
          ROW<a BOOLEAN, b TINYINT, c SMALLINT, d INT, e BIGINT, f FLOAT, g DOUBLE, h STRING,
              i BYTES, j DECIMAL(18, 2), k DECIMAL(38, 2), l TIMESTAMP(6), m DATE,
              n ARRAY<ROW<o STRING, p ARRAY<BIGINT>>>, q MAP<STRING, BIGINT>>
          """);
  private static final List<Long> NUMBERS =
      List.of(0L, 1L, -1L, 123L, 124L, -124L, 128L, 65_536L, Long.MAX_VALUE, Long.MIN_VALUE);
  private static final List<String> TEXTS = List.of("", "\0", "a", "李", "x".repeat(300));

  private final RowFormat format = new RowFormat(COLUMNS);

  @Test
  void aRowComesBackAsItWasAndItsBytesDependOnItsValuesAlone() {
    Random random = new Random(1);
    RowDataSerializer binary = new RowDataSerializer(COLUMNS);
    for (int i = 0; i < 5000; i++) {
      RowData row = (RowData) value(COLUMNS, random);
      Packed packed = format.pack(row);
      assertThat(text(format.unpack(packed))).isEqualTo(text(row));
      assertThat(format.pack(binary.toBinaryRow(row))).isEqualTo(packed);
      assertThat(format.pack(format.unpack(packed))).isEqualTo(packed);
    }
  }

  @Test
  void theOrderOfAMapIsKeptButIsNoPartOfTheIdentity() {
    RowFormat maps = new RowFormat(type("ROW<m MAP<INT, INT>>"));
    Packed rising = maps.pack(GenericRowData.of(new GenericMapData(ImmutableMap.of(1, 5, 2, 6))));
    Packed falling = maps.pack(GenericRowData.of(new GenericMapData(ImmutableMap.of(2, 6, 1, 5))));
    Packed swapped = maps.pack(GenericRowData.of(new GenericMapData(ImmutableMap.of(1, 6, 2, 5))));

    assertThat(maps.unpack(falling).getMap(0).keyArray().toIntArray()).containsExactly(2, 1);
    assertThat(maps.identity(falling))
        .isEqualTo(maps.identity(rising))
        .isNotEqualTo(maps.identity(swapped));
  }

  private static RowType type(String sql) {
    return (RowType) LogicalTypeParser.parse(sql, RowFormatTest.class.getClassLoader());
  }

  private static String text(RowData row) {
    return RowValues.toText(RowValues.converter(COLUMNS).apply(row));
  }

  private static Object orNull(LogicalType type, Random random) {
    return random.nextInt(5) == 0 ? null : value(type, random);
  }

  private static Object value(LogicalType type, Random random) {
    long number = random.nextBoolean() ? NUMBERS.get(random.nextInt(10)) : random.nextLong();
    String text = TEXTS.get(random.nextInt(TEXTS.size()));
    List<LogicalType> parts = type.getChildren();
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> Boolean.valueOf(number < 0);
      case TINYINT -> Byte.valueOf((byte) number);
      case SMALLINT -> Short.valueOf((short) number);
      case INTEGER, DATE -> Integer.valueOf((int) number);
      case BIGINT -> Long.valueOf(number);
      case FLOAT -> Float.valueOf(Float.intBitsToFloat((int) number));
      case DOUBLE -> Double.valueOf(Double.longBitsToDouble(number));
      case VARCHAR -> StringData.fromString(text);
      case VARBINARY -> text.getBytes(UTF_8);
      case DECIMAL ->
          DecimalData.fromBigDecimal(
              BigDecimal.valueOf(number / 10, 2), ((DecimalType) type).getPrecision(), 2);
      case ARRAY ->
          new GenericArrayData(
              Stream.generate(() -> orNull(parts.get(0), random))
                  .limit(random.nextInt(3))
                  .toArray());
      case MAP ->
          new GenericMapData(
              Collections.singletonMap(StringData.fromString(text), orNull(parts.get(1), random)));
      case ROW -> GenericRowData.of(parts.stream().map(part -> orNull(part, random)).toArray());
      default -> TimestampData.fromEpochMillis(number >> 20, 1000 * random.nextInt(1000));
    };
  }
}
