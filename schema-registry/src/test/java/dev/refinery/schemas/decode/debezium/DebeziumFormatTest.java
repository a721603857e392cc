package dev.refinery.schemas.decode.debezium;

import static dev.refinery.schemas.TestSource.bytes;
import static dev.refinery.schemas.TestSource.pin;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.primitives.Bytes;
import dev.refinery.model.Pin;
import dev.refinery.model.PinnedType;
import dev.refinery.model.PinnedType.Simple;
import dev.refinery.model.Source;
import dev.refinery.schemas.TestSource;
import dev.refinery.schemas.decode.RecordDecoder;
import dev.refinery.schemas.decode.RecordFormats;
import dev.refinery.schemas.decode.avro.AvroDocumentsTest;
import dev.refinery.schemas.decode.json.JsonTree;
import dev.refinery.schemas.fields.Traits;
import dev.refinery.schemas.infer.SchemaInference;
import dev.refinery.schemas.record.Decoded;
import dev.refinery.schemas.record.Fault;
import dev.refinery.schemas.record.LandingHeaders;
import dev.refinery.schemas.record.WriterSchemas;
import java.io.IOException;
import java.math.BigInteger;
import java.time.LocalDate;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Records are written with single quotes, and results come back as text. */
class DebeziumFormatTest {
  private static final LandingHeaders PRODUCED = LandingHeaders.from(header -> null);
  private static final String ID = "{'type':'int32','field':'id'}";
  private static final String PLACEHOLDER = "__debezium_unavailable_value";
  private static final String PLACEHOLDER_NUMBERS =
      PLACEHOLDER.chars().mapToObj(Integer::toString).collect(joining(",", "[", "]"));

  private Source.Format format = Source.Format.DEBEZIUM_JSON;
  private List<String> key = List.of("id");
  private List<Pin> pins = List.of();
  private Traits traits;
  private RowType columns = new RowType(List.of());
  private WriterSchemas schemas = WriterSchemas.NONE;
  private String keysOfReject;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          int32  | io.debezium.time.Date           | -1                         | date      | 1969-12-31
          int32  | io.debezium.time.Time           | 3723004                    | time      | 3723004
          int64  | io.debezium.time.MicroTime      | 3723004000                 | time      | 3723004
          int64  | io.debezium.time.NanoTime       | 3723004000000              | time      | 3723004
          int64  | io.debezium.time.MicroTime      | 3723004005                 | string    | 01:02:03.004005
          int64  | io.debezium.time.MicroTime      | 86400000000                | string    | 24:00:00
          int64  | io.debezium.time.MicroTime      | -3020399500000             | string    | -838:59:59.5
          int64  | io.debezium.time.Timestamp      | 1772600767123              | timestamp | 2026-03-04T05:06:07.123
          int64  | io.debezium.time.MicroTimestamp | -1                         | timestamp | 1969-12-31T23:59:59.999999
          int64  | io.debezium.time.NanoTimestamp  | 1000                       | timestamp | 1970-01-01T00:00:00.000001
          int64  | io.debezium.time.NanoTimestamp  | 1100                       | timestamp | 1970-01-01T00:00:00.000001
          int64  | io.debezium.time.MicroTimestamp | 9223372036825200000        | string    | infinity
          int64  | io.debezium.time.Timestamp      | -9223372036832400000       | string    | -infinity
          int64  | io.debezium.time.Timestamp      | 9223372036854775807        | string    | +292278994-08-17T07:12:55.807
          string | io.debezium.time.ZonedTimestamp | '2026-03-04T05:06:07+02:00' | instant  | 2026-03-04T03:06:07
          string | io.debezium.time.ZonedTimestamp | 'infinity'                 | string    | infinity
          string | io.debezium.time.ZonedTime      | '05:06:07Z'                | string    | 05:06:07Z
          string | io.debezium.time.IsoDate        | '2026-03-04Z'              | date      | 2026-03-04
          string | io.debezium.time.IsoTime        | '01:02:03.004Z'            | time      | 3723004
          string | io.debezium.time.IsoTimestamp   | '2026-03-04T05:06:07Z'     | timestamp | 2026-03-04T05:06:07
          int32  | org.apache.kafka.connect.data.Date      | 20516              | date      | 2026-03-04
          int32  | org.apache.kafka.connect.data.Time      | 3723004            | time      | 3723004
          int64  | org.apache.kafka.connect.data.Timestamp | 1000               | timestamp | 1970-01-01T00:00:01
          int64  | io.debezium.time.MicroDuration  | 90000000                   | bigint    | 90000000
          string | io.debezium.time.Interval       | 'P1Y2M3DT4H5M6.78S'        | string    | P1Y2M3DT4H5M6.78S
          string | io.debezium.data.Json           | '[1, 2]'                   | string    | [1, 2]
          string | io.debezium.data.Enum           | '2026-03-04'               | string    | 2026-03-04
          struct | io.debezium.data.VariableScaleDecimal | {'scale':9,'value':'B1vNFQ=='} | decimal(38,18) | 0.123456789000000000
          bytes  | none                            | 'AP8='                     | bytes     | [0, -1]
          double | none                            | 'NaN'                      | double    | NaN
          double | none                            | -0.0                       | double    | -0.0
          float  | none                            | 3.14                       | float     | 3.14
          int16  | none                            | null                       | int       | null
          """)
  void aSchemaGivesTheType(String base, String name, String value, String type, String shown) {
    String field = "{'type':'%s','name':'%s','default':1,'field':'v'}".formatted(base, name);
    assertThat(run(wrapped(field, insert(value)))).isEqualTo("(1, " + shown + ")");
    assertThat(TestSource.describe(columns)).isEqualTo("(id int, v " + type + ")");
  }

  @Test
  void decimalsKeepTheirDigits() {
    assertThat(run(wrapped(decimal(12, 2), insert("'/w=='")))).isEqualTo("(1, -0.01)");
    assertThat(run(wrapped(decimal(12, 2), insert("12.5")))).isEqualTo("(1, 12.50)");
    assertThat(TestSource.describe(columns)).isEqualTo("(id int, v decimal(12,2))");
    assertThat(run(wrapped(decimal(12, 2), insert("'n/a'")))).startsWith("misfit");

    assertThat(anew(wrapped(decimal(3, -2), insert("'Bw=='")))).isEqualTo("(1, 700)");
    assertThat(anew(wrapped(decimal(50, 2), insert("'AeJA'")))).isEqualTo("(1, 1234.56)");
    assertThat(TestSource.describe(columns)).isEqualTo("(id int, v string)");
    String array = "{'type':'array','field':'v','items':" + decimal(12, 2) + "}";
    assertThat(anew(wrapped(array, insert("['AeJA',null]")))).isEqualTo("(1, [1234.56, null])");
  }

  @Test
  void infinityInAColumnOfDatesIsARejectThatAPinAdmits() {
    String field = "{'type':'int32','name':'io.debezium.time.Date','field':'v'}";
    String infinite = wrapped(field, insert("" + LocalDate.of(5_877_611, 6, 21).toEpochDay()));
    run(wrapped(field, insert("0")));
    assertThat(run(infinite)).contains("misfit: \"infinity\"", "{v: string}");
    pins = List.of(pin("v", Simple.STRING));
    assertThat(anew(infinite)).isEqualTo("(1, infinity)");
  }

  @Test
  void withoutASchemaOnlyAPinSaysWhatAValueIs() {
    assertThat(anew(insert("'AeJA'"))).isEqualTo("(1, AeJA)");
    assertThat(anew(insert("20516"))).isEqualTo("(1, 20516)");
    assertThat(anew(insert("{'scale':1,'value':'Dw=='}"))).isEqualTo("(1, 1.500000000000000000)");
    PinnedType money = new PinnedType.Decimal(12, 2);
    assertThat(pinned("'AeJA'", money)).isEqualTo("(1, 1234.56)");
    assertThat(pinned("'1234.56'", money)).isEqualTo("(1, 1234.56)");
    assertThat(pinned("{'scale':1,'value':'Dw=='}", money)).isEqualTo("(1, 1.50)");
    assertThat(pinned("['/w==']", new PinnedType.ArrayOf(money))).isEqualTo("(1, [-0.01])");
    assertThat(pinned("'1234'", money)).contains("misfit", "-26588.24", "pattern: base64");
    assertThat(pinned("'1234'", money, "base64")).isEqualTo("(1, -26588.24)");
    assertThat(pinned("'1234'", money, "1,234.5")).isEqualTo("(1, 1234.00)");
    assertThat(pinned("20516", Simple.DATE)).isEqualTo("(1, 2026-03-04)");
    assertThat(pinned("1000", Simple.TIMESTAMP)).contains("misfit", "pattern: epoch_micros");
    assertThat(pinned("1772600767123456000", Simple.TIMESTAMP, "epoch_nanos"))
        .isEqualTo("(1, 2026-03-04T05:06:07.123456)");
    assertThat(pinned("3723004000", Simple.TIME, "epoch_micros")).isEqualTo("(1, 3723004)");
    assertThat(pinned("'[1, 2]'", Simple.JSON)).isEqualTo("(1, [1, 2])");
  }

  @Test
  void thePlaceholderIsNeverAValue() {
    pins = List.of(TestSource.required("V"));
    String base64 = Base64.getEncoder().encodeToString(bytes(PLACEHOLDER));
    String unscaled =
        PLACEHOLDER
            .chars()
            .mapToObj(
                c -> Base64.getEncoder().encodeToString(BigInteger.valueOf(100L * c).toByteArray()))
            .collect(joining("','", "['", "']"));
    for (String value :
        List.of(
            "'" + PLACEHOLDER + "'",
            "'" + base64 + "'",
            "['" + PLACEHOLDER + "']",
            "['" + base64 + "']",
            "['" + UUID.nameUUIDFromBytes(bytes(PLACEHOLDER)) + "']",
            "{'%1$s':'%1$s'}".formatted(PLACEHOLDER),
            PLACEHOLDER_NUMBERS,
            unscaled)) {
      assertThat(anew(insert(value))).as(value).isEqualTo("(1) without [V]");
    }
    String dates =
        "{'type':'array','field':'v','items':{'type':'int32','name':'io.debezium.time.Date'}}";
    assertThat(anew(wrapped(dates, insert(PLACEHOLDER_NUMBERS))))
        .isEqualTo("(1, null) without [V]");
    assertThat(anew(insert("'" + PLACEHOLDER + "s'"))).isEqualTo("(1, " + PLACEHOLDER + "s)");
    assertThat(anew(insert("null"))).startsWith("required");
  }

  @Test
  void deletesFindTheirKey() {
    String delete = "{'op':'d','before':%s,'after':null}";
    String wrappedKey = "{'schema':{'type':'struct','fields':[" + ID + "]},'payload':{'id':7}}";
    run(wrapped("{'type':'string','field':'v'}", insert("'a'")));

    assertThat(run(delete.formatted("{'id':2,'v':''}"))).isEqualTo("delete (2, null)");
    assertThat(run(bytes(wrappedKey), bytes(delete.formatted("null"))))
        .isEqualTo("delete (7, null)");
    assertThat(run(delete.formatted("null"))).startsWith("null_key: this delete has no Kafka key");
    for (String kafkaKey :
        List.of(
            wrappedKey,
            "{'id':7}",
            "7",
            "{'schema':{'type':'int32'},'payload':7}",
            "{'schema':null,'payload':{'id':7}}")) {
      assertThat(run(bytes(kafkaKey), null)).as(kafkaKey).isEqualTo("delete (7, null)");
    }
    assertThat(run(bytes("7"), bytes("{'schema':null,'payload':null}")))
        .isEqualTo("delete (7, null)");
    assertThat(run("{'op':'u','before':{'ID':1,'v':'a'},'after':{'ID':2,'v':'b'}}"))
        .isEqualTo("(2, b)delete (1, null)");
    assertThat(run("{'op':'u','before':{'id':2,'v':'a'},'after':{'id':2,'v':'b'}}"))
        .isEqualTo("(2, b)");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          {'id':2,'v':'x'}}                                    | misfit    | (2, null)delete (1, null)
          {'id':2,'v':'1234'}}                                 | misfit    | (2, null)delete (1, null)
          {'id':1,'v':'x','w':'__debezium_unavailable_value'}} | misfit    | (1, null) without [w]
          {'id':'two','v':1}}                                  | misfit    | delete (1, null)
          {'id':2.5,'v':'x'}}                                  | misfit    | delete (1, null)
          {'id':null,'v':1}}                                   | null_key  | delete (1, null)
          {'v':1}}                                             | null_key  | ""
          {'id':'__debezium_unavailable_value'}}               | null_key  | " without [id]"
          {'id':                                               | malformed | (7, null)
          """)
  void aRejectedChangeStillTellsItsKeys(String after, String rule, String keys) {
    pins = List.of(pin("v", new PinnedType.Decimal(9, 2)));
    run(insert("1"));
    assertThat(run(bytes("{'id':7}"), bytes("{'op':'u','before':{'id':1},'after':" + after)))
        .startsWith(rule);
    assertThat(keysOfReject).isEqualTo(keys);
    assertThat(TestSource.describe(columns)).isEqualTo("(id bigint, v decimal(9,2))");
  }

  @Test
  void recordsThatAreAboutNoRow() {
    assertThat(run(wrapped(decimal(12, 2), "{'op':'t','ts_ms':5,'source':{'ts_ms':0}}")))
        .isEqualTo("Truncate[times=ChangeTimes[read=5000, made=null, transaction=null]]");
    assertThat(TestSource.describe(columns)).isEqualTo("(id int, v decimal(12,2))");
    assertThat(run("{'op':'m','message':{'prefix':'p'}}")).isEqualTo("Nothing[]");
    assertThat(run("{'ts_ms':5}")).isEqualTo("Nothing[]");
    for (String bad :
        List.of(
            "",
            "[]",
            "{}",
            "{'id':1}",
            "{'op':'x'}",
            "{'op':'c'}",
            "{'op':'c','after':'x'}",
            "{'op':")) {
      assertThat(run(bad)).as(bad).startsWith("malformed");
    }
    key = List.of();
    assertThat(run("{'op':'t'}")).startsWith("tombstone: this is a truncate");
    assertThat(run("{'op':'d','before':{'id':1}}")).startsWith("tombstone: this is a delete");
  }

  @Test
  void aSchemaIsParsedOnceAndNeverTakenForAnother() throws Fault {
    ConnectJson json = new ConnectJson();
    Payload first = json.read(bytes(wrapped(decimal(12, 2), insert("'AQ=='"))));
    Payload other = json.read(bytes(wrapped(decimal(12, 3), insert("'AQ=='"))));
    Payload again = json.read(bytes(wrapped(decimal(12, 2), insert("'Ag=='"))));

    assertThat(again.declared()).isSameAs(first.declared());
    assertThat(Stream.of(first, other, again).map(event -> event.field("after").field("v").tree()))
        .isEqualTo(Stream.of("0.01", "0.001", "0.02").map(JsonTree.Digits::new).toList());
  }

  @Test
  void aDamagedEventIsReadOrRejectedButNeverOutgrownOrThrown() {
    String fields =
        decimal(12, 2)
            + ",{'type':'array','field':'w','items':{'type':'int64','name':'io.debezium.time.MicroTime'}}"
            + ",{'type':'struct','field':'x','name':'io.debezium.data.VariableScaleDecimal'}";
    String payload =
        "{'op':'u','ts_us':1,'before':{'id':2},'after':{'id':1,'v':'AeJA','w':[1],'x':{'scale':1,'value':'AQ=='}}}";
    List<String> others =
        List.of(
            "null",
            "''",
            "' '",
            "'d'",
            "'t'",
            "'ID'",
            "'map'",
            "'struct'",
            "[]",
            "{}",
            "[{}]",
            "true",
            "1.5",
            "-9223372036854775808",
            "2147483647",
            "'-2147483648'",
            "1e999999999",
            "'\\ud800'");
    Pattern token = Pattern.compile("'[^']*'|[0-9]+");
    for (int seed = 0; seed < 3000; seed++) {
      Random random = new Random(seed);
      String event =
          token
              .matcher(random.nextBoolean() ? wrapped(fields, payload) : payload)
              .replaceAll(
                  found ->
                      Matcher.quoteReplacement(
                          random.nextInt(25) == 0
                              ? others.get(random.nextInt(others.size()))
                              : found.group()));
      assertThat(anew(event)).as("seed %d: %s", seed, event).doesNotStartWith("Outgrown");
    }
  }

  @Test
  void avroMeansTheSame() throws IOException {
    List<Schema> registry =
        Stream.of(
                """
                {'type':'record','name':'Envelope','fields':[
                  {'name':'before','type':['null',{'type':'record','name':'Value','fields':[
                    {'name':'id','type':'int'},
                    {'name':'amount','type':{'type':'bytes','logicalType':'decimal','precision':64,'scale':2,
                      'connect.name':'org.apache.kafka.connect.data.Decimal','connect.parameters':{'scale':'2'}}},
                    {'name':'rate','type':{'type':'record','name':'io.debezium.data.VariableScaleDecimal',
                      'fields':[{'name':'scale','type':'int'},{'name':'value','type':'bytes'}]}},
                    {'name':'at','type':{'type':'long','connect.name':'io.debezium.time.MicroTimestamp'}},
                    {'name':'status','type':['string','null'],'default':'new'},
                    {'name':'blob','type':'bytes'}]}]},
                  {'name':'after','type':['null','Value']},
                  {'name':'op','type':'string'}]}
                """,
                "{'type':'record','name':'Key','fields':[{'name':'id','type':'int'}]}")
            .map(AvroDocumentsTest::schema)
            .toList();
    format = Source.Format.DEBEZIUM_AVRO;
    schemas = (part, id) -> registry.get(id - 1).toString();
    String update =
        "{'before':null,'op':'u','after':{'Value':{'id':1,'amount':'d','rate':{'scale':1,'value':'A'},"
            + "'at':1,'status':null,'blob':'"
            + PLACEHOLDER
            + "'}}}";
    byte[] value =
        Bytes.concat(new byte[] {0, 0, 0, 0, 1}, AvroDocumentsTest.encode(registry.get(0), update));
    byte[] kafkaKey =
        Bytes.concat(
            new byte[] {0, 0, 0, 0, 2}, AvroDocumentsTest.encode(registry.get(1), "{'id':1}"));

    assertThat(run(kafkaKey, value))
        .isEqualTo(
            "(1, 1.00, 6.500000000000000000, 1970-01-01T00:00:00.000001, null, null) without"
                + " [blob]");
    assertThat(TestSource.describe(columns))
        .isEqualTo(
            "(id int, amount decimal(38,2), rate decimal(38,18), at timestamp, status string, blob"
                + " bytes)");
    assertThat(run(kafkaKey, null)).isEqualTo("delete (1, null, null, null, null, null)");
  }

  @Test
  void anUnsignedBigintThatTheConnectorWrappedIsUnwrapped() {
    String unsigned =
        "{'type':'int64','field':'v','parameters':{'__debezium.source.column.type':'BIGINT"
            + " UNSIGNED'}}";

    assertThat(anew(wrapped(unsigned, insert("7")))).isEqualTo("(1, 7)");
    assertThat(TestSource.describe(columns)).endsWith("v bigint)");
    assertThat(run(wrapped(unsigned, insert("-1")))).isEqualTo("(1, 18446744073709551615)");
    assertThat(TestSource.describe(columns)).endsWith("v decimal(20,0))");
    assertThat(anew(wrapped(unsigned, insert("-9223372036854775808"))))
        .isEqualTo("(1, 9223372036854775808)");
    assertThat(anew(wrapped(unsigned.replace(" UNSIGNED", ""), insert("-1")))).isEqualTo("(1, -1)");
  }

  @Test
  void anUnsignedBigintInAvroIsUnwrappedToo() throws IOException {
    Schema envelope =
        AvroDocumentsTest.schema(
            "{'type':'record','name':'E','fields':[{'name':'op','type':'string'},{'name':'after','type':{'type':'record','name':'V','fields':[{'name':'id','type':'int'},{'name':'v','type':['null',{'type':'long','connect.parameters':{'__debezium.source.column.type':'BIGINT"
                + " UNSIGNED'}}]}]}}]}");
    format = Source.Format.DEBEZIUM_AVRO;
    schemas = (part, id) -> envelope.toString();
    byte[] datum =
        AvroDocumentsTest.encode(envelope, "{'op':'c','after':{'id':1,'v':{'long':-2}}}");

    assertThat(run(null, Bytes.concat(new byte[] {0, 0, 0, 0, 1}, datum)))
        .isEqualTo("(1, 18446744073709551614)");
  }

  @Test
  void aKeyThatIsOnlyPartOfTheKafkaKeyIsInDoubt() {
    byte[] change = bytes(insert("2"));

    for (String fine :
        List.of(
            "{'id':1}", "{'v':2,'w':3}", "{'id':1,'__dbz__physicalTableIdentifier':'a'}", "1")) {
      run(bytes(fine), change);
      assertThat(traits.doubts()).as(fine).isEmpty();
    }
    Source source = TestSource.source(format, key, null, pins);
    byte[] wider = bytes("{'schema':null,'payload':{'id':1,'v':2}}");
    assertThat(new RecordDecoder(source, columns, traits).decode(wider, change, PRODUCED))
        .isInstanceOf(Decoded.Outgrown.class);
    assertThat(run(wider, change)).isEqualTo("(1, 2)");
    assertThat(traits.doubts()).singleElement().asString().contains("v to be added to its key");
  }

  @Test
  void aWordIsNotTakenForADecimalsBytes() {
    PinnedType money = new PinnedType.Decimal(12, 2);

    assertThat(pinned("'None'", money)).startsWith("misfit").contains("is a word");
    assertThat(pinned("'None'", money, "base64")).isEqualTo("(1, 35742.38)");
  }

  private static String decimal(int precision, int scale) {
    return ("{'type':'bytes','name':'org.apache.kafka.connect.data.Decimal','field':'v',"
            + "'parameters':{'scale':'%d','connect.decimal.precision':'%d'}}")
        .formatted(scale, precision);
  }

  private static String insert(String value) {
    return "{'op':'c','before':null,'after':{'id':1,'v':" + value + "}}";
  }

  private static String wrapped(String field, String payload) {
    return "{'schema':{'type':'struct','fields':[{'type':'struct','field':'after','fields':[%s,%s]}]},'payload':%s}"
        .formatted(ID, field, payload);
  }

  private String pinned(String value, PinnedType type, String... patterns) {
    pins = List.of(pin("v", type, patterns));
    return anew(insert(value));
  }

  private String anew(String value) {
    columns = new RowType(List.of());
    return run(value);
  }

  private String run(String value) {
    return run(null, bytes(value));
  }

  /** Infers from the record, and then decodes it. */
  private String run(byte[] kafkaKey, byte[] value) {
    Source source = TestSource.source(format, key, null, pins);
    SchemaInference inference =
        new SchemaInference(source, columns, Traits.NONE, RecordFormats.of(source, schemas))
            .settle(pass -> pass.observe(kafkaKey, value, PRODUCED));
    columns = inference.columns();
    traits = inference.traits();
    Decoded decoded =
        new RecordDecoder(source, columns, traits, RecordFormats.of(source, schemas))
            .decode(kafkaKey, value, PRODUCED);
    if (decoded instanceof Decoded.Rejected rejected) {
      keysOfReject = rejected.keys() == null ? null : show(rejected.keys());
      return rejected.rule() + ": " + rejected.message();
    }
    return decoded instanceof Decoded.Change change ? show(change) : decoded.toString();
  }

  private String show(Decoded.Change change) {
    return (change.after() == null ? "" : show(change.after().values()))
        + (change.unavailable().isEmpty() ? "" : " without " + change.unavailable())
        + (change.delete() == null ? "" : "delete " + show(change.delete().values()));
  }

  private String show(Object[] values) {
    return TestSource.show(GenericRowData.of(values), columns);
  }
}
