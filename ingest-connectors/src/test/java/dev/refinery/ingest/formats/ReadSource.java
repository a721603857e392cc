package dev.refinery.ingest.formats;

import static java.util.stream.Collectors.joining;

import dev.refinery.model.Source;
import dev.refinery.model.yaml.ProjectReader;
import dev.refinery.schemas.decode.RecordDecoder;
import dev.refinery.schemas.fields.SourceSpellings;
import dev.refinery.schemas.fields.Traits;
import dev.refinery.schemas.infer.SchemaInference;
import dev.refinery.schemas.record.Decoded;
import dev.refinery.schemas.record.LandingHeaders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/**
 * A source's text files across runs, down to its rows. A record keeps only its value and headers.
 */
final class ReadSource {
  final List<String> notes = new ArrayList<>();
  final List<String> refusals = new ArrayList<>();
  private final Path folder;
  private final Source source;
  private final List<SourceSpellings.Proof> proofs = new ArrayList<>();
  private final List<FileRecord> records = new ArrayList<>();
  private RowType columns = new RowType(List.of());

  ReadSource(Path folder, String settings) throws IOException {
    this.folder = folder;
    Files.writeString(folder.resolve("refinery.yaml"), "{name: t, sources: {s: " + settings + "}}");
    source = ProjectReader.read(folder, Map.of(), null).sources().get(0);
  }

  /** Takes the texts of CSV or XML files. */
  ReadSource run(String... files) throws IOException {
    notes.clear();
    SchemaInference inference = new SchemaInference(source, columns);
    inference.spellings().recall(proofs);
    for (String text : files) {
      Path file = Files.writeString(folder.resolve(text.startsWith("<") ? "a.xml" : "a.csv"), text);
      FileRecords read = FileRecords.open(file, source.files(), inference.spellings());
      read.forEach(
          record -> {
            records.add(record);
            inference
                .check(null, record.value(), landing(record))
                .ifPresent(rejected -> refusals.add(rejected.message()));
          });
      proofs.addAll(read.proofs());
      read.advice().forEach(advice -> notes.add(advice.message()));
    }
    inference.advice().forEach(advice -> notes.add(advice.message()));
    columns = inference.columns();
    return this;
  }

  boolean hasHeaders() {
    return records.stream().anyMatch(record -> record.spellings() != null);
  }

  /** Each column's name and the first word of its type. */
  String columns() {
    return columns.getFields().stream()
        .map(
            field ->
                field.getName() + " " + field.getType().getTypeRoot().name().replaceAll("_.*", ""))
        .collect(joining(", "));
  }

  /** A reject is its rule after "!". */
  List<String> rows() {
    RecordDecoder decoder = new RecordDecoder(source, columns, Traits.NONE);
    List<String> rows = new ArrayList<>();
    for (FileRecord record : records) {
      Decoded decoded = decoder.decode(null, record.value(), landing(record));
      if (decoded instanceof Decoded.Row row) {
        rows.add(show(GenericRowData.of(row.values()), columns));
      } else if (!(decoded instanceof Decoded.Nothing)) {
        rows.add("!" + (decoded instanceof Decoded.Rejected rejected ? rejected.rule() : decoded));
      }
    }
    return rows;
  }

  private static LandingHeaders landing(FileRecord record) {
    LandingHeaders sent = record.landing("a", 1);
    return sent.leftOut() == null ? LandingHeaders.from(sent.headers()::get) : sent;
  }

  private static String show(Object value, LogicalType type) {
    if (value instanceof GenericRowData row) {
      return IntStream.range(0, row.getArity())
          .mapToObj(i -> show(row.getField(i), type.getChildren().get(i)))
          .collect(joining("|"));
    } else if (value instanceof GenericArrayData array) {
      return Arrays.toString(array.toObjectArray());
    }
    return value == null
        ? "∅"
        : type instanceof DateType
            ? LocalDate.ofEpochDay((Integer) value).toString()
            : value.toString();
  }
}
