package dev.refinery.ingest.formats;

import dev.refinery.model.Advice;
import dev.refinery.model.FileInput;
import dev.refinery.model.FileInput.Format;
import dev.refinery.schemas.fields.SourceSpellings;
import dev.refinery.schemas.values.CellEvidence;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** The records of one file, which can be read any number of times. */
public interface FileRecords {
  /**
   * Streams the records in file order.
   *
   * @throws Refusal if the file cannot be split into records
   */
  void forEach(Consumer<FileRecord> action) throws IOException;

  /** That on the last reading, in sentences that follow the file's name. */
  default List<Advice> advice() {
    return List.of();
  }

  /** What the cells show, in a format whose values are all text. It may read the whole file. */
  default Optional<CellEvidence> scan() throws IOException {
    return Optional.empty();
  }

  /** What this file is the first to prove about its source's spellings. */
  default List<SourceSpellings.Proof> proofs() {
    return List.of();
  }

  /** Whether it has such proofs, and values that are not plain. */
  default boolean provesNewSpelling() {
    return false;
  }

  /** The records as they land: with the spellings that this file and those before it settle. */
  static FileRecords open(Path path, FileInput input, SourceSpellings earlier) throws IOException {
    FileRecords records = open(path, input);
    return records
        .scan()
        .<FileRecords>map(cells -> new SpelledRecords(records, earlier.settle(cells)))
        .orElse(records);
  }

  static FileRecords open(Path path, FileInput input) throws IOException {
    DiskFile file = new DiskFile(path);
    Format format =
        input.format() == null
            ? file.format().orElseThrow(Refusal::ofUnknownFormat)
            : input.format();
    TextFile text = new TextFile(file, input.encoding());
    boolean namedAsLines = Set.of("jsonl", "ndjson").contains(file.extension());

    return switch (format) {
      case CSV, TSV -> CsvRows.open(text, input, format);
      case JSON ->
          input.records() == null && (namedAsLines || JsonLines.recognise(text))
              ? new JsonLines(text)
              : new JsonRecords(text, input.records());
      case XML -> XmlRecords.open(file, input);
      case AVRO ->
          file.isZipped() ? new UnzippedCopy(file, AvroRecords::new) : new AvroRecords(path);
      case PARQUET ->
          file.isZipped() ? new UnzippedCopy(file, ParquetRecords::new) : new ParquetRecords(path);
      case LINES -> new TextLines(text);
      case KCAT -> new KcatDump(text);
    };
  }
}
