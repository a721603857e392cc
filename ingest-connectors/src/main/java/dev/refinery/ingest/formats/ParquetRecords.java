package dev.refinery.ingest.formats;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.refinery.schemas.decode.json.DeclaredTypes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.MessageColumnIO;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.schema.MessageType;

/** A Parquet file, a row group at a time. */
final class ParquetRecords implements FileRecords {
  private static final Set<CompressionCodecName> UNREAD =
      EnumSet.of(CompressionCodecName.BROTLI, CompressionCodecName.LZO);

  private final Path path;

  ParquetRecords(Path path) {
    this.path = path;
  }

  @Override
  public void forEach(Consumer<FileRecord> action) throws IOException {
    ByteArrayOutputStream value = new ByteArrayOutputStream();
    try (ParquetFileReader file = read(this::open);
        JsonGenerator json = RecordJson.FACTORY.createGenerator(value)) {
      requireKnownCodecs(file);
      MessageType schema = file.getFileMetaData().getSchema();
      ParquetColumn.Fields root = read(() -> ParquetColumn.Fields.of(schema));
      ByteBuffer types = read(() -> DeclaredTypes.header(root.type()));
      MessageColumnIO columns =
          new ColumnIOFactory(file.getFileMetaData().getCreatedBy()).getColumnIO(schema);
      for (Optional<PageReadStore> next = nextGroup(file);
          next.isPresent();
          next = nextGroup(file)) {
        try (PageReadStore pages = next.get()) {
          RecordReader<Group> rows =
              read(() -> columns.getRecordReader(pages, new GroupRecordConverter(schema)));
          for (long left = pages.getRowCount(); left > 0; left--) {
            byte[] record =
                read(
                    () -> {
                      value.reset();
                      root.write(rows.read(), json);
                      json.flush();
                      return value.toByteArray();
                    });
            action.accept(FileRecord.typed(record, types));
          }
        }
      }
    }
  }

  private ParquetFileReader open() throws IOException {
    LocalInputFile input =
        new LocalInputFile(path) {
          @Override
          public String toString() {
            return String.valueOf(path.getFileName());
          }
        };
    return ParquetFileReader.open(
        input,
        ParquetReadOptions.builder(new PlainParquetConfiguration())
            .usePageChecksumVerification()
            .build());
  }

  private static Optional<PageReadStore> nextGroup(ParquetFileReader file) throws IOException {
    return read(() -> Optional.ofNullable(file.readNextRowGroup()));
  }

  private static void requireKnownCodecs(ParquetFileReader file) throws IOException {
    for (BlockMetaData group : file.getRowGroups()) {
      for (ColumnChunkMetaData column : group.getColumns()) {
        if (UNREAD.contains(read(column::getCodec))) {
          throw new Refusal(
              "it is compressed with %s, which cannot be read. Write it with snappy, gzip, zstd or lz4."
                  .formatted(column.getCodec()));
        }
      }
    }
  }

  private static <T> T read(Refusal.Reading<T> reading) throws IOException {
    return Refusal.ifDamaged("Parquet", reading);
  }
}
