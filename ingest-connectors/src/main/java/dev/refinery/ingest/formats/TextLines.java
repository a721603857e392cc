package dev.refinery.ingest.formats;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.refinery.schemas.decode.json.DeclaredTypes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;

/** Each line as the text column {@code line}. Empty ones count, so a row's number is its line's. */
final class TextLines implements FileRecords {
  private static final RowType TYPES =
      new RowType(List.of(new RowType.RowField("line", VarCharType.STRING_TYPE)));

  private final TextFile file;

  TextLines(TextFile file) {
    this.file = file;
  }

  @Override
  public void forEach(Consumer<FileRecord> action) throws IOException {
    ByteBuffer types = DeclaredTypes.header(TYPES);
    ByteArrayOutputStream value = new ByteArrayOutputStream();
    try (JsonGenerator json = RecordJson.FACTORY.createGenerator(value)) {
      file.readLines(
          "Split it.",
          (line, number) -> {
            // Unchecked, so that a line that is not UTF-8 is one bad record and keeps its bytes.
            byte[] bytes = line.getBytes(ISO_8859_1);
            json.writeStartObject();
            json.writeFieldName("line");
            json.writeUTF8String(bytes, 0, bytes.length);
            json.writeEndObject();
            json.flush();
            action.accept(FileRecord.typed(value.toByteArray(), types));
            value.reset();
            return true;
          });
    }
  }
}
