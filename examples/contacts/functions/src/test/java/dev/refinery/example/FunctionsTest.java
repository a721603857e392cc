package dev.refinery.example;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FunctionsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          "  ZOË   o'neill " | Zoë O'Neill
          "BERG, dr. anna-lena VAN" | Anna-Lena van Berg
          Mr Iain McKay | Iain McKay
          Mrs. |
          |
          """)
  void standardizesAName(String written, String standard) {
    assertThat(new StandardizeName().eval(written)).isEqualTo(standard);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          12 North Elm Street, Apartment 4 | 12 N ELM ST APT 4
          12 n. elm st. apt 4 | 12 N ELM ST APT 4
          3 Streetly Road | 3 STREETLY RD
          ... |
          |
          """)
  void standardizesAnAddress(String written, String standard) {
    assertThat(new StandardizeAddress().eval(written)).isEqualTo(standard);
  }

  @Test
  void splitsNamesButNoWord() {
    List<String> names = new ArrayList<>();
    SplitNames split = new SplitNames();
    split.setCollector(new ListCollector<>(names));

    split.eval("Sandy Holt AND Ravi Anand; & Li Na");
    split.eval(null);

    assertThat(names).containsExactly("Sandy Holt", "Ravi Anand", "Li Na");
  }

  @Test
  void theCommonestTextIsAsIfARetractedOneHadNeverCome() {
    Commonest commonest = new Commonest();
    Commonest.Counts counts = commonest.createAccumulator();
    List.of("b", "b", "a").forEach(text -> commonest.accumulate(counts, text));
    assertThat(commonest.getValue(counts)).isEqualTo("b");

    commonest.retract(counts, "b");
    assertThat(commonest.getValue(counts)).isEqualTo("a");

    List.of("a", "b").forEach(text -> commonest.retract(counts, text));
    assertThat(commonest.getValue(counts)).isNull();
  }
}
