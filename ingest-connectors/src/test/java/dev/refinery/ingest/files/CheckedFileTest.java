package dev.refinery.ingest.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.refinery.ingest.formats.Refusal;
import dev.refinery.model.Advice;
import dev.refinery.model.FileInput;
import dev.refinery.model.Source;
import dev.refinery.model.yaml.ProjectReader;
import dev.refinery.schemas.infer.SchemaInference;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CheckedFileTest {
  @TempDir Path folder;

  @Test
  void aDumpOfAnAvroTopicPassesWithoutARegistry() throws IOException {
    assertThat(
            checkDump("\\u0000\\u0000\\u0000\\u0000\\u0001\\u0002").read((record, landing) -> {}))
        .isOne();
    assertThatThrownBy(() -> checkDump("neither")).isInstanceOf(Refusal.class);
  }

  @Test
  void theAdviceOnEncodingsSparesTheOtherFiles() throws IOException {
    Path file = Files.write(folder.resolve("a.csv"), "a,b\n1,é\n".getBytes(ISO_8859_1));
    FileInput input = source("{files: x}").files();
    assertThatThrownBy(
            () -> new SourceFile("a.csv", file).read(input, (key, value, landing) -> true))
        .hasCauseInstanceOf(Refusal.class)
        .hasMessageContainingAll("Save it in", "Only if all of the source's files");
  }

  @Test
  void textThatLooksLikeDatesOrNumbersGetsAdvice() throws IOException {
    SchemaInference inference =
        check("a.csv", "day,sum,zip,n\n04/03/2031,5,02139,1\n04/11/2031,\"1,234\",94611,2\n");
    assertThat(inference.advice())
        .extracting(Advice::message)
        .satisfiesExactly(
            day -> assertThat(day).contains("day", "04/03/2031", "dates", "pattern"),
            sum ->
                assertThat(sum).contains("sum", "1,234", "numbers", "pattern: \"1,234.5\"} or "));
  }

  @Test
  void adviceOnNumbersAndDatesHoldsToWhatTheValuesShow() throws IOException {
    assertThat(
            check(
                    "a.csv",
                    "sum,day,limit\n1.234.500,02/28/2026,\"$13,000.00\"\n7.000.000,02/30/2026,$5\n")
                .advice())
        .extracting(Advice::message)
        .satisfiesExactly(
            sum -> assertThat(sum).endsWith("pattern: \"1.234,5\"}."),
            day ->
                assertThat(day)
                    .endsWith("pattern: \"M/d/yyyy\"}, which would reject \"02/30/2026\"."),
            limit ->
                assertThat(limit)
                    .contains("CAST(REGEXP_REPLACE(`limit`, '[$,]', '') AS DECIMAL(18, 2))"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          01.02.2031        | 20.02.2031         | {type: date, pattern: d.M.yyyy}.
          1/2/2031 3:04 PM  | 1/20/2031 11:04 am | {type: timestamp, pattern: "M/d/yyyy h:mm a"}.
          1-Feb-2031        | 20-MAR-2031        | {type: date, pattern: "d-MMM-yyyy"}.
          2031/2/1 03:04:05 | 2031/2/3 13:04:05  | {type: timestamp, pattern: "yyyy/M/d H:mm:ss"}.
          01/02/2031        | 03/04/2031         | {type: date, pattern: "d/M/yyyy"} or {type: date, pattern: "M/d/yyyy"}.
          01/02/31          | 03/04/31           | {type: date, pattern: d/M/yy}, with your own order and signs.
          """)
  void theAdvisedPatternReadsTheDates(String one, String other, String pin) throws IOException {
    assertThat(
            check("a.jsonl", "{\"day\":\"%s\"}\n{\"day\":\"%s\"}\n".formatted(one, other)).advice())
        .extracting(Advice::message)
        .singleElement()
        .asString()
        .endsWith(" in the form " + pin);
  }

  @Test
  void aHeaderThatSwapsAColumnIsPointedOutUntilAPinJoinsTheTwo() throws IOException {
    assertThat(adviceAfterAFirstFile("", "ID,Sum EUR\n1,2\n"))
        .containsExactly(
            "b.csv lacks the column \"Sum (€)\", which is null in its rows, and brings \"Sum EUR\"."
                + " If the two are one, pin the column: columns: {\"Sum (€)\": {type: bigint, from:"
                + " [\"Sum EUR\"]}}");
    assertThat(
            adviceAfterAFirstFile(
                "\"Sum (€)\": {type: double, pattern: \"1,234.5\", from: Sum}", "id,Total\n1,2\n"))
        .singleElement()
        .asString()
        .endsWith("{type: double, pattern: [\"1,234.5\"], from: [Sum, Total]}}");
    assertThat(adviceAfterAFirstFile("\"Sum (€)\": {from: [\"Sum EUR\"]}", "ID,Sum EUR\n1,2\n"))
        .isEmpty();
    assertThat(adviceAfterAFirstFile("", "id\n1\n")).isEmpty();
    assertThat(adviceAfterAFirstFile("", "id,Sum (€),tax\n1,,3\n")).isEmpty();
  }

  private List<String> adviceAfterAFirstFile(String pins, String text) throws IOException {
    Source source = source("{files: x, columns: {" + pins + "}}");
    SchemaInference inference = new SchemaInference(source, new RowType(List.of()));
    assertThat(
            check(
                    Files.writeString(folder.resolve("a.csv"), "id,Sum (€)\n1,2\n"),
                    source,
                    inference)
                .advice())
        .isEmpty();
    return check(Files.writeString(folder.resolve("b.csv"), text), source, inference)
        .advice()
        .stream()
        .map(Advice::message)
        .toList();
  }

  @ParameterizedTest
  @ValueSource(strings = {"$4.50", "4.50 €", "12%", "(4)", "4-", "４"})
  void soDoNumbersThatNoPatternReads(String number) throws IOException {
    assertThat(check("a.csv", "n,phone\n3,555 0100\n" + number + ",(0) 555\n7,\n").advice())
        .extracting(Advice::message)
        .singleElement()
        .asString()
        .contains("n is kept as text", number);
  }

  @Test
  void aFileWithObjectsKeyedByIdsIsRefusedBeforeItLands() {
    String lines =
        IntStream.range(0, 6000)
            .mapToObj(i -> "{\"stock\":{\"p" + i + "\":1}}\n")
            .collect(joining());
    assertThatThrownBy(() -> check("a.jsonl", lines))
        .isInstanceOf(Refusal.class)
        .hasMessageContainingAll("row 5000", "columns: {stock: map}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "a.csv | id,n~1,2~2,x~ | row 2 (line 3): ",
        "a.csv | Report~~id,n~~1,2~,~~2,x~3,4~ | row 2 (line 8): ",
        "a.csv | id,note,n^~1,\"two^~lines\",2^~2,,x | row 2 (line 4): ",
        "a.csv | sep=;~id;n~1;2~2;x~ | row 2 (line 4): ",
        "a.jsonl | {\"n\":1}~~ ~{\"n\":\"x\"}~ | row 2 (line 4): ",
        "a.jsonl | {\"n\":1}~{\"n\":\"x\"}~ | row 2: "
      })
  void aRefusalNamesTheLineThatAnEditorShows(String name, String text, String place)
      throws IOException {
    Source source = source("{files: x, columns: {n: int}}");
    Path file = Files.writeString(folder.resolve(name), text.replace('~', '\n').replace('^', '\r'));
    assertThatThrownBy(
            () -> check(file, source, new SchemaInference(source, new RowType(List.of()))))
        .isInstanceOf(Refusal.class)
        .hasMessageStartingWith(place);
  }

  @Test
  void aValueThatDoesNotFitMayBeASlip() throws IOException {
    Source source = source("{files: x, columns: {n: int}}");
    Path file = Files.writeString(folder.resolve("a.csv"), "id,n\n1,2\n2,two\n");
    assertThatThrownBy(
            () -> check(file, source, new SchemaInference(source, new RowType(List.of()))))
        .hasMessageContainingAll("\"two\" does not fit column n", "correct it in the file");
  }

  private CheckedFile checkDump(String payload) throws IOException {
    Source source = source("{format: avro, files: {path: x, format: kcat}}");
    Path dump = Files.writeString(folder.resolve("x"), "{\"payload\":\"" + payload + "\"}\n");
    return check(dump, source, new SchemaInference(source, new RowType(List.of())));
  }

  private SchemaInference check(String name, String text) throws IOException {

    Source source = source("{files: x}");
    SchemaInference inference = new SchemaInference(source, new RowType(List.of()));
    check(Files.writeString(folder.resolve(name), text), source, inference);
    return inference;
  }

  private static CheckedFile check(Path path, Source source, SchemaInference inference)
      throws IOException {
    FoundFile file =
        FoundFile.of(
            path.getFileName().toString(),
            path,
            Files.readAttributes(path, BasicFileAttributes.class));
    return CheckedFile.check(file, source.files(), inference, row -> {});
  }

  private Source source(String yaml) throws IOException {
    Files.writeString(folder.resolve("refinery.yaml"), "{name: t, sources: {s: " + yaml + "}}");
    return ProjectReader.read(folder, Map.of(), null).sources().get(0);
  }
}
