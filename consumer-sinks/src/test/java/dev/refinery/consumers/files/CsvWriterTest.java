package dev.refinery.consumers.files;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class CsvWriterTest {
  @Test
  void defusesAFormulaBehindAnythingThatCannotBeSeen() {
    for (int unseen :
        List.of(
            0, 0x1b, 0x7f, 0x85, 0xa0, 0xad, 0x200b, 0x202e, 0x2028, 0x3000, 0x3164, 0xfe0f, 0xfeff,
            0xe0020)) {
      String start = Character.toString(unseen);
      assertThat(
              CsvWriter.cells(
                  List.of(start + "=1", " " + start + start + "@a", start + "a=1"), true))
          .containsExactly("'" + start + "=1", "' " + start + start + "@a", start + "a=1");
    }
  }
}
