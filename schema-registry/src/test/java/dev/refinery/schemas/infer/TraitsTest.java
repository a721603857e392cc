package dev.refinery.schemas.infer;

import static dev.refinery.schemas.TestSource.pin;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.model.Pin;
import dev.refinery.model.PinnedType;
import dev.refinery.model.Source;
import dev.refinery.schemas.TestSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What earlier records have shown limits what a later one can do to its source. */
class TraitsTest {
  private static final String LONG = "1930367167123456789";

  @Test
  void aKeyOrAnOrderDoesNotWidenToDouble() {
    TestSource source = TestSource.keyedBy("id").run("{'id': 1, 'seq': 1, 'n': 1}");

    source.run("{'id': 4.5, 'seq': 1}", "{'id': 2, 'seq': 0.5}", "{'id': 3, 'n': 0.5}");

    assertThat(source.schema()).isEqualTo("(id bigint, seq bigint, n double)");
    assertThat(source.decode("{'id': 4.5}"))
        .isEqualTo(
            "misfit: 4.5 does not fit column id (bigint): a key or order_by does not widen to"
                + " double. To admit it, pin the column: columns: {id: \"decimal(38,1)\"}");
    assertThat(source.run("{'id': 1" + LONG + "}").schema()).startsWith("(id decimal(38,0)");
  }

  @Test
  void norDoesAColumnWithAnIntegerThatADoubleCannotCarry() {
    String record = "{'a': %s, 'b': {'c': [%1$s]}, 'even': %s}";
    TestSource source = TestSource.keyless().run(record.formatted(1, 1));
    assertThat(source.decode("{'a': " + LONG + "}")).startsWith("outgrown");

    source.run(record.formatted(LONG, 1L << 60));
    source.run("{'a': 4.5, 'junk': 1}", "{'b': {'c': [4.5]}}", "{'even': 4.5}");

    assertThat(source.schema()).isEqualTo("(a bigint, b (c [bigint]), even double)");
    assertThat(source.traits.exact()).containsExactly("a", "b.c");
    assertThat(source.decode("{'b': {'c': [4.5]}}")).contains("{b.c: \"array<decimal(38,1)>\"}");
    assertThat(source.decode("{'a': " + LONG + "}")).startsWith("(" + LONG);
  }

  @Test
  void theFractionIsTheRejectEvenIfItComesFirstInItsRun() {
    TestSource source = TestSource.keyless().declaring("a INT").run("{'a': 1}").declaring(null);

    source.run("{'a': 4.5}", "{'a': " + LONG + "}");

    assertThat(source.schema()).isEqualTo("(a bigint)");
    assertThat(source.decode("{'a': 4.5}")).startsWith("misfit");
  }

  @Test
  void aDeclaredDoubleCostsNoStoredIntegerEither() {
    TestSource source = TestSource.keyedBy("id").declaring("id BIGINT, a BIGINT, b BIGINT");
    source.run("{'id': 1, 'a': " + LONG + ", 'b': 1}");

    source.declaring("id DOUBLE, a DOUBLE, b DOUBLE").run("{'id': 2.0, 'a': 4.0, 'b': 0.5}");

    assertThat(source.schema()).isEqualTo("(id bigint, a bigint, b double)");
    assertThat(source.decode("{'id': 2.0, 'a': 4.0, 'b': 0.5}")).isEqualTo("(2, 4, 0.5)");
    assertThat(source.decode("{'id': 2.0, 'a': 4.5}")).contains("that a double cannot carry");
  }

  @Test
  void aRowWithAnEmptyArrayOrObjectOutlastsTheColumnThatComesLater() {
    String empty = "{'id': 1, 'n': [], 'struct': [], 'list': {'a': null}}";
    TestSource source = TestSource.keyless().run(empty);

    source.run("{'n': 1, 'struct': {'a': 1}, 'list': [1]}");

    assertThat(source.decode(empty)).isEqualTo("(1, null, null, null)");
    assertThat(source.decode("{'n': [[], 1]}")).startsWith("misfit: [[], 1] does not fit");
  }

  @Test
  void oneRecordAddsAtMostAThousandColumnsToASourceWithRows() {
    TestSource source = TestSource.keyless().run(fields(0, 1_500), "{'text': 'a'}");
    assertThat(source.columns.getFieldCount()).isEqualTo(1_501);

    source.run(fields(2_000, 3_001), "{'text': " + fields(0, 2_000) + "}");
    assertThat(source.columns.getFieldCount()).isEqualTo(1_501);
    assertThat(source.decode(fields(2_000, 3_001)))
        .startsWith("too_large: the record would add over 1000");
    assertThat(source.decode("{'text': " + fields(0, 2_000) + "}")).startsWith("(");

    // With a column that a later record brings, the first is within the limit.
    assertThat(source.run(fields(2_000, 3_001), fields(2_000, 2_001)).columns.getFieldCount())
        .isEqualTo(2_502);
  }

  @Test
  void theLimitHoldsInAFirstLoadOnceThatHasShownItsShape() {
    List<String> records = new ArrayList<>(Collections.nCopies(100, "{'id': 1}"));
    records.add(fields(0, 4_000));

    assertThat(TestSource.keyless().run(records.toArray(String[]::new)).schema())
        .isEqualTo("(id bigint)");
  }

  @Test
  void withoutEvolveOnlyTheProjectChangesTheColumns() {
    TestSource source = closed().run("{'id': 1, 'a': {'b': 1}}", "{'id': 2, 'n': 1}");
    String later = "{'id': 3, 'x': 1, 'X': 2, 'a': {'b': 2, 'c': [3]}, '__deleted': 'false'}";

    source.run(later, "{'id': 4, 'n': 4.5}").declaring("id BIGINT, y INT").run("{'id': 5, 'y': 1}");

    assertThat(source.schema()).isEqualTo("(id bigint, a (b bigint), n bigint, __deleted string)");
    assertThat(source.declaring(null).decode(later)).isEqualTo("(3, (2), null, false)");
    assertThat(source.decode("{'id': 4, 'n': 4.5}")).contains("evolve: false");

    TestSource pinned = closed(pin("a.c", new PinnedType.ArrayOf(null)));
    pinned.columns = source.columns;
    pinned.traits = source.traits;
    assertThat(pinned.run(later).schema()).contains("a (b bigint, c [bigint])");
  }

  @Test
  void aTimeFinerThanAMicrosecondIsATimeButInAKey() {
    String fine = "'1969-12-31T23:59:59.123456789Z'";
    TestSource source =
        TestSource.keyedBy("id", pin("nanos", PinnedType.Simple.INSTANT, "epoch_nanos"))
            .run("{'id': %s, 'at': '2031-03-04T05:06:07Z', 'nanos': 1000}".formatted(fine));
    String record = "{'id': %s, 'at': %1$s, 'nanos': -1}".formatted(fine);
    assertThat(source.traits.cut()).isEmpty();
    assertThat(source.decode("{'id': 'a', 'at': " + fine + "}")).startsWith("outgrown");

    source.run(record);

    assertThat(source.schema()).isEqualTo("(id string, at instant, nanos instant)");
    assertThat(source.traits.cut()).containsExactly("at", "nanos");
    assertThat(source.decode(record))
        .isEqualTo(
            "(1969-12-31T23:59:59.123456789Z, 1969-12-31T23:59:59.123456,"
                + " 1969-12-31T23:59:59.999999)");
    assertThat(
            TestSource.keyedBy("id")
                .run("{'id': '2031-03-04T05:06:07Z'}")
                .decode("{'id': " + fine + "}"))
        .contains("a key must not lose");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          '9' | '10' | {seq: bigint}; or columns: {seq: string} for the order of text
          '9.5' | 10 | decimal(38,1)
          '2031-03-04' | '2031-03-04 05:06' | {seq: timestamp};
          '2031-03-04T05:06Z' | '2031-03-04T05:06+01:00x' | {seq: instant}, which rejects 1 of its 2
          '25/03/2031' | '4/3/2031' | {seq: {type: date, pattern:
          'a' | 'b' | Add columns: {seq: string}
          """)
  void anOrderOfTextIsInDoubtUntilItIsPinned(String first, String second, String offer) {
    String[] records = {"{'id': 1, 'seq': " + first + "}", "{'id': 1, 'seq': " + second + "}"};

    assertThat(TestSource.keyedBy("id").run(records).traits.doubts())
        .singleElement()
        .satisfies(doubt -> assertThat(doubt.remedy()).contains(offer));
    assertThat(
            TestSource.keyedBy("id", pin("seq", PinnedType.Simple.STRING))
                .run(records)
                .traits
                .doubts())
        .isEmpty();
  }

  @Test
  void aFlattenedEventLacksTheValuesThatArePlaceholders() {
    String text = "'__debezium_unavailable_value'";
    TestSource source =
        TestSource.keyedBy("id", TestSource.required("a"))
            .run("{'id': 1, 'a': 'x', 'b': ['y'], 'c': 1, 'd': {'e': 'z'}}");
    String flat = "{'id': 1, 'a': " + text + ", 'c': 2}";
    String nested = "{'id': 1, 'a': 'x', 'b': [ %s], 'c': %1$s, 'd': {'e': %1$s}}".formatted(text);
    assertThat(source.decode(flat)).startsWith("outgrown");

    source.run(flat);

    assertThat(source.decode(flat)).isEqualTo("(1, null, null, 2, null) without [a]");
    assertThat(source.decode(nested))
        .isEqualTo("(1, x, null, null, (__debezium_unavailable_value)) without [b, c]");
  }

  @Test
  void underAJsonPinAStringThatHoldsAnObjectOrAnArrayIsThatJson() {
    TestSource source = TestSource.keyless(pin("j", PinnedType.Simple.JSON)).run("{'j': 1}");

    assertThat(source.decode("{'j': '{\\'a\\': [1]}'}")).isEqualTo("({\"a\": [1]})");
    assertThat(source.decode("{'j': '[1]'}")).isEqualTo("([1])");
    assertThat(source.decode("{'j': '[1] or so'}")).isEqualTo("(\"[1] or so\")");
    assertThat(source.decode("{'j': '12'}")).isEqualTo("(\"12\")");
  }

  private static TestSource closed(Pin... pins) {
    return new TestSource(
        TestSource.source(Source.Format.JSON, List.of("id"), null, List.of(pins), false));
  }

  private static String fields(int from, int to) {
    return IntStream.range(from, to)
        .mapToObj(i -> "'f" + i + "': 1")
        .collect(joining(",", "{", "}"));
  }
}
