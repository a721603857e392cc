package dev.refinery.ingest.formats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.zip.GZIPOutputStream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class BinaryFormatsTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"null", "deflate", "snappy", "bzip2", "xz", "zstandard"})
  void readsAvroInEveryCodec(String codec) throws IOException {
    ReadFile read = ReadFile.of(avro(codec), "");
    assertThat(read.types()).isEqualTo("{'n':'int'}");
    assertThat(read.values()).containsExactly("{'n':0}", "{'n':1}", "{'n':2}");
  }

  @Test
  void zippedFilesAreReadToo() throws IOException {
    for (Path file :
        List.of(
            avro("null"),
            parquet("required int32 n;", CompressionCodecName.SNAPPY, row -> row.append("n", 0)))) {
      Path zipped = Path.of(file + ".gz");
      try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(zipped))) {
        Files.copy(file, out);
      }
      assertThat(ReadFile.of(zipped, "").values()).startsWith("{'n':0}");
    }
  }

  @Test
  void aFileThatIsCutShortIsRefused() throws IOException {
    for (Path file :
        List.of(
            avro("null"),
            parquet("required int32 n;", CompressionCodecName.SNAPPY, row -> row.append("n", 1)))) {
      byte[] whole = Files.readAllBytes(file);
      for (int length :
          new int[] {0, 3, 20, whole.length - 18, whole.length - 17, whole.length - 1}) {
        Files.write(file, Arrays.copyOf(whole, length));
        assertThatThrownBy(() -> ReadFile.of(file, ""))
            .as("%s at %s", file, length)
            .isInstanceOf(Refusal.class)
            .hasMessageContaining("cut short");
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"UNCOMPRESSED", "SNAPPY", "GZIP", "ZSTD", "LZ4_RAW"})
  void parquetScalarsKeepEveryDigit(CompressionCodecName codec) throws IOException {
    String schema =
        """
        required int32 u32 (INTEGER(32,false)); required int64 u64 (INTEGER(64,false));
        required int32 price (DECIMAL(4,2)); required binary wide (DECIMAL(40,1));
        required int64 ns (TIMESTAMP(NANOS,true)); required int96 old; required int64 at (TIME(MICROS,false));
        required binary raw; required float f; optional int32 day (DATE);
        """;
    Path file =
        parquet(
            schema,
            codec,
            row ->
                row.append("u32", -1)
                    .append("u64", -1L)
                    .append("price", -5)
                    .append("wide", Binary.fromConstantByteArray(new byte[] {-15}))
                    .append("ns", -1L)
                    .append("old", new NanoTime(2_440_589, 1000))
                    .append("at", 1L)
                    .append("raw", Binary.fromConstantByteArray(new byte[] {-1}))
                    .append("f", Float.NaN));

    ReadFile read = ReadFile.of(file, "");
    assertThat(read.types())
        .isEqualTo(
            "{'u32':'bigint','u64':'decimal(20,0)','price':'decimal(4,2)','wide':'string','ns':'instant','old':'timestamp','at':'time','raw':'bytes','f':'float','day':'date'}");
    assertThat(read.values())
        .containsExactly(
            "{'u32':4294967295,'u64':18446744073709551615,'price':-0.05,'wide':'-1.5','ns':'1969-12-31T23:59:59.999999999Z','old':'1970-01-02T00:00:00.000001','at':'00:00:00.000001','raw':'/w==','f':'NaN','day':null}");
  }

  @Test
  void parquetListsAndMapsAreReadInEveryLayout() throws IOException {
    String schema =
        """
        optional group a (LIST) { repeated group list { optional int32 element; } }
        required group b (LIST) { repeated int32 array; }
        required group c (LIST) { repeated group c_tuple { required int32 x; } }
        repeated int32 d;
        required group e (MAP) { repeated group map (MAP_KEY_VALUE) { required int32 key; optional int32 value; } }
        required group f (MAP) { repeated group key_value { required double key; optional int32 value; } }
        """;
    Path file =
        parquet(
            schema,
            CompressionCodecName.UNCOMPRESSED,
            row -> {
              row.addGroup("a").addGroup(0);
              row.getGroup("a", 0).addGroup(0).add(0, 1);
              row.addGroup("b").add(0, 2);
              row.addGroup("c").addGroup(0).add(0, 3);
              row.addGroup("e").addGroup(0).append("key", 4).append("value", 5);
              row.addGroup("f").addGroup(0).append("key", 0.5);
            });

    ReadFile read = ReadFile.of(file, "");
    assertThat(read.types())
        .isEqualTo(
            "{'a':['int'],'b':['int'],'c':[{'x':'int'}],'d':['int'],'e':['int','int'],'f':[{'key':'double','value':'int'}]}");
    assertThat(read.values())
        .containsExactly(
            "{'a':[null,1],'b':[2],'c':[{'x':3}],'d':[],'e':{'4':5},'f':[{'key':0.5,'value':null}]}");
  }

  /** A block for each record. */
  private Path avro(String codec) throws IOException {
    Schema schema = SchemaBuilder.record("r").fields().requiredInt("n").endRecord();
    Path file = folder.resolve("a.avro");
    try (DataFileWriter<GenericRecord> writer = new DataFileWriter<>(new GenericDatumWriter<>())) {
      writer.setCodec(CodecFactory.fromString(codec)).create(schema, file.toFile());
      for (int n = 0; n < 3; n++) {
        writer.append(new GenericRecordBuilder(schema).set("n", n).build());
        writer.sync();
      }
    }
    return file;
  }

  private Path parquet(String fields, CompressionCodecName codec, Consumer<Group> fill)
      throws IOException {
    MessageType schema = MessageTypeParser.parseMessageType("message m {" + fields + "}");
    Path file = folder.resolve("a.parquet");
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(new LocalOutputFile(file))
            .withType(schema)
            .withCompressionCodec(codec)
            .build()) {
      Group row = new SimpleGroup(schema);
      fill.accept(row);
      writer.write(row);
    }
    return file;
  }
}
