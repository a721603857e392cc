package dev.refinery.schemas.fields;

import static dev.refinery.schemas.TestSource.keyless;
import static dev.refinery.schemas.TestSource.pin;
import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.model.Pin;
import dev.refinery.model.PinnedType;
import dev.refinery.model.PinnedType.Simple;
import dev.refinery.schemas.TestSource;
import dev.refinery.schemas.record.Encoding;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class NestedPinsTest {
  private static final PinnedType MAP = new PinnedType.MapOf(null);

  @Test
  void aNumberInAnotherConventionThanItsPatternIsAMisfit() {
    TestSource source = keyless(pin("v", Simple.DOUBLE, "1.234,5")).run("{}");
    assertThat(source.decode("{'v':'12.34'}")).startsWith("misfit").contains("like 1.234,5");
    assertThat(source.decode("{'v':12.34}")).isEqualTo("(12.34)");
  }

  @Test
  void aMapKeepsItsKeysAsTheyAreSpelt() {
    TestSource source = keyless(pin("m", new PinnedType.MapOf(Simple.BIGINT))).run();
    assertThat(source.schema()).isEqualTo("(m {string: bigint})");
    assertThat(source.decode("{'m':{'a':1,'A':null,'':3}}")).isEqualTo("({a=1, A=null, =3})");
    assertThat(source.decode("{'m':{'a':1,'a':2}}")).startsWith("duplicate_field");
    assertThat(source.decode("{'m':{'a':'x'}}")).endsWith("{m.value: string}");
    assertThat(source.decode("{'m':[1]}")).startsWith("misfit");
    assertThat(source.decode("{'m':{'\\ud800':1}}")).startsWith("malformed");
  }

  @Test
  void theValuesOfABareMapAreInferredAndGrow() {
    TestSource source = keyless(pin("a.m", MAP)).run("{'a':[{'m':{}}]}");
    assertThat(source.schema()).isEqualTo("()");
    assertThat(source.run("{'a':[{'m':{'x':{'n':1}}}]}").schema())
        .isEqualTo("(a [(m {string: (n bigint)})])");
    String later = "{'a':[{'m':{'y':{'n':0.5,'s':true}}}]}";
    assertThat(source.decode(later)).startsWith("outgrown");
    assertThat(source.run(later).decode(later)).isEqualTo("([({y=(0.5, true)})])");
  }

  @Test
  void objectsKeyedByIdsAreRefusedWithThePinThatHoldsThem() {
    String[] records =
        IntStream.range(0, 3000)
            .mapToObj(i -> "{'a':{'by_id':{'u" + i + "':{'n':1}}}}")
            .toArray(String[]::new);
    assertThat(keyless().run(records).decode(records[2999]))
        .startsWith("too_large")
        .endsWith("columns: {a.by_id: map}");
    assertThat(keyless(pin("a.by_id", MAP)).run(records).schema())
        .isEqualTo("(a (by_id {string: (n bigint)}))");
  }

  @Test
  void aMapGivesWayToAColumnNamedLikeItsValues() {
    assertThat(
            keyless(pin("m", MAP))
                .run("{'m.value':1}")
                .run("{'m':{'a':1}}")
                .columns
                .getFieldNames())
        .containsExactly("m.value", "m_6d");
  }

  @Test
  void anArrayPinTakesASingleValueToo() {
    TestSource source =
        keyless(
            pin("d", new PinnedType.ArrayOf(Simple.DATE), "dd/MM/yyyy"),
            pin("r", new PinnedType.ArrayOf(null)));
    String record = "{'d':['04/03/2031'],'r':{'n':1}}";
    assertThat(source.run(record).decode(record)).isEqualTo("([2031-03-04], [(1)])");
    assertThat(source.decode("{'d':'04/03/2031','r':[{'n':1},{'n':2}]}"))
        .isEqualTo("([2031-03-04], [(1), (2)])");
  }

  @Test
  void everyKindOfPinReachesThroughArraysAndMaps() {
    TestSource source =
        keyless(
            pin("a.m", MAP),
            pin("a.m.value.b.any", Simple.JSON),
            new Pin("a.m.value.b.day", Simple.DATE, true, List.of("tag"), List.of("dd.MM.yyyy")));
    String record = "{'a':[{'m':{'k':{'b':[[{'TAG':'04.03.2031','any':[1, {}]}]]}}}]}";
    assertThat(source.run(record).decode(record))
        .isEqualTo("([({k=([[(2031-03-04, [1, {}])]])})])");
    assertThat(source.decode(record.replace("'TAG':'04.03.2031',", ""))).startsWith("required");
    assertThat(source.decode(record.replace("[1, {}]", "[".repeat(30) + "]".repeat(30))))
        .startsWith("too_large");
  }

  @Test
  void aNumbersPatternSettlesItsSeparators() {
    TestSource source =
        keyless(
                pin("a", new PinnedType.Decimal(9, 2), "1,234.5"),
                pin("b", Simple.DOUBLE, "1.234,5"),
                pin("c", Simple.INT, "1 234,5"))
            .in(Encoding.TEXT_DECIMAL_COMMA)
            .run();
    assertThat(source.decode("{'a':'-1,234,567.5','b':'1.234','c':'12\u00a0000'}"))
        .isEqualTo("(-1234567.50, 1234.0, 12000)");
    assertThat(source.decode("{'a':'1,23,4'}")).startsWith("misfit");
  }
}
