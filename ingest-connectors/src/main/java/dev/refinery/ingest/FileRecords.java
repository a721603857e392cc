package dev.refinery.ingest;

import dev.refinery.model.FileInput;
import dev.refinery.model.FileInput.Format;
import dev.refinery.schemas.RecordDecoder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;

/** The records of one file, which can be read any number of times. */
interface FileRecords {
  /**
   * Streams the records in file order.
   *
   * @throws Refusal if the file cannot be split into records
   */
  void forEach(Consumer<FileRecord> action) throws IOException;

  static FileRecords open(Path path, FileInput input) throws IOException {
    TextFile file = new TextFile(path, input.encoding());
    String extension = file.extension();
    boolean namedAsLines = extension.equals("jsonl") || extension.equals("ndjson");
    Format format = input.format();
    if (format == null) {
      format =
          switch (extension) {
            case "csv" -> Format.CSV;
            case "tsv" -> Format.TSV;
            case "json", "jsonl", "ndjson" -> Format.JSON;
            default ->
                throw new Refusal(
                    "its extension does not tell its format. Under \"files\", set \"format\" to"
                        + " csv, tsv or json, or narrow \"path\".");
          };
    }
    if (format != Format.JSON) {
      return CsvRows.open(file, input, format);
    }
    return input.records() == null && (namedAsLines || JsonLines.recognise(file))
        ? new JsonLines(file)
        : new JsonDocuments(file, input.records());
  }

  static String sizeLimit() {
    return "the limit of " + (RecordDecoder.MAX_RECORD_BYTES >> 20) + " MB for a record";
  }
}
