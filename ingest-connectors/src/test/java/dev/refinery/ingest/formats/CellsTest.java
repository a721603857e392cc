package dev.refinery.ingest.formats;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Marks of missing values, and dates and numbers as people write them. ∅ is null. */
class CellsTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "n/a",
        "N/A",
        "NA",
        "NULL",
        "null",
        "\\N",
        "#DIV/0!",
        "#n/a",
        "-",
        " NaN ",
        " ",
        "None",
        "0000-00-00",
        "0000-00-00 00:00:00",
        "00/00/0000"
      })
  void aMarkIsNullExceptAmongText(String mark) throws IOException {
    ReadSource read =
        source("")
            .run("n,day,ok,land\n%1$s,%1$s,%1$s,%1$s\n1,2031-03-04,true,NO\n".formatted(mark));

    assertThat(read.columns()).isEqualTo("n BIGINT, day DATE, ok BOOLEAN, land VARCHAR");
    assertThat(read.rows()).containsExactly("∅|∅|∅|" + mark, "1|2031-03-04|true|NO");
    assertThat(read.notes)
        .singleElement()
        .asString()
        .contains(mark.strip() + "\" in n")
        .doesNotContain("land");
  }

  @Test
  void aColumnOfDatesSettlesTheOnesBesideItThatAreWrittenAlike() throws IOException {
    ReadSource read = source("").run("sold,paid,due\n25/03/2031,04/03/2031,04.03.2031\n");
    read.run("sold,paid\n26/03/2031,27/03/2031\n").run("sold,paid\n3/28/2031,4/3/2031\n");

    assertThat(read.rows())
        .containsExactly(
            "2031-03-25|2031-03-04|04.03.2031",
            "2031-03-26|2031-03-27|∅",
            "2031-03-28|2031-04-03|∅");
    assertThat(
            source("").run("a,b\n25/03/2031,3/25/2031\n").run("a,b\n26/03/2031,3/4/2031\n").rows())
        .endsWith("2031-03-26|2031-03-04");
  }

  @Test
  void aFileThatProvesTheOtherDecimalSignIsNotReadWithTheUsualOne() throws IOException {
    assertThat(source("").run("n,price\n1.234,\"4,50\"\n12.000,\"1.200,10\"\n").rows())
        .containsExactly("1234|4.5", "12000|1200.1");
    assertThat(source("").run("n;price\n1,234;9.50\n").rows()).containsExactly("1234|9.5");
    assertThat(source("").run("n;version\n1,234;9.5\n").rows()).containsExactly("1.234|9.5");
    assertThat(source("").run("n,price\n\"100,200\",9.50\n").rows()).containsExactly("100,200|9.5");
  }

  @Test
  void marksAloneWaitForTheirColumnsType() throws IOException {
    ReadSource read = source("").run("id,n,land\n1,n/a,NA\n");
    assertThat(read.columns()).isEqualTo("id BIGINT");
    assertThat(read.notes).singleElement().asString().contains("\"NA\" in land", "pin");

    read.run("id,n,land\n2,5,NO\n").run("id,n,land\n3,NULL,NA\n");
    assertThat(read.rows()).containsExactly("1|∅|NA", "2|5|NO", "3|∅|NA");
    assertThat(read.notes).containsExactly("marks of a missing value are null: \"NULL\" in n.");
  }

  @Test
  void aMarkIsNullUnderAPinAndNoValueWhereOneIsNeeded() throws IOException {
    assertThat(
            source("columns: {n: 'decimal(5,2)', d: {type: date, pattern: d/M/yy}, s: string}")
                .run("n,d,s\nn/a,-,NA\nx,1/2/31,1\n")
                .rows())
        .containsExactly("∅|∅|NA", "!misfit");
    ReadSource needed =
        source("key: [k], columns: {n: {required: true}}").run("k,n\nNA,1\n2,NA\n3,4\n");
    assertThat(needed.rows()).containsExactly("!null_key", "!required", "3|4");
    assertThat(needed.refusals).hasSize(2);
    assertThat(source("key: [k], columns: {n: {required: true}}").run("k,n\nNA,NA\n").rows())
        .containsExactly("NA|NA");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          04/03/2031~25/03/2031              | 2031-03-04~2031-03-25
          3/4/2031~3/25/2031~2031-03-26      | 2031-03-04~2031-03-25~2031-03-26
          25.03.2031 14:05~4.3.2031 4:05:06  | 2031-03-25T14:05~2031-03-04T04:05:06
          3/25/2031 2:05 PM~3/4/2031 12:05am | 2031-03-25T14:05~2031-03-04T00:05
          25-Mar-2031~4 MARCH 2031~1Sep2031  | 2031-03-25~2031-03-04~2031-09-01
          Mar 4, 2031~Tuesday, March 25th 2031 | 2031-03-04~2031-03-25
          2031/03/04~2031.03.05~2031-3-6     | 2031-03-04~2031-03-05~2031-03-06
          2031-03-04 05:06:07 UTC~25/03/2031 14:05+01:00 | 2031-03-04T05:06:07~2031-03-25T13:05
          10,300.50~1,234~9.5~-7             | 10300.5~1234.0~9.5~-7.0
          1,234,567~1,234                    | 1234567~1234
          1.234,5~1.234~3,5                  | 1234.5~1234.0~3.5
          1 234,5~7                          | 1234.5~7.0
          12 345~7                           | 12345~7
          1'234.5                            | 1234.5
          −4~5                               | -4~5
          (1,234.50)~9.50-~7                 | -1234.5~-9.5~7.0
          9,50~12,75                         | 9.5~12.75
          0,5~1,234                          | 0.5~1.234
          1.234~2.345                        | 1.234~2.345
          """)
  void whatIsBeyondDoubtIsRead(String cells, String values) throws IOException {
    ReadSource read = source("").run(column("v", cells));
    assertThat(read.rows()).containsExactly(values.split("~", -1));
    assertThat(read.columns()).isNotEqualTo("v VARCHAR");
    assertThat(read.notes).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          v          | 04/03/2031~05/03/2031~n/a
          v          | 25/03/2031~03/25/2031
          v          | 25/03/31~26/03/31
          v          | 25/03/2031~31/02/2031
          v          | 25/03/2031~soon
          v          | 1,234~12,345~7
          v          | 1,234.5~1.234,5
          v          | 1,2~3,4~5
          v          | 1.13.2031~2.14.2031
          v          | 2031.3.1~2031.12.2
          v          | 12-25-3456
          v          | 4-~3~(2)
          v          | -0.31~(0.05)
          v          | $4.50~12%
          v          | 192.168.100.200~10.100.100.100
          v          | 612 345 678~712 345 678
          v          | +1 800 555~1 234
          v          | 007~1,234.5
          appVersion | 2031.03.25
          part_no    | 25-03-2031
          phone      | 12 345~612 345 678
          """)
  void whatIsInDoubtOrOnlyLooksSoStaysText(String name, String cells) throws IOException {
    ReadSource read = source("").run(column(name, cells));
    assertThat(read.columns()).isEqualTo(name + " VARCHAR");
    assertThat(read.rows()).containsExactly(cells.split("~", -1));
  }

  @Test
  void earlierFilesSettleOnlyWhatCouldBeReadTwoWays() throws IOException {
    ReadSource read = source("").run(column("Due", "25/03/2031")).run(column("due", "04/03/2031"));
    read.run(column("due", "03/26/2031~04/03/2031"));
    assertThat(read.refusals).isEmpty();

    read.run(column("due", "04/03/2031~05/05/2031"));
    assertThat(read.rows())
        .containsExactly(
            "2031-03-25", "2031-03-04", "2031-03-26", "2031-04-03", "!misfit", "2031-05-05");
    assertThat(read.refusals)
        .singleElement()
        .asString()
        .contains("04/03/2031", "like 2031-03-25", "d/M/yyyy", "M/d/yyyy");
  }

  @Test
  void soTheyDoForNumbersIfTheirDelimiterIsOfTheSameLocale() throws IOException {
    assertThat(source("").run(column("v", "9.5"), column("v", "1,234"), "v;w\n1,234;\n").rows())
        .containsExactly("9.5", "1234.0", "1.234");
    assertThat(source("").run("v;w\n9,5;\n").run("v;w\n1.234;\n").run("v;w\n1.234;\n0.5;\n").rows())
        .containsExactly("9.5", "1234.0", "1.234", "0.5");
    assertThat(source("").run(column("v", "7")).run(column("v", "1,234")).refusals)
        .singleElement()
        .asString()
        .contains("pattern: \"1,234.5\"", "or with \"1.234,5\"");
  }

  @Test
  void aPinsPatternAndAColumnOfTextWin() throws IOException {
    assertThat(
            source("columns: {v: {type: date, pattern: d/M/yyyy}}")
                .run(column("v", "04/03/2031~03/25/2031"))
                .rows())
        .containsExactly("2031-03-04", "!misfit");
    assertThat(source("").run(column("v", "x")).run(column("v", "25/03/2031~n/a")).rows())
        .containsExactly("x", "25/03/2031", "n/a");
    assertThat(source("columns: {v: date}").run(column("v", "25/03/2031~soon~04/03/2031")).rows())
        .containsExactly("2031-03-25", "!misfit", "2031-03-04");
  }

  @Test
  void unitsTotalsAndSetNullsAreNoEvidence() throws IOException {
    assertThat(
            new ReadSource(folder, "{files: {path: x, nulls: open}}")
                .run("day;kg\n;(kg)\n25.03.2031;1.000,5\nopen;2\nTotal;1.002,5\n")
                .rows())
        .containsExactly("2031-03-25|1000.5", "∅|2.0");
  }

  @Test
  void xmlIsReadAlikeInEachShape() throws IOException {
    ReadSource read =
        new ReadSource(folder, "{files: {path: x, records: r}}")
            .run(
                "<l><r on='25/03/2031'><p u='kg'>1,234.5</p><q>1</q><n>1</n><n>NA</n></r>"
                    + "<r on='n/a'><p>NULL</p></r></l>")
            .run("<l><r on='04/03/2031'><p>1,000</p><q at='26.03.2031'>1 000</q></r></l>");
    assertThat(read.rows())
        .containsExactly(
            "2031-03-25|kg|1234.5|1|[1, null]|∅",
            "∅|∅|∅|∅|∅|∅",
            "2031-03-04|∅|1000.0|1000|∅|2031-03-26");
  }

  @Test
  void aPlainFileGetsNoHeader() throws IOException {
    assertThat(source("").run("a,b,c,d\n1,2.5,2031-03-04,x\n", "a;b\n1;2,5\n").hasHeaders())
        .isFalse();
  }

  private ReadSource source(String settings) throws IOException {
    return new ReadSource(folder, "{files: x, " + settings + "}");
  }

  private static String column(String name, String cells) {
    return Arrays.stream(cells.split("~", -1))
        .map(cell -> '"' + cell + "\",\n")
        .collect(joining("", name + ",empty\n", ""));
  }
}
