package dev.refinery.schemas.fields;

import static dev.refinery.schemas.TestSource.keyedBy;
import static dev.refinery.schemas.TestSource.keyless;
import static dev.refinery.schemas.TestSource.pin;
import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.model.Pin;
import dev.refinery.model.PinnedType.Simple;
import dev.refinery.schemas.TestSource;
import dev.refinery.schemas.record.Encoding;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Values that a careless reading would change, merge or refuse. */
class AmbiguousSpellingsTest {
  @Test
  void keysThatDifferInALastZeroStayApart() {
    TestSource source =
        keyedBy("k").in(Encoding.TEXT).run("{'k':'1.1','v':'1.1'}", "{'k':'1.10','v':'1.10'}");

    assertThat(source.schema()).isEqualTo("(k string, v double)");
    assertThat(source.decode("{'k':'1.10','v':'1.10'}")).isEqualTo("(1.10, 1.1)");
  }

  @ParameterizedTest
  @ValueSource(strings = {"{'k':'1'}", "{'k':'1.1'}"})
  void aLaterSuchKeyIsRejected(String first) {
    TestSource source = keyedBy("k").in(Encoding.TEXT).run(first).run("{'k':'1.10'}");

    assertThat(source.decode("{'k':'1.10'}")).startsWith("misfit").endsWith("{k: string}");
    assertThat(source.decode("{'k':'17850.00'}")).startsWith("(17850");
  }

  @Test
  void suchAKeyIsANumberInJsonOrByAPin() {
    assertThat(keyedBy("k").run("{'k':1.10}").decode("{'k':1.10}")).isEqualTo("(1.1)");
    TestSource pinned = keyedBy("k", pin("k", Simple.DOUBLE)).in(Encoding.TEXT);
    assertThat(pinned.run("{'k':'1.10'}").decode("{'k':'1.10'}")).isEqualTo("(1.1)");
  }

  @ParameterizedTest
  @ValueSource(strings = {"007", "+44", "12E3"})
  void theAdviceForACodeKeepsItsSpelling(String code) {
    TestSource source = keyless().in(Encoding.TEXT).run("{'code':'10'}");

    assertThat(source.decode("{'code':'" + code + "'}")).endsWith("{code: string}");
  }

  @Test
  void aRecordMayHaveSeveralSpellingsIfItFillsOne() {
    TestSource source =
        keyless(new Pin("pid", Simple.BIGINT, true, List.of("sku_id"), List.of())).run();

    assertThat(source.decode("{'pid':5,'sku_id':null}")).isEqualTo("(5)");
    assertThat(source.decode("{'pid':null,'sku_id':6}")).isEqualTo("(6)");
    assertThat(source.decode("{'pid':5,'sku_id':6}")).startsWith("duplicate_field");
    assertThat(source.decode("{'pid':null,'sku_id':null}")).startsWith("required");
    assertThat(source.in(Encoding.TEXT).decode("{'pid':'5','sku_id':''}")).isEqualTo("(5)");
  }

  @ParameterizedTest
  @CsvSource({
    "dd/MM/yy, 31/12/99, 1999-12-31",
    "dd/MM/yy, 01/01/69, 1969-01-01",
    "uuMMdd, 681231, 2068-12-31",
    "EEE d MMM yy[ HH:mm], Fri 31 Dec 99, 1999-12-31",
    "dd/MM/yyyy, 31/12/2099, 2099-12-31"
  })
  void aYearOfTwoDigitsIsFrom1969To2068(String pattern, String text, String day) {
    TestSource source = keyless(pin("d", Simple.DATE, pattern)).run();

    assertThat(source.decode("{'d':'" + text + "'}")).isEqualTo("(" + day + ")");
  }
}
