package dev.refinery.ingest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.refinery.model.ProjectReader;
import dev.refinery.model.Source;
import dev.refinery.schemas.SchemaInference;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckedFileTest {
  @TempDir Path folder;

  @Test
  void aDumpOfAnAvroTopicPassesWithoutARegistry() throws IOException {
    assertThat(check("\\u0000\\u0000\\u0000\\u0000\\u0001\\u0002").read((record, landing) -> {}))
        .isOne();
    assertThatThrownBy(() -> check("neither")).isInstanceOf(Refusal.class);
  }

  private CheckedFile check(String payload) throws IOException {
    Files.writeString(
        folder.resolve("refinery.yaml"),
        "{name: t, sources: {s: {format: avro, files: {path: x, format: kcat}}}}");
    Source source = ProjectReader.read(folder, Map.of(), null).sources().get(0);
    Path dump = Files.writeString(folder.resolve("x"), "{\"payload\":\"" + payload + "\"}\n");
    FoundFile file = FoundFile.of("x", dump, Files.readAttributes(dump, BasicFileAttributes.class));
    return CheckedFile.check(
        file,
        file.sha256(),
        source.files(),
        new SchemaInference(source, new RowType(List.of())),
        row -> {});
  }
}
