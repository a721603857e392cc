package dev.refinery.schemas.decode.avro;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.model.Source;
import dev.refinery.schemas.TestSource;
import dev.refinery.schemas.decode.RecordDecoder;
import dev.refinery.schemas.fields.Traits;
import dev.refinery.schemas.infer.SchemaInference;
import dev.refinery.schemas.record.Decoded;
import dev.refinery.schemas.record.LandingHeaders;
import dev.refinery.schemas.record.RecordFormat;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.Test;

class AvroFormatTest {
  private static final String ID = "{'name':'id','type':'long'}";
  private static final Map<Integer, String> REGISTRY =
      Map.of(
          1, record(ID + ",{'name':'n','type':'int'},{'name':'code','type':'string'}"),
          2, record("{'name':'note','type':['null','string']},{'name':'n','type':'long'}," + ID),
          3, record(ID),
          4, "'long'",
          5, "{'type':'nonsense'}",
          6,
              record(
                  ID
                      + ",{'name':'either','type':['boolean','string']},{'name':'next','type':['null','Order']}"
                      + ",{'name':'event','type':['int',{'type':'record','name':'Gone','fields':[]}]}"
                      + ",{'name':'never','type':'null'},{'name':'ratio','type':['int','double']}"));
  private static final LandingHeaders PRODUCED = LandingHeaders.from(header -> null);

  private final Source source = new TestSource(Source.Format.AVRO, List.of("id")).source;
  private final RecordFormat format =
      new AvroFormat(
          source,
          (part, id) -> REGISTRY.containsKey(id) ? REGISTRY.get(id).replace('\'', '"') : null);

  private static String record(String fields) {
    return "{'type':'record','name':'Order','fields':[" + fields + "]}";
  }

  private static byte[] framed(int id, String datum) throws IOException {
    Schema schema = AvroDocumentsTest.schema(REGISTRY.get(id));
    byte[] bytes = AvroDocumentsTest.encode(schema, datum);
    return ByteBuffer.allocate(5 + bytes.length).put((byte) 0).putInt(id).put(bytes).array();
  }

  private String decode(RowType columns, byte[] key, byte[] value) {
    Decoded decoded =
        new RecordDecoder(source, columns, Traits.NONE, format).decode(key, value, PRODUCED);
    if (decoded instanceof Decoded.Row row) {
      return Arrays.toString(row.values());
    }
    return decoded instanceof Decoded.Tombstone tombstone
        ? "delete " + tombstone.values()[0]
        : decoded.toString();
  }

  private RowType columnsOf(byte[]... values) {
    SchemaInference inference =
        new SchemaInference(source, new RowType(List.of()), Traits.NONE, format);
    for (byte[] value : values) {
      inference.observe(null, value, PRODUCED);
    }
    return inference.columns();
  }

  @Test
  void aKeyWhoseSchemaIsInAHeaderIsNotReadAsText() throws IOException {
    RowType columns = columnsOf(framed(1, "{'id':2,'n':2,'code':'x'}"));
    byte[] key = AvroDocumentsTest.encode(Schema.create(Schema.Type.LONG), "25");
    assertThat(decode(columns, key, null)).isEqualTo("delete 2");

    for (String header : List.of("__key_schema_id", "apicurio.key.globalId")) {
      LandingHeaders landing =
          LandingHeaders.from(name -> name.equals(header) ? new byte[] {0, 0, 0, 0, 1} : null);
      assertThat(new RecordDecoder(source, columns, Traits.NONE, format).decode(key, null, landing))
          .isInstanceOfSatisfying(
              Decoded.Rejected.class,
              it -> assertThat(it.message()).contains("a header names the schema"));
    }
  }

  @Test
  void matchesVersionsByName() throws IOException {
    byte[] first = framed(1, "{'id':1,'n':2,'code':'x'}");
    byte[] second = framed(2, "{'note':{'string':'late'},'n':5000000000,'id':3}");
    RowType columns = columnsOf(first, second);

    assertThat(columns).hasToString("ROW<`id` BIGINT, `n` BIGINT, `code` STRING, `note` STRING>");
    assertThat(decode(columns, null, first)).isEqualTo("[1, 2, x, null]");
    assertThat(decode(columns, null, second)).isEqualTo("[3, 5000000000, null, late]");
  }

  @Test
  void unionsAndRecursionFitTheirColumns() throws IOException {
    String order =
        "{'id':1,'either':{'boolean':true},'next':%s,'event':%s,'never':null,'ratio':{'int':2}}";
    byte[] value =
        framed(
            6,
            order.formatted(
                "{'Order':" + order.formatted("null", "{'int':3}") + "}", "{'Gone':{}}"));
    RowType columns = columnsOf(value);

    assertThat(columns)
        .hasToString(
            "ROW<`id` BIGINT, `either` STRING, `next` STRING, `event` ROW<`int` INT, `Gone`"
                + " STRING>, `ratio` DOUBLE>");
    assertThat(decode(columns, null, value).replace('"', '\''))
        .isEqualTo(
            "[1, true, {'id':1,'either':true,'next':null,'event':{'int':3},'never':null,'ratio':2},"
                + " +I(null,{}), 2.0]");
  }

  @Test
  void deletesByAnAvroKeyOrAPlainOne() throws IOException {
    RowType columns = columnsOf(framed(3, "{'id':1}"));

    assertThat(decode(columns, framed(3, "{'id':7}"), null)).isEqualTo("delete 7");
    assertThat(decode(columns, framed(4, "8"), null)).isEqualTo("delete 8");
    assertThat(decode(columns, TestSource.bytes("9"), null)).isEqualTo("delete 9");
    assertThat(decode(columns, TestSource.bytes("{'id':10}"), null)).isEqualTo("delete 10");
  }

  @Test
  void rejectsWhatItCannotRead() throws IOException {
    RowType columns = columnsOf(framed(3, "{'id':1}"));

    assertThat(decode(columns, null, TestSource.bytes("{'id':1}")))
        .contains("malformed", "wire format");
    assertThat(decode(columns, null, new byte[0])).contains("malformed", "wire format");
    assertThat(decode(columns, null, new byte[] {0, 0, 0, 0, 3}))
        .contains("malformed", "ends too early");
    assertThat(decode(columns, null, framed(4, "8"))).contains("malformed", "not a record");
    assertThat(decode(columns, null, new byte[] {0, 0, 0, 0, 9, 2}))
        .contains("unknown_schema", "value names the schema 9");
    assertThat(decode(columns, new byte[] {0, 0, 0, 0, 9, 2}, null))
        .contains("unknown_schema", "key names the schema 9");
    assertThat(decode(columns, new byte[] {0, 0, 0, 0, 0, 0, 0, 42}, null))
        .startsWith("Rejected")
        .doesNotContain("unknown_schema");
    assertThat(decode(columns, null, new byte[] {0, 0, 0, 0, 5, 2}))
        .contains("unknown_schema", "not a valid Avro schema");
  }
}
