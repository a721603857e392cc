package dev.refinery.schemas.decode;

import static dev.refinery.schemas.TestSource.keyless;
import static dev.refinery.schemas.TestSource.pin;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.refinery.model.PinnedType;
import dev.refinery.model.PinnedType.Simple;
import dev.refinery.model.RefineryException;
import dev.refinery.schemas.TestSource;
import dev.refinery.schemas.record.Encoding;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ScalarTypesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          JSON | 12                               | bigint        | 12
          JSON | -9223372036854775808             | bigint        | -9223372036854775808
          JSON | 9223372036854775808              | decimal(38,0) | 9223372036854775808
          JSON | 12.0                             | double        | 12.0
          JSON | 1e5                              | double        | 100000.0
          JSON | 0.30000000000000004              | double        | 0.30000000000000004
          JSON | 0.1234567890123456789012         | string        | 0.1234567890123456789012
          JSON | 99999999999999.999               | string        | 99999999999999.999
          JSON | 1e999                            | string        | 1e999
          JSON | 1e-999                           | string        | 1e-999
          JSON | 1e999999999                      | string        | 1e999999999
          JSON | '12'                             | string        | 12
          JSON | 'true'                           | string        | true
          JSON | 'Zoë \\ud83d\\ude00'             | string        | Zoë 😀
          JSON | false                            | boolean       | false
          JSON | '2032-02-29'                     | date          | 2032-02-29
          JSON | '2031-02-29'                     | string        | 2031-02-29
          JSON | '2031-03-04 05:06'               | timestamp     | 2031-03-04T05:06
          JSON | '1931-03-04T05:06:07.123456000'  | timestamp     | 1931-03-04T05:06:07.123456
          JSON | '2031-03-04T05:06:07.1234567'    | timestamp     | 2031-03-04T05:06:07.123456
          JSON | '2031-03-04T24:00:00'            | string        | 2031-03-04T24:00:00
          JSON | '2031-03-04T07:06:07+02:00'      | instant       | 2031-03-04T05:06:07
          JSON | '2031-03-04 23:06:07-0130'       | instant       | 2031-03-05T00:36:07
          TEXT | ' 12 '                           | bigint        | 12
          TEXT | '02139'                          | string        | 02139
          TEXT | '+4420'                          | string        | +4420
          TEXT | '12E45'                          | string        | 12E45
          TEXT | '1e-05'                          | double        | 1.0E-5
          TEXT | '-.5'                            | double        | -0.5
          TEXT | '3,5'                            | string        | 3,5
          TEXT | 'NaN'                            | string        | NaN
          TEXT | 'TRUE'                           | boolean       | true
          TEXT | ' 2031-03-04'                    | date          | 2031-03-04
          TEXT_DECIMAL_COMMA | '3,5'              | double        | 3.5
          TEXT_DECIMAL_COMMA | '3.5'              | double        | 3.5
          TEXT_DECIMAL_COMMA | '0.234'            | double        | 0.234
          TEXT_DECIMAL_COMMA | '1.234'            | string        | 1.234
          TEXT_DECIMAL_COMMA | '1.234,5'          | string        | 1.234,5
          """)
  void infersTheTypeThatKeepsAValue(Encoding encoding, String value, String type, String stored) {
    TestSource source = keyless().in(encoding).run(record(value));
    assertThat(source.schema()).isEqualTo("(v " + type + ")");
    assertThat(source.decode(record(value))).isEqualTo("(" + stored + ")");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          1 & 2.5                           | double
          1 & 123456789012345678901234      | decimal(38,0)
          9007199254740993 & 2.5            | string
          1 & true                          | string
          '2031-03-04' & '2031-03-04 05:06' | string
          {'a':1} & 5                       | string
          [] & 5                            | string
          [1] & [[1]]                       | [string]
          [] & [[1.5]]                      | [[double]]
          {} & {'a':1}                      | (a bigint)
          """)
  void aFirstRunSettlesDisagreementInEitherOrder(String values, String type) {
    String[] pair =
        Arrays.stream(values.split(" & ")).map(ScalarTypesTest::record).toArray(String[]::new);
    assertThat(keyless().run(pair[0], pair[1]).schema()).isEqualTo("(v " + type + ")");
    assertThat(keyless().run(pair[1], pair[0]).schema()).isEqualTo("(v " + type + ")");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          BIGINT    | 17850.0                     | (17850)
          BIGINT    | '007'                       | (7)
          BIGINT    | 4.5                         | {v: double}
          INT       | 2147483648                  | {v: bigint}
          DOUBLE    | 9007199254740993            | {v: "decimal(38,0)"}
          BOOLEAN   | 'False'                     | (false)
          STRING    | 1.50                        | (1.50)
          STRING    | [1]                         | {v: json}
          JSON      | {'a': [1.50, 'x']}          | ({"a": [1.50, "x"]})
          JSON      | 'x'                         | ("x")
          JSON      | 1.50                        | (1.50)
          JSON      | true                        | (true)
          DATE      | '2031-03-04 00:00'          | (2031-03-04)
          DATE      | '2031-03-04 00:01'          | {v: timestamp}
          TIMESTAMP | '2031-03-04'                | (2031-03-04T00:00)
          TIMESTAMP | '2031-03-04T07:06:07+02:00' | {v: instant}
          INSTANT   | '2031-03-04 05:06'          | (2031-03-04T05:06)
          """)
  void aPinAdmitsAValueOrNamesOneThatWould(Simple type, String value, String ending) {
    assertThat(keyless(pin("v", type)).decode(record(value))).endsWith(ending);
  }

  @Test
  void aDecimalPinKeepsEveryDigit() {
    TestSource source = keyless(pin("v", new PinnedType.Decimal(5, 2)));
    assertThat(source.decode(record("-999.9900"))).isEqualTo("(-999.99)");
    assertThat(source.decode(record("5"))).isEqualTo("(5.00)");
    assertThat(source.decode(record("1.5e2"))).isEqualTo("(150.00)");
    assertThat(source.decode(record("0.125"))).endsWith("{v: \"decimal(6,3)\"}");
    assertThat(source.decode(record("1000"))).endsWith("{v: \"decimal(6,2)\"}");
  }

  @Test
  void onlyADecimalPinSaysThatAPointIsNotForThousands() {
    TestSource source = keyless().in(Encoding.TEXT_DECIMAL_COMMA).run(record("'2'"));
    assertThat(source.decode(record("'1.000'"))).contains("thousands", "decimal(38,3)");
    source = keyless(pin("v", new PinnedType.Decimal(9, 3))).in(Encoding.TEXT_DECIMAL_COMMA);
    assertThat(source.decode(record("'1.234'"))).isEqualTo("(1.234)");
  }

  @Test
  void patternsAreStrictAndTriedInOrder() {
    TestSource source =
        keyless(
            pin(
                "v",
                Simple.TIMESTAMP,
                "dd/MM/yyyy HH:mm",
                "d MMM yyyy",
                "yyyyMMdd",
                "epoch_millis"));
    assertThat(source.decode(record("'04/03/2031 05:06'"))).isEqualTo("(2031-03-04T05:06)");
    assertThat(source.decode(record("'4 MAR 2031'"))).isEqualTo("(2031-03-04T00:00)");
    assertThat(source.decode(record("20310304"))).isEqualTo("(2031-03-04T00:00)");
    assertThat(source.decode(record("-1.5"))).isEqualTo("(1969-12-31T23:59:59.998500)");
    assertThat(source.decode(record("'2031-03-04 05:06'"))).isEqualTo("(2031-03-04T05:06)");
    assertThat(source.decode(record("'31/02/2031 05:06'"))).startsWith("misfit");
    assertThat(source.decode(record("1930367167000000"))).startsWith("misfit");
  }

  @ParameterizedTest
  @ValueSource(strings = {"yyyy-MM", "yyyy-MM-dd hh:mm", "YYYY-MM-dd", "epoch_days"})
  void aPatternThatCannotWorkIsRefused(String pattern) {
    assertThatThrownBy(() -> keyless(pin("v", Simple.TIMESTAMP, pattern)).run())
        .isInstanceOf(RefineryException.class)
        .hasMessageContainingAll("refinery.yaml:7", pattern);
  }

  @Test
  void everyPrintedDoubleComesBack() {
    TestSource source = keyless(pin("v", Simple.DOUBLE));
    Random random = new Random(1);
    for (int i = 0; i < 3000; i++) {
      double value = random.nextGaussian() * Math.pow(10, random.nextInt(20) - 10);
      String seventeenDigits = new BigDecimal(value, new MathContext(17)).toString();
      for (String printed : List.of(Double.toString(value), seventeenDigits)) {
        assertThat(source.decode(record(printed))).isEqualTo("(" + value + ")");
      }
    }
  }

  private static String record(String value) {
    return "{'v':" + value + "}";
  }
}
