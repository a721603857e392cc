package dev.refinery.ingest.formats;

import static java.util.Objects.requireNonNull;

import dev.refinery.schemas.decode.avro.AvroDocuments;
import dev.refinery.schemas.decode.avro.AvroMeaning;
import dev.refinery.schemas.decode.json.DeclaredTypes;
import dev.refinery.schemas.record.Content;
import dev.refinery.schemas.record.Document;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.SeekableFileInput;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DatumReader;
import org.apache.avro.io.Decoder;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** An Avro container file, a block at a time. */
final class AvroRecords implements FileRecords {
  private final Path path;

  AvroRecords(Path path) {
    this.path = path;
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // The documents of one schema share its types.
  public void forEach(Consumer<FileRecord> action) throws IOException {
    try (SeekableFileInput input = new SeekableFileInput(path.toFile());
        DataFileReader<Content> reader =
            Refusal.ifDamaged("Avro", () -> new DataFileReader<>(input, new Restating()))) {
      RowType types = null;
      ByteBuffer header = null;
      for (long row = 1; Refusal.ifDamaged("Avro", reader::hasNext); row++) {
        Content content = Refusal.ifDamaged("Avro", reader::next);
        if (content instanceof Content.Rejected rejected) {
          String advice =
              rejected.message().endsWith("ends too early")
                  ? "If the file is cut short, deliver it again."
                  : "An Avro file lands only if every row can be read, so correct it where it is"
                      + " written.";
          throw new Refusal("row %d: %s. %s".formatted(row, rejected.message(), advice));
        }
        Document document = ((Content.Row) content).document();
        if (document.declared() != types) {
          types = document.declared();
          header = types == null ? null : DeclaredTypes.header(types);
        }
        action.accept(FileRecord.typed(document.json(), header));
      }
      // Avro's reader takes a block that is cut short for the end of the file.
      if (reader.previousSync() != input.length()) {
        throw new Refusal("it is cut short. Deliver it again.");
      }
    }
  }

  private static final class Restating implements DatumReader<Content> {
    private @Nullable AvroDocuments documents;

    @Override
    public void setSchema(Schema schema) {
      documents = new AvroDocuments(schema, AvroMeaning.Finder.NONE);
    }

    @Override
    public Content read(Content reuse, Decoder in) {
      return requireNonNull(documents).next((BinaryDecoder) in);
    }
  }
}
