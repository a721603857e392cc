package dev.refinery.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AdviceTest {
  private static final Path PAGE =
      Path.of(System.getProperty("refinery.home"), "docs/reference/advice.md");

  @Test
  void theManualHasEachCheckAndNoOther() throws IOException {
    List<String> rows =
        Stream.of(AdviceCode.values())
            .map(it -> "| `%s` | %s | %s |".formatted(it.word(), it.level().word(), it.meaning()))
            .toList();

    assertThat(Files.readAllLines(PAGE))
        .filteredOn(line -> line.startsWith("| `"))
        .containsExactlyElementsOf(rows);
  }

  @Test
  void adviceIsPrintedAsTheManualShows() throws IOException {
    Advice advice =
        AdviceCode.NO_FILES
            .of("no file matches data/orders/*.csv, the path of orders.")
            .at(new Place(Project.FILE, 3, 12));

    assertThat(Files.readAllLines(PAGE)).contains(advice.toString());
  }
}
