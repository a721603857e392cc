package dev.refinery.schemas.infer;

import static dev.refinery.schemas.TestSource.keyedBy;
import static dev.refinery.schemas.TestSource.keyless;
import static dev.refinery.schemas.TestSource.pin;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.model.Pin;
import dev.refinery.model.PinnedType;
import dev.refinery.model.PinnedType.Simple;
import dev.refinery.schemas.TestSource;
import dev.refinery.schemas.decode.Growth;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SchemaInferenceTest {
  @Test
  void emptyValuesWaitForAType() {
    String empty = "{'id':1,'score':null,'tags':[],'extra':{}}";
    TestSource source = keyless().run(empty);
    assertThat(source.schema()).isEqualTo("(id bigint)");
    assertThat(source.decode(empty)).isEqualTo("(1)");
    String filled = "{'score':5,'tags':[null,3],'extra':{'depth':4}}";
    assertThat(source.decode(filled)).isEqualTo("outgrown: field score has no column yet");
    assertThat(source.run(filled).decode(filled)).isEqualTo("(null, 5, [null, 3], (4))");
  }

  @Test
  void newFieldsFollowRecordedOnesInTheOrderAndSpellingFirstSeen() {
    TestSource source = keyless().run("{'parts':[{'n':1}]}");
    source.run("{'Late':null,'early':1,'PARTS':[{'unit':'kg','N':2}]}", "{'late':true}");
    assertThat(source.schema())
        .isEqualTo("(parts [(n bigint, unit string)], Late boolean, early bigint)");
  }

  @Test
  void onlyBigintWidens() {
    assertThat(afterTen("10.0")).isEqualTo("(v bigint)");
    assertThat(afterTen("10.25")).isEqualTo("(v double)");
    assertThat(afterTen("123456789012345678901234")).isEqualTo("(v decimal(38,0))");
    assertThat(afterTen("'many'")).isEqualTo("(v bigint)");
    assertThat(keyless().run("{'v':[1]}").run("{'v':[1.5]}").schema()).isEqualTo("(v [double])");
  }

  @Test
  void wideningKeepsIntegersThatADoubleWouldRound() {
    TestSource source = keyless().run("{'v':1}").run("{'v':0.5}", "{'v':9007199254740993}");
    assertThat(source.decode("{'v':9007199254740993}")).isEqualTo("(9007199254740993)");
    assertThat(source.decode("{'v':0.5}")).startsWith("misfit");
  }

  @Test
  void textTakesObjectsInLaterRunsToo() {
    TestSource source = keyless().run("{'v':'a'}").run("{'v':{'b': [1]}}");
    assertThat(source.decode("{'v':{'b': [1]}}")).isEqualTo("({\"b\": [1]})");
  }

  @Test
  void rejectedRecordsChangeNothing() {
    TestSource source = keyedBy("id").run("{'id':1,'v':1}", "{'v':'x','w':1}", "{'id':'x','w':");
    assertThat(source.run("{'v':1.5,'w':1,'id':'x'}").schema()).isEqualTo("(id bigint, v bigint)");
  }

  @Test
  void pinsGiveNamesAndTypesSeenOrNot() {
    Pin buyer = new Pin("Buyer", Simple.INT, false, List.of("buyerId"), List.of());
    TestSource source = keyless(pin("unseen", Simple.DATE), buyer).run("{'a':1,'BUYERID':2,'b':3}");
    assertThat(source.schema()).isEqualTo("(a bigint, Buyer int, b bigint, unseen date)");
    assertThat(source.decode("{'buyer':1,'buyerId':2}")).startsWith("duplicate_field");
  }

  @Test
  void aDottedPinReachesThroughArraysOrNamesAFieldWithADot() {
    Pin price = pin("items.price", new PinnedType.Decimal(9, 2));
    assertThat(keyless(price).run().schema()).isEqualTo("()");
    assertThat(keyless(price).decode("{'items':[{'price':'x'}]}"))
        .contains("misfit", "items.price");
    assertThat(keyless(price).run("{'items':[{'n':1}]}").schema())
        .isEqualTo("(items [(n bigint, price decimal(9,2))])");
    assertThat(keyless(price).run("{'items.price':1}").schema())
        .isEqualTo("(items.price decimal(9,2))");
  }

  @Test
  void changedPinsReplaceTypesOrClearColumns() {
    TestSource source = keyless(pin("a", Simple.JSON), pin("b.c", Simple.STRING));
    source.columns = keyless().run("{'a':[1],'B':{'c':1},'bc':1}").columns;
    assertThat(source.decode("{'a':[2],'b':{'c':3}}")).isEqualTo("([2], (3), null)");
    assertThat(SchemaInference.withoutPinned(source.columns, List.of("b.c")).getFieldNames())
        .containsExactly("a", "bc");
  }

  @Test
  void namesThatIcebergCannotHoldGetOthers() {
    String record = "{'_file':1,'_Kafka_Offset':2,'':3,'a':{'b':4,'_pos':5},'a.b':6,'1':7,'_1':8}";
    TestSource source = keyless().run(record);
    assertThat(source.columns.getFieldNames())
        .containsExactly(
            "_file_field", "_Kafka_Offset_field", "_field", "a", "a_b_17215", "1", "_1_bb2");
    assertThat(keyless().run("{'A':[{'b':4}],'a.b':6}").columns.getFieldNames())
        .containsExactly("A", "a_b_17215");
    assertThat(source.decode(record)).isEqualTo("(1, 2, 3, (4, 5), 6, 7, 8)");
    assertThat(keyless().run("{'a.b':6}").run("{'a':{'b':4}}").schema())
        .isEqualTo("(a.b bigint, a (b_62 bigint))");
  }

  @Test
  void aRecordPastTheColumnLimitStaysRejected() {
    String first = wide("a", Growth.MAX_COLUMNS - 1);
    String second = wide("b", 10);
    TestSource source = keyless().run(first, second, "{'a':1}");
    assertThat(source.columns.getFieldNames()).containsExactly("a");
    assertThat(source.decode(first)).startsWith("((0, 1, 2,");
    assertThat(source.decode(second)).startsWith("too_large");
  }

  @Test
  void everChangingNullFieldsDoNotDisturbTheOthers() {
    String[] records =
        IntStream.range(0, 20)
            .mapToObj(i -> wide("a", 4000).replaceAll("':\\d+", "_" + i + "':null"))
            .toArray(String[]::new);
    records[0] = "{'v':0.5}";
    records[19] = "{'V':1}";
    assertThat(keyless().run(records).schema()).isEqualTo("(v double)");
  }

  private static String afterTen(String value) {
    return keyless().run("{'v':10}").run("{'v':" + value + "}").schema();
  }

  private static String wide(String name, int fields) {
    return IntStream.range(0, fields)
        .mapToObj(i -> "'f" + i + "':" + i)
        .collect(joining(",", "{'" + name + "':{", "}}"));
  }
}
