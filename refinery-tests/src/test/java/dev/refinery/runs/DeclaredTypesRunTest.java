package dev.refinery.runs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.testing.TestRefinery;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The types that only a declaration or a pin gives, from a file to a consumer's store. */
class DeclaredTypesRunTest {
  private static final String SCHEMA =
      """
      {"type": "record", "name": "part", "fields": [
        {"name": "id", "type": "bytes"},
        {"name": "version", "type": "bytes"},
        {"name": "n", "type": "%s"},
        {"name": "weight", "type": "float"},
        {"name": "opens", "type": {"type": "int", "logicalType": "time-millis"}},
        {"name": "stock", "type": {"type": "map", "values": "%<s"}},
        {"name": "note", "type": ["null", "string"]}]}
      """;

  @TempDir Path folder;

  @Test
  void theyReachEveryTableAndWiden() throws IOException {
    try (TestRefinery refinery = new TestRefinery(folder)) {
      refinery.write(
          "refinery.yaml",
          """
          name: shop
          sources:
            parts:
              files: parts/*.avro
              key: [id]
              order_by: version
              expect: {stocked: "stock['oslo'] >= 0"}
            shelves:
              files: {path: shelves.jsonl, format: kcat}
              key: [id]
              columns: {bins: map}
          tables:
            stocked:
              key: [id]
              sql: SELECT p.*, s.bins FROM parts p LEFT JOIN shelves s ON s.id = p.stock['oslo']
          consumers:
            mart:
              to: [{type: iceberg}, {type: jdbc}, {type: files}]
              tables:
                copy: {key: [id], sql: SELECT * FROM stocked}
          """);
      refinery.write(
          "shelves.jsonl",
          """
          {"key": "1", "payload": {"id": 1, "bins": {"b7": {"full": true}}}, "headers": ["refinery.row", "9"]}
          {"key": "2", "payload": {"id": 2}}
          {"key": "2", "payload": null}
          """);
      writeAvro(
          "1.avro",
          "int",
          List.of(bytes(1), bytes(0x80), 7, 0.1f, 1250, Map.of("oslo", 1)),
          List.of(bytes(1), bytes(0x7f), 8, 0f, 0, Map.of()),
          List.of(bytes(3), bytes(0), 9, 0f, 0, Map.of("oslo", -1)));
      refinery.call("run").succeeded();

      writeAvro(
          "2.avro",
          "long",
          List.of(bytes(2), bytes(0), 1L << 40, Float.NaN, 0, Map.of("oslo", 2L)));
      assertThat(refinery.call("run").succeeded().err()).contains("wider columns: n, stock.");

      assertThat(
              refinery
                  .call(
                      "query",
                      "--format",
                      "jsonl",
                      "SELECT id, n, weight, opens, stock, note, bins, (SELECT MAX(_source_row)"
                          + " FROM shelves) AS r FROM shop_mart.copy ORDER BY n")
                  .succeeded()
                  .out()
                  .replace('"', '\'')
                  .lines())
          .containsExactly(
              "{'id':'AQ==','n':7,'weight':0.1,'opens':'00:00:01.25','stock':{'oslo':1},'note':null,'bins':{'b7':{'full':true}},'r':1}",
              "{'id':'Ag==','n':1099511627776,'weight':'NaN','opens':'00:00:00','stock':{'oslo':2},'note':null,'bins':null,'r':1}");
      refinery.call("verify").succeeded();
    }
  }

  private void writeAvro(String name, String integer, List<?>... rows) throws IOException {
    Schema schema = new Schema.Parser().parse(SCHEMA.formatted(integer));
    try (DataFileWriter<GenericRecord> writer = new DataFileWriter<>(new GenericDatumWriter<>())) {
      writer.create(
          schema, Files.createDirectories(folder.resolve("parts")).resolve(name).toFile());
      for (List<?> values : rows) {
        GenericRecord row = new GenericData.Record(schema);
        IntStream.range(0, values.size()).forEach(i -> row.put(i, values.get(i)));
        writer.append(row);
      }
    }
  }

  private static ByteBuffer bytes(int only) {
    return ByteBuffer.wrap(new byte[] {(byte) only});
  }
}
