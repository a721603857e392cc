package dev.refinery.ingest.files;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.model.Advice;
import dev.refinery.model.Project;
import dev.refinery.model.yaml.ProjectReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MissedFilesTest {
  @TempDir Path folder;

  @BeforeEach
  void writeFiles() throws IOException {
    for (String name : List.of("a1.csv", "a2.CSV", "a3.csv.gz", "a4.txt", "b1.csv", "b2.csv.gz")) {
      Files.createFile(folder.resolve(name));
    }
  }

  @Test
  void namesFilesWhoseExtensionIsWrittenAnotherWay() throws IOException {
    assertThat(remark("a*.csv", "none"))
        .startsWith("a*.csv, the path of s, leaves out a2.CSV and 1 more. ");
    assertThat(remark("**/b?.csv.gz", "none")).contains("leaves out b1.csv. ");
  }

  @Test
  void namesAFileWithOtherSignsOrLetterCase() throws IOException {
    Files.createFile(folder.resolve("Order Lines 1.csv"));
    Files.createFile(folder.resolve("order_lines_2.csv"));
    assertThat(remark("Order Lines *.csv", "none")).contains("leaves out order_lines_2.csv. ");
  }

  @Test
  void namesAFileWithARelatedExtensionButNotTheProjectsSchema() throws IOException {
    for (String name : List.of("c1.jsonl", "c2.json", "c3.ndjson.gz", "refinery.schema.json")) {
      Files.createFile(folder.resolve(name));
    }
    assertThat(remark("*.jsonl", "none")).contains("leaves out c2.json and 1 more. ");
  }

  @Test
  void namesAFileThatIsPassedOverOnlyForItsCompression() throws IOException {
    for (String name :
        List.of("d1.csv.zst", "d2.csv.BZ2", "e.csv.zip", "f[1].csv", "f[1].csv.xz")) {
      Files.createFile(folder.resolve(name));
    }
    assertThat(remark("d*.csv", "none")).contains("leaves out d1.csv.zst and 1 more. ");
    assertThat(remark("d*.{csv,tsv}", "none")).contains("leaves out d1.csv.zst and 1 more. ");
    assertThat(remark("e.csv", "none")).contains("leaves out e.csv.zip. ");
    assertThat(remark("f[1].csv", "none")).contains("leaves out f[1].csv.xz. ");
  }

  @Test
  void namesAPathThatMatchesNothing() throws IOException {
    assertThat(remark("data/*.csv", "none"))
        .isEqualTo("no file matches data/*.csv, the path of s.");
  }

  @Test
  void saysNothingOfFilesThatASourceTakes() throws IOException {
    assertThat(remark("*.{csv,CSV,csv.gz}", "none")).isEmpty();
    assertThat(remark("b*.csv", "*.gz")).isEmpty();
    assertThat(remark("b1.csv", "none")).isEmpty();
  }

  private String remark(String path, String othersPath) throws IOException {
    Files.writeString(
        folder.resolve(Project.FILE),
        "{name: t, sources: {s: {files: '%s'}, other: {files: '%s'}}}".formatted(path, othersPath));
    Project project = ProjectReader.read(folder, Map.of(), null);
    return new MissedFiles(project)
        .advice(project.sources().get(0))
        .map(Advice::message)
        .orElse("");
  }
}
