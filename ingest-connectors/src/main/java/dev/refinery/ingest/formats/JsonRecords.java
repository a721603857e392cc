package dev.refinery.ingest.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.refinery.model.Spelling;
import dev.refinery.schemas.record.Encoding;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** JSON in any layout. A record is an object or an array's element, and lands as it was spelt. */
final class JsonRecords implements FileRecords {
  private static final int SUGGESTED_NAMES_MAX = 100;

  private final TextFile file;
  private final @Nullable String recordsPath;

  JsonRecords(TextFile file, @Nullable String recordsPath) {
    this.file = file;
    this.recordsPath = recordsPath;
  }

  @Override
  public void forEach(Consumer<FileRecord> action) throws IOException {
    try (RecordingReader text = new RecordingReader(file.reader());
        JsonParser parser = RecordJson.FACTORY.createParser(text)) {
      Pass pass = new Pass(text, parser, action);
      try {
        pass.readAll();
      } catch (JsonProcessingException e) {
        throw new Refusal(
            "it is not valid JSON at line %d, column %d: %s. Correct the file."
                .formatted(
                    parser.currentLocation().getLineNr(),
                    parser.currentLocation().getColumnNr(),
                    // What follows is about the parser's own settings.
                    e.getOriginalMessage()
                        .replaceFirst(
                            "(?s)( \\((start marker|for \\w+ start)|: enable|, from `).*", "")));
      } catch (RecordingReader.TooLarge e) {
        throw new Refusal(
            "the value at line %d is over %s. If it holds the records, name their array in \"records\"."
                .formatted(parser.currentLocation().getLineNr(), Refusal.SIZE_LIMIT));
      }
    }
  }

  private final class Pass {
    private final RecordingReader text;
    private final JsonParser parser;
    private final Consumer<FileRecord> action;

    Pass(RecordingReader text, JsonParser parser, Consumer<FileRecord> action) {
      this.text = text;
      this.parser = parser;
      this.action = action;
    }

    void readAll() throws IOException {
      while (next() != null) {
        if (recordsPath != null) {
          follow(recordsPath);
        } else if (parser.hasToken(JsonToken.START_ARRAY)) {
          emitElements();
        } else {
          emit();
        }
      }
    }

    /** Emits the array at a dotted path below the current value, through any arrays on the way. */
    private void follow(String path) throws IOException {
      if (parser.hasToken(JsonToken.START_ARRAY)) {
        while (next() != JsonToken.END_ARRAY) {
          follow(path);
        }
        return;
      }
      List<String> others = new ArrayList<>();
      boolean found = false;
      boolean object = parser.hasToken(JsonToken.START_OBJECT);
      while (object && next() != JsonToken.END_OBJECT) {
        String name = parser.currentName();
        JsonToken value = next();
        if (path.equals(name) && value == JsonToken.START_ARRAY) {
          emitElements();
          found = true;
        } else if (path.startsWith(name + ".")) {
          follow(path.substring(name.length() + 1));
          found = true;
        } else {
          if (!path.equals(name) && others.size() < SUGGESTED_NAMES_MAX) {
            others.add(name);
          }
          skipValue();
        }
      }
      if (!found) {
        throw new Refusal(
            "the value that ends on line %d has no array at \"%s\". Correct \"records\" or the file.%s"
                .formatted(
                    parser.currentLocation().getLineNr(),
                    recordsPath,
                    Spelling.didYouMean(path, others)));
      }
    }

    private void emitElements() throws IOException {
      while (next() != JsonToken.END_ARRAY) {
        emit();
      }
    }

    private void emit() throws IOException {
      boolean object = parser.hasToken(JsonToken.START_OBJECT);
      String value;
      if (parser.currentToken().isStructStart()) {
        long start = offset() - 1;
        parser.skipChildren();
        value = text.text(start, offset());
      } else {
        long start = parser.currentTokenLocation().getCharOffset();
        parser.finishToken();
        value = text.text(start, offset()).strip();
      }
      action.accept(
          new FileRecord(
              value.getBytes(UTF_8), Encoding.JSON, object ? null : "it is not a JSON object"));
    }

    /** Token by token, so that the size limit does not apply to what is not a record. */
    private void skipValue() throws IOException {
      int depth = parser.currentToken().isStructStart() ? 1 : 0;
      while (depth > 0) {
        next();
        if (parser.currentToken().isStructStart()) {
          depth++;
        } else if (parser.currentToken().isStructEnd()) {
          depth--;
        }
      }
    }

    private @Nullable JsonToken next() throws IOException {
      // After a name, the parser has already read the start of its value.
      if (!parser.hasToken(JsonToken.FIELD_NAME)) {
        text.release(offset());
      }
      return parser.nextToken();
    }

    private long offset() {
      return parser.currentLocation().getCharOffset();
    }
  }
}
