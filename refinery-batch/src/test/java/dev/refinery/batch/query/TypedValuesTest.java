package dev.refinery.batch.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.refinery.model.RefineryException;
import dev.refinery.rows.RowValues;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TypedValuesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          BIGINT           | 17850.0                       | 17850
          BIGINT           | -007                          | -7
          INT              | +5                            | 5
          DECIMAL(10, 2)   | 3.5                           | 3.50
          DOUBLE           | 1e3                           | 1000.0
          BOOLEAN          | TRUE                          | true
          STRING           | 007                           | 007
          DATE             | 2026-03-31                    | 2026-03-31
          TIME             | 14:30                         | 14:30:00
          TIMESTAMP(6)     | 2026-03-31                    | 2026-03-31 00:00:00
          TIMESTAMP(6)     | 2026-03-31 14:30              | 2026-03-31 14:30:00
          TIMESTAMP(6)     | 2026-03-31T14:30:00.000001    | 2026-03-31 14:30:00.000001
          TIMESTAMP_LTZ(6) | 2026-03-31T14:30:05Z          | 2026-03-31T14:30:05Z
          TIMESTAMP_LTZ(6) | 2026-03-31 14:30:05           | 2026-03-31T14:30:05Z
          TIMESTAMP_LTZ(6) | 2026-03-31 14:30:05 UTC       | 2026-03-31T14:30:05Z
          TIMESTAMP_LTZ(6) | 2026-03-31T14:30:05+05:30     | 2026-03-31T09:00:05Z
          TIMESTAMP_LTZ(6) | 2026-03-31 14:30:05 -0100     | 2026-03-31T15:30:05Z
          TIMESTAMP_LTZ(6) | 2026-03-31 14:30:05.25+02     | 2026-03-31T12:30:05.250Z
          BYTES            | AP8=                          | AP8=
          """)
  void aValueIsReadAsItsColumnHoldsIt(String type, String typed, String printed) {
    assertThat(RowValues.toText(read(type, typed))).isEqualTo(printed);
    assertThat(read(type, printed)).isEqualTo(read(type, typed));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          BIGINT         | 4.5
          BIGINT         | seven
          INT            | 3000000000
          DECIMAL(10, 2) | 3.555
          DECIMAL(10, 2) | 1e999999999
          BOOLEAN        | yes
          DATE           | 31/03/2026
          TIMESTAMP(6)   | 2026-02-30 10:00
          BYTES          | ?
          """)
  void whatNoRowCanHaveIsAWrongCall(String type, String typed) {
    assertThatThrownBy(() -> read(type, typed))
        .isInstanceOfSatisfying(
            RefineryException.class, failure -> assertThat(failure.exitStatus()).isEqualTo(2))
        .hasMessageStartingWith("\"" + typed + "\" cannot be a value of id.");
  }

  private Object read(String type, String typed) {
    return TypedValues.of("id", LogicalTypeParser.parse(type, getClass().getClassLoader()), typed);
  }
}
