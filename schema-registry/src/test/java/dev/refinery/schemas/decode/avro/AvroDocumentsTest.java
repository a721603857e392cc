package dev.refinery.schemas.decode.avro;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.schemas.record.Document;
import dev.refinery.schemas.record.Fault;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Random;
import java.util.Set;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.apache.flink.table.types.logical.VarCharType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Schemas and data are written with single quotes, data in Avro's own JSON encoding. */
public class AvroDocumentsTest {
  private static final String LIST =
      "{'type':'record','name':'Node','fields':[{'name':'next','type':['null','Node']}]}";

  public static Schema schema(String text) {
    return AvroDocuments.parser().parse(text.replace('\'', '"'));
  }

  public static byte[] encode(Schema schema, String datum) throws IOException {
    Object value =
        new GenericDatumReader<>(schema)
            .read(null, DecoderFactory.get().jsonDecoder(schema, datum.replace('\'', '"')));
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    BinaryEncoder out = EncoderFactory.get().directBinaryEncoder(bytes, null);
    new GenericDatumWriter<>(schema).write(value, out);
    return bytes.toByteArray();
  }

  private static Schema holding(String type) {
    return schema("{'type':'record','name':'R','fields':[{'name':'v','type':" + type + "}]}");
  }

  private static String restate(Schema schema, byte[] datum) {
    try {
      Document document = new AvroDocuments(schema, AvroMeaning.Finder.NONE).read(datum, 0);
      return document.declared() + " " + new String(document.json(), UTF_8).replace('"', '\'');
    } catch (Fault fault) {
      return fault.rejected().rule() + ": " + fault.rejected().message();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          'boolean' | true | BOOLEAN | true
          'int' | -7 | INT | -7
          'long' | 9007199254740993 | BIGINT | 9007199254740993
          'float' | 0.1 | FLOAT | 0.1
          'double' | 1e999 | DOUBLE | 'Infinity'
          'string' | 'Zoë 🙂' | STRING | 'Zoë 🙂'
          'bytes' | 'ÿ' | BYTES | '/w=='
          {'type':'fixed','name':'F','size':2} | 'ab' | BYTES | 'YWI='
          {'type':'enum','name':'E','symbols':['A','B']} | 'B' | STRING | 'B'
          {'type':'bytes','logicalType':'decimal','precision':5,'scale':2} | 'ÿ' | DECIMAL(5, 2) | -0.01
          {'type':'fixed','name':'F','size':1,'logicalType':'decimal','precision':2} | 'a' | DECIMAL(2, 0) | 97
          {'type':'bytes','logicalType':'decimal','precision':64,'scale':9} | 'a' | STRING | '0.000000097'
          {'type':'bytes','logicalType':'decimal','precision':2,'scale':3} | 'a' | BYTES | 'YQ=='
          {'type':'bytes','logicalType':'big-decimal'} | '\\u0002a\\u0002' | STRING | '9.7'
          {'type':'int','logicalType':'date'} | -1 | DATE | '1969-12-31'
          {'type':'string','logicalType':'date'} | 'soon' | STRING | 'soon'
          {'type':'int','logicalType':'time-millis'} | 3723004 | TIME(3) | '01:02:03.004'
          {'type':'long','logicalType':'time-micros'} | 1 | TIME(6) | '00:00:00.000001'
          {'type':'int','logicalType':'time-millis'} | 86400000 | TIME(3) | 86400000
          {'type':'long','logicalType':'timestamp-millis'} | -1 | TIMESTAMP_LTZ(3) | '1969-12-31T23:59:59.999Z'
          {'type':'long','logicalType':'timestamp-nanos'} | 1 | TIMESTAMP_LTZ(9) | '1970-01-01T00:00:00.000000001Z'
          {'type':'long','logicalType':'local-timestamp-micros'} | 1 | TIMESTAMP(6) | '1970-01-01T00:00:00.000001'
          {'type':'fixed','name':'F','size':16,'logicalType':'uuid'} | 'abcdefghijklmnop' | STRING | '61626364-6566-6768-696a-6b6c6d6e6f70'
          {'type':'fixed','name':'F','size':12,'logicalType':'duration'} | 'ÿÿÿÿaaaab\\u0000\\u0000\\u0000' | ROW<`months` BIGINT, `days` BIGINT, `milliseconds` BIGINT> | {'months':4294967295,'days':1633771873,'milliseconds':98}
          {'type':'array','items':['null','int']} | [null,{'int':1}] | ARRAY<INT> | [null,1]
          {'type':'map','values':'long'} | {'k':1} | MAP<STRING, BIGINT> | {'k':1}
          ['null','int','long'] | {'int':1} | BIGINT | 1
          ['float','double'] | {'double':1.5} | DOUBLE | 1.5
          ['long','double'] | {'long':9007199254740993} | STRING | 9007199254740993
          ['null','string',{'type':'record','name':'Gone','fields':[]}] | {'Gone':{}} | ROW<`string` STRING, `Gone` STRING> | {'Gone':{}}
          ['null','string','bytes'] | {'bytes':'hi'} | ROW<`string` STRING, `bytes` BYTES> | {'bytes':'aGk='}
          ['null','R'] | {'R':{'v':null}} | STRING | {'v':null}
          """)
  void restatesEachType(String type, String datum, String declared, String json)
      throws IOException {
    Schema schema = holding(type);
    assertThat(restate(schema, encode(schema, "{'v':" + datum + "}")))
        .isEqualTo("ROW<`v` " + declared + "> {'v':" + json + "}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          'string' | feffffff07 | malformed | a value of 1073741823 bytes starts where 0 are left
          'bytes' | 01 | malformed | a value of -1 bytes
          'string' | 02ff | malformed | not UTF-8
          'int' | 0202 | malformed | bytes are left after its last field: 1
          'int' | 8080808020 | malformed | an int is 4294967296
          'long' | 80 | malformed | ends too early
          'long' | ffffffffffffffffffffff | malformed | Invalid long
          'boolean' | 02 | malformed | a boolean is 2
          ['null','int'] | 04 | malformed | has the index 2
          {'type':'fixed','name':'F','size':2000000000} | 00 | malformed | 2000000000 bytes
          {'type':'bytes','logicalType':'decimal','precision':5} | 00 | malformed | no bytes
          {'type':'array','items':'long'} | feffffffffffffff7f00 | malformed | ends too early
          {'type':'array','items':'null'} | feffffffffffffff7f | too_large | 8388608 bytes
          'R' | ~~ | too_large | 32 levels
          """)
  void rejectsCorruptData(String type, String hex, String rule, String cause) {
    assertThat(restate(holding(type), HexFormat.of().parseHex(hex)))
        .startsWith(rule)
        .contains(cause);
  }

  @Test
  void readsBlocksThatGiveTheirSize() {
    assertThat(restate(holding("{'type':'array','items':'int'}"), new byte[] {3, 4, 2, 4, 2, 6, 0}))
        .endsWith("{'v':[1,2,3]}");
  }

  @Test
  void followsRecursionToTheLimit() {
    assertThat(restate(schema(LIST), HexFormat.of().parseHex("02".repeat(31) + "00")))
        .endsWith("{'next':".repeat(32) + "null" + "}".repeat(32));
    assertThat(restate(schema(LIST), HexFormat.of().parseHex("02".repeat(100_000) + "00")))
        .startsWith("too_large");
  }

  @Test
  void refusesASchemaThatDoublesAtEachLevel() {
    String type = "{'type':'record','name':'T0','fields':[{'name':'a','type':'int'}]}";
    for (int i = 1; i < 60; i++) {
      type =
          "{'type':'record','name':'T%d','fields':[{'name':'a','type':%s},{'name':'b','type':'T%d'}]}"
              .formatted(i, type, i - 1);
    }
    assertThat(restate(schema(type), new byte[1])).startsWith("too_large").contains("columns");
  }

  @Test
  void takesEachRecordOfATopLevelUnionAsARow() {
    Schema schema =
        schema(
            "["
                + LIST
                + ",{'type':'record','name':'B','fields':[{'name':'b','type':'int'}]},'int']");
    assertThat(restate(schema, new byte[] {2, 2})).isEqualTo("ROW<`b` INT> {'b':1}");
    assertThat(restate(schema, new byte[] {4, 2})).contains("an Avro int, not a record");
  }

  @Test
  void givesOtherLogicalTypesToTheirFinder() throws Fault {
    AvroMeaning.Finder meanings =
        schema ->
            schema.getProp("unit") == null
                ? null
                : new AvroMeaning(
                    VarCharType.STRING_TYPE,
                    (value, out) -> out.writeString(value + schema.getProp("unit")));
    Document document =
        new AvroDocuments(holding("['null',{'type':'int','unit':'kg'}]"), meanings)
            .read(new byte[] {2, 6}, 0);
    assertThat(document.json()).asString(UTF_8).isEqualTo("{\"v\":\"3kg\"}");
  }

  @Test
  void restatesOrRejectsAnyBytes() {
    Schema schema =
        holding(
            "{'type':'array','items':['R','string','double',{'type':'map','values':{'type':'long',"
                + "'logicalType':'local-timestamp-millis'}},{'type':'bytes','logicalType':'big-decimal'}]}");
    Random random = new Random(1);
    Set<String> outcomes = new HashSet<>();
    for (int i = 0; i < 20_000; i++) {
      byte[] bytes = new byte[random.nextInt(24)];
      for (int at = 0; at < bytes.length; at++) {
        bytes[at] = (byte) (random.nextInt(4) == 0 ? random.nextInt() : 2 * random.nextInt(5));
      }
      outcomes.add(restate(schema, bytes).substring(0, 3));
    }
    assertThat(outcomes).contains("ROW", "mal");
  }
}
