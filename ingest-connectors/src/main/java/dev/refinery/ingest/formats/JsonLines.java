package dev.refinery.ingest.formats;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.refinery.schemas.record.Encoding;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.util.function.Consumer;

/** One record a line. A line lands byte for byte, and the decoder judges it. */
final class JsonLines implements FileRecords {
  private static final int SAMPLE_LINES = 100;

  private final TextFile file;

  JsonLines(TextFile file) {
    this.file = file;
  }

  /** Whether a file whose name does not say so holds one object a line. */
  static boolean recognise(TextFile file) throws IOException {
    try (JsonParser parser = RecordJson.FACTORY.createParser(file.reader())) {
      int lastLine = 0;
      while (parser.nextToken() != null) {
        int line = parser.currentLocation().getLineNr();
        if (parser.currentToken() != JsonToken.START_OBJECT
            || line == lastLine
            || parser.skipChildren().currentLocation().getLineNr() != line) {
          return false;
        }
        lastLine = line;
      }
      return true;
    } catch (JsonProcessingException | CharacterCodingException e) {
      return new JsonLines(file).startsMostlyWithObjects();
    }
  }

  private boolean startsMostlyWithObjects() throws IOException {
    class Tally {
      int lines;
      int objects;
    }
    Tally tally = new Tally();
    readWhile(
        (line, number) -> {
          tally.objects += line.startsWith("{") && line.stripTrailing().endsWith("}") ? 1 : 0;
          return ++tally.lines < SAMPLE_LINES;
        });
    return 2 * tally.objects >= tally.lines;
  }

  @Override
  public void forEach(Consumer<FileRecord> action) throws IOException {
    readWhile(
        (line, number) -> {
          action.accept(
              new FileRecord(line.getBytes(ISO_8859_1), Encoding.JSON, null).onLine(number));
          return true;
        });
  }

  /** Passes the lines that are not blank. */
  private void readWhile(TextFile.LineVisitor visitor) throws IOException {
    file.readLines(
        "If it holds the records, name their array in \"records\".",
        (line, number) -> line.isBlank() || visitor.visit(line, number));
  }
}
