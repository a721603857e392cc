package dev.refinery.ingest;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import dev.refinery.model.FileInput;
import dev.refinery.model.FileInput.Format;
import dev.refinery.schemas.RecordDecoder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** The records of one file, which can be read any number of times. */
interface FileRecords {
  /** For the records that a reader restates as JSON. */
  JsonFactory JSON =
      new JsonFactoryBuilder()
          .rootValueSeparator((String) null)
          .enable(JsonWriteFeature.COMBINE_UNICODE_SURROGATES_IN_UTF8)
          .build();

  /**
   * Streams the records in file order.
   *
   * @throws Refusal if the file cannot be split into records
   */
  void forEach(Consumer<FileRecord> action) throws IOException;

  /** What the user should know about the last reading, in sentences that follow the file's name. */
  default List<String> remarks() {
    return List.of();
  }

  static FileRecords open(Path path, FileInput input) throws IOException {
    TextFile file = new TextFile(path, input.encoding());
    String extension = file.extension();
    Format format = input.format() == null ? formatOf(extension) : input.format();

    boolean namedAsLines = extension.equals("jsonl") || extension.equals("ndjson");
    file.refuseUtf8InAnotherEncoding();
    return switch (format) {
      case CSV, TSV -> CsvRows.open(file, input, format);
      case JSON ->
          input.records() == null && (namedAsLines || JsonLines.recognise(file))
              ? new JsonLines(file)
              : new JsonRecords(file, input.records());
      case XML -> XmlRecords.open(file, input);
      case AVRO ->
          file.isZipped() ? new UnzippedCopy(file, AvroRecords::new) : new AvroRecords(path);
      case PARQUET ->
          file.isZipped() ? new UnzippedCopy(file, ParquetRecords::new) : new ParquetRecords(path);
      case LINES -> new TextLines(file);
      case KCAT -> new KcatDump(file);
    };
  }

  private static Format formatOf(String extension) {
    return namedBy(extension)
        .orElseThrow(
            () ->
                new Refusal(
                    "its extension does not tell its format. Under \"files\", set \"format\" to"
                        + " csv, tsv, json, xml, avro, parquet, lines or kcat, or narrow"
                        + " \"path\"."));
  }

  static Optional<Format> namedBy(String extension) {
    return Optional.ofNullable(
        switch (extension) {
          case "csv" -> Format.CSV;
          case "tsv" -> Format.TSV;
          case "json", "jsonl", "ndjson" -> Format.JSON;
          case "xml" -> Format.XML;
          case "avro" -> Format.AVRO;
          case "parquet" -> Format.PARQUET;
          case "log" -> Format.LINES;
          default -> null;
        });
  }

  static String sizeLimit() {
    return "the limit of " + (RecordDecoder.MAX_RECORD_BYTES >> 20) + " MB for a record";
  }
}
