package dev.refinery.ingest.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import dev.refinery.model.Project;
import dev.refinery.model.yaml.ProjectReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileGlobTest {
  @TempDir Path parent;
  private Project project;

  @BeforeEach
  void writeFiles() throws IOException {
    Path home = parent.resolve("p [1]");
    for (String name :
        List.of(
            "b.csv",
            "a/z.csv",
            "a/[x]/y.csv",
            "a/.h.csv",
            "a/~$z.csv",
            ".refinery/c.csv",
            "export/t/part.csv",
            "../out/o.csv")) {
      Path file = home.resolve(name).normalize();
      Files.createDirectories(file.getParent());
      Files.createFile(file);
    }
    Files.writeString(
        home.resolve("refinery.yaml"),
        "{name: t, sources: {s: {}}, consumers: {c: {to: files, tables: {t: {sql: x}}}}}");
    project = ProjectReader.read(home, Map.of(), null);
  }

  @Test
  void findsVisibleFilesInNameOrder() throws IOException {
    assertThat(find("**/*.csv")).containsExactly("a/[x]/y.csv", "a/z.csv", "b.csv");
    assertThat(find("./*/*.{csv,tsv}")).containsExactly("a/z.csv");
    assertThat(find("a/[x]/*")).containsExactly("a/[x]/y.csv");
    assertThat(find("a")).containsExactly("a/[x]/y.csv", "a/z.csv");
    assertThat(find("b.csv")).containsExactly("b.csv");
    assertThat(find("missing/*.csv")).isEmpty();
  }

  @Test
  void aFolderIsAllThatIsUnderItWithNumbersInOrder() throws IOException {
    List<String> ordered =
        Stream.of(
                "2/x",
                "10/9/x",
                "10/10/x",
                "a",
                "a01",
                "a1",
                "a01b",
                "a2",
                "a" + "9".repeat(30),
                "a1" + "0".repeat(30),
                "a_")
            .map("_in/"::concat)
            .toList();
    for (String name :
        Iterables.concat(ordered, List.of("_in/_SUCCESS", "_in/2/_temporary/x", "_in/.git/x"))) {
      Files.createDirectories(project.folder().resolve(name).getParent());
      Files.createFile(project.folder().resolve(name));
    }

    assertThat(find("_in")).isEqualTo(ordered);
    assertThat(find("_in/_*")).containsExactly("_in/_SUCCESS");
  }

  @Test
  void leadsOutsideTheProject() throws IOException {
    assertThat(find("../out/*.csv")).containsExactly("../out/o.csv");
    assertThat(find(parent.toRealPath() + "/out/*.csv")).containsExactly("../out/o.csv");
  }

  @Test
  void namesABrokenGlob() {
    assertThatThrownBy(() -> find("a/[z.csv"))
        .hasMessageContainingAll("refinery.yaml:1:", "\"a/[z.csv\"");
  }

  @Test
  void skipsWhatTheProjectExportedUnderAnotherProfile() throws IOException {
    for (String owner : List.of("t", "other")) {
      Path export = Files.createDirectories(project.folder().resolve("old/" + owner + "/t"));
      Files.writeString(export.resolve("manifest.json"), "{\"project\": \"" + owner + "\"}");
      Files.createFile(export.resolve("part.csv"));
    }

    assertThat(find("old/**/*.csv")).containsExactly("old/other/t/part.csv");
  }

  @Test
  void skipsTheSchemaOfTheProjectFile() throws IOException {
    Files.createFile(project.folder().resolve("refinery.schema.json"));
    Files.createFile(project.folder().resolve("real.json"));

    assertThat(find("re*.json")).containsExactly("real.json");
  }

  private List<String> find(String glob) throws IOException {
    return new FileGlob(project)
        .find(project.sources().get(0), glob).stream().map(FoundFile::name).toList();
  }
}
