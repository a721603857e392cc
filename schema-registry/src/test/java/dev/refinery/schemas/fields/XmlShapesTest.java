package dev.refinery.schemas.fields;

import static dev.refinery.schemas.TestSource.keyedBy;
import static dev.refinery.schemas.TestSource.keyless;
import static dev.refinery.schemas.TestSource.pin;
import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.model.PinnedType.Simple;
import dev.refinery.schemas.TestSource;
import dev.refinery.schemas.record.Encoding;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Records as the reader of XML files restates them. */
class XmlShapesTest {
  private static final String PLAIN = "{'price':'3'}";
  private static final String WITH_UNIT = "{'price':{'unit':'kg','_text':'2'}}";

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theFirstShapeStaysWhetherOrNotTheOtherComesInTheSameRun(boolean sameRun) {
    TestSource plain = sameRun ? xml().run(PLAIN, WITH_UNIT) : xml().run(PLAIN).run(WITH_UNIT);
    assertThat(plain.schema()).isEqualTo("(price bigint, price_fields (unit string))");
    assertThat(plain.decode(PLAIN)).isEqualTo("(3, null)");
    assertThat(plain.decode(WITH_UNIT)).isEqualTo("(2, (kg))");

    TestSource struct = sameRun ? xml().run(WITH_UNIT, PLAIN) : xml().run(WITH_UNIT).run(PLAIN);
    assertThat(struct.schema()).isEqualTo("(price (unit string, _text bigint))");
    assertThat(struct.decode(PLAIN)).isEqualTo("((null, 3))");
    assertThat(struct.decode(WITH_UNIT)).isEqualTo("((kg, 2))");
  }

  @Test
  void anElementBecomesAnArrayWhenItFirstRepeats() {
    String one = "{'line':{'n':'1','tag':'a'}}";
    String several = "{'line':[{'n':'2.5','tag':[{'_text':'b'},{'lang':'en','_text':'c'}]},null]}";
    TestSource source = xml().run(one);
    assertThat(source.decode(several)).startsWith("outgrown");

    source.run(several);
    assertThat(source.schema())
        .isEqualTo("(line [(n double, tag [string], tag_fields [(lang string)])])");
    assertThat(source.decode(one)).isEqualTo("([(1.0, [a], null)])");
    assertThat(source.decode(several)).isEqualTo("([(2.5, [b, c], [null, (en)]), null])");
    assertThat(xml().run(one, several).schema()).isEqualTo(source.schema());
  }

  @Test
  void pinsAndKeysSettleTheShape() {
    TestSource pinned = keyless(pin("price", Simple.DOUBLE)).in(Encoding.XML).run(WITH_UNIT);
    assertThat(pinned.decode(WITH_UNIT)).isEqualTo("(2.0, (kg))");
    assertThat(pinned.decode("{'price':['1','2']}")).endsWith("{price: \"array<double>\"}");

    TestSource struct = keyless(pin("price.unit", Simple.STRING)).in(Encoding.XML).run(PLAIN);
    assertThat(struct.schema()).isEqualTo("(price (_text bigint, unit string))");

    String head = "{'head':{'id':{'kind':'ean','_text':'7'}}}";
    TestSource keyed = keyedBy("head.id").in(Encoding.XML).run(head);
    assertThat(keyed.decode(head)).isEqualTo("((7, (ean)))");
    assertThat(keyed.decode("{'head':[{'id':'1'},{'id':'2'}]}")).contains("misfit", "in the key");
  }

  @Test
  void noElementOverwritesAnothersAttributes() {
    assertThat(xml().run(PLAIN).decode("{'price':{'unit':'kg'},'price_fields':'x'}"))
        .startsWith("duplicate_field");
  }

  @Test
  void anyShapesInAnyRunsKeepEveryValue() {
    for (int seed = 0; seed < 1500; seed++) {
      Random random = new Random(seed * 7919L);
      TestSource source = xml();
      List<String> all = new ArrayList<>();
      for (int run = 0; run < 3; run++) {
        String[] records =
            Stream.generate(() -> element(random, 0))
                .limit(1 + random.nextInt(3))
                .toArray(String[]::new);
        source.run(records);
        all.addAll(List.of(records));
        for (String record : all) {
          assertThat(values(source.decode(record)))
              .as("seed %d: %s in %s", seed, record, source.schema())
              .isEqualTo(values(record));
        }
        assertThat(all).noneMatch(record -> source.decode(record).contains(":"));
      }
    }
  }

  private static String element(Random random, int depth) {
    List<String> fields = new ArrayList<>();
    for (String name : List.of("a", "b")) {
      int count = random.nextInt(3);
      List<String> elements =
          Stream.generate(
                  () ->
                      depth > 1 || random.nextBoolean() ? text(random) : element(random, depth + 1))
              .limit(count)
              .toList();
      if (count > 0) {
        fields.add("'" + name + "':" + (count == 1 ? elements.get(0) : elements));
      }
    }
    if (random.nextBoolean()) {
      fields.add("'_text':" + text(random));
    }
    return "{" + String.join(",", fields) + "}";
  }

  private static String text(Random random) {
    return random.nextInt(5) == 0 ? "null" : "'v" + random.nextInt(1_000_000) + "'";
  }

  private static List<String> values(String text) {
    return Pattern.compile("v[0-9]+")
        .matcher(text)
        .results()
        .map(MatchResult::group)
        .sorted()
        .toList();
  }

  private static TestSource xml() {
    return keyless().in(Encoding.XML);
  }
}
