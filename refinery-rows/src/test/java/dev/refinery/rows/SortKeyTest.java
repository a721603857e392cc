package dev.refinery.rows;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.google.common.collect.Lists;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.VarCharType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class SortKeyTest {
  static Stream<Arguments> risingValues() {
    return Stream.of(
        arguments(
            new BigIntType(),
            List.of(Long.MIN_VALUE, -257L, -256L, -2L, -1L, 0L, 1L, 255L, 256L, Long.MAX_VALUE)),
        arguments(
            new DoubleType(),
            List.of(
                Double.NEGATIVE_INFINITY,
                -1.5,
                -Double.MIN_VALUE,
                0.0,
                1e300,
                Double.POSITIVE_INFINITY,
                Double.NaN)),
        arguments(
            VarCharType.STRING_TYPE,
            Stream.of("", "\0", "\0\0", "\1", "B", "a", "a\0", "ab", "é", "～", "😀")
                .map(StringData::fromString)
                .toList()),
        arguments(
            new DecimalType(38, 2),
            Stream.of("-1e35", "-1.29", "-1.28", "-0.01", "0", "1.27", "1.28", "1e35")
                .map(text -> DecimalData.fromBigDecimal(new BigDecimal(text), 38, 2))
                .toList()),
        arguments(
            new TimestampType(),
            LongStream.of(-1001, -1000, -1, 0, 999, 1000).mapToObj(RowValues::fromMicros).toList()),
        arguments(
            new ArrayType(new IntType()),
            Stream.of(
                    new Integer[] {},
                    new Integer[] {null},
                    new Integer[] {1},
                    new Integer[] {1, 0},
                    new Integer[] {2})
                .map(GenericArrayData::new)
                .toList()));
  }

  /** The second field falls where the first rises, and must never decide. */
  @ParameterizedTest
  @MethodSource("risingValues")
  void bytesSortAsValuesDo(LogicalType type, List<Object> rising) {
    for (boolean descending : List.of(false, true)) {
      SortKey key =
          new SortKey(
              List.of(
                  new SortKey.Field(type, descending, false),
                  SortKey.Field.ascending(new IntType())));
      List<Object> values = new ArrayList<>(descending ? Lists.reverse(rising) : rising);
      values.add(null);

      for (int i = 1; i < values.size(); i++) {
        assertThat(
                Arrays.compareUnsigned(
                    key.of(values.get(i - 1), Integer.MAX_VALUE), key.of(values.get(i), null)))
            .as("%s before %s", values.get(i - 1), values.get(i))
            .isNegative();
      }
    }
  }

  @Test
  void theTwoZerosAreOne() {
    SortKey key = new SortKey(List.of(SortKey.Field.ascending(new DoubleType())));

    assertThat(key.of(-0.0)).isEqualTo(key.of(0.0));
  }
}
