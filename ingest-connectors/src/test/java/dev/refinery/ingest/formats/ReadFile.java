package dev.refinery.ingest.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.refinery.model.Advice;
import dev.refinery.model.Source;
import dev.refinery.model.yaml.ProjectReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * What a reader makes of a file. JSON has single quotes, and an unreadable record a leading "!",
 * and one for the raw table alone a "~".
 */
record ReadFile(List<FileRecord> records, List<String> remarks) {
  static ReadFile of(Path file, String settings) throws IOException {
    FileRecords reader = FileRecords.open(file, source(file.getParent(), settings).files());
    List<FileRecord> records = new ArrayList<>();
    reader.forEach(records::add);
    return new ReadFile(records, reader.advice().stream().map(Advice::message).toList());
  }

  private static Source source(Path folder, String settings) throws IOException {
    Files.writeString(
        folder.resolve("refinery.yaml"),
        "{name: t, sources: {s: {files: {path: x, " + settings + "}}}}");
    return ProjectReader.read(folder, Map.of(), null).sources().get(0);
  }

  List<String> values() {
    return records.stream().map(record -> mark(record) + text(record.value())).toList();
  }

  private static String mark(FileRecord record) {
    return record.landing("", 1).leftOut() != null ? "~" : record.unreadable() != null ? "!" : "";
  }

  String types() {
    return text(records.get(0).types().array());
  }

  private static String text(byte[] bytes) {
    return bytes == null ? "null" : new String(bytes, UTF_8).replace('"', '\'');
  }
}
