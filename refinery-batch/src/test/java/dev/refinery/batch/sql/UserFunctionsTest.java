package dev.refinery.batch.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.refinery.model.Place;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Sql;
import dev.refinery.model.UserFunction;
import dev.refinery.sql.SqlPlanner;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.sql.plan.TablePlan;
import dev.refinery.sql.schema.Input;
import dev.refinery.sql.session.RowCheck;
import dev.refinery.sql.text.SqlWords;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.functions.AggregateFunction;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.functions.TableFunction;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Flink needs the classes of functions to be public. */
public class UserFunctionsTest {
  private static final Place PLACE = new Place("refinery.yaml", 7);
  private static final RowType COLUMNS = SqlRig.columns("id BIGINT, name STRING");
  private static final Input PEOPLE =
      new Input("shop", "people", COLUMNS, false, List.of(), true, List.of());
  private static final List<UserFunction> DECLARED =
      Stream.of(
              Shout.class,
              Dice.class,
              Risky.class,
              Words.class,
              Longest.class,
              Letters.class,
              Tally.class)
          .map(
              type ->
                  new UserFunction(
                      type.getSimpleName().toLowerCase(Locale.ROOT), PLACE, type.getName()))
          .toList();

  public static class Shout extends ScalarFunction {
    public String eval(String text) {
      return text + "!";
    }
  }

  public static class Dice extends Shout {
    @Override
    public boolean isDeterministic() {
      return false;
    }
  }

  public static class Risky extends ScalarFunction {
    public String eval(String text) throws IOException {
      return text;
    }
  }

  public static class Mute extends ScalarFunction {}

  public static class Words extends TableFunction<String> {
    public void eval(String text) {
      Stream.of(text.split(" ")).filter(word -> !word.isEmpty()).forEach(this::collect);
    }
  }

  public static class Count {
    public long value;
  }

  public static class Longest extends AggregateFunction<Long, Count> {
    @Override
    public Count createAccumulator() {
      return new Count();
    }

    public void accumulate(Count count, String text) {
      count.value = Math.max(count.value, text.length());
    }

    @Override
    public Long getValue(Count count) {
      return count.value == 0 ? null : count.value;
    }
  }

  public static class Letters extends Longest {
    @Override
    public void accumulate(Count count, String text) {
      count.value += text.length();
    }

    public void retract(Count count, String text) {
      count.value -= text.length();
    }
  }

  public static class Tally extends Letters {
    @Override
    public Long getValue(Count count) {
      return count.value;
    }
  }

  @Test
  void allThreeKindsGiveTheBatchAnswerAsRowsChange() throws Exception {
    try (UserFunctions functions = UserFunctions.load(DECLARED, List.of())) {
      List<TablePlan> tables =
          planner(functions)
              .plan(
                  List.of(
                      SqlRig.table("loud", "SELECT SHOUT(name) AS name FROM people WHERE id = 1"),
                      SqlRig.table(
                          "split",
                          "SELECT id, word FROM people LEFT JOIN LATERAL TABLE(words(name)) AS w"
                              + " (word) ON TRUE WHERE id = 2"),
                      SqlRig.table("sizes", "SELECT id, tally(name) AS n FROM people GROUP BY id"),
                      SqlRig.table(
                          "unretracting", "SELECT id, longest(name) AS n FROM people GROUP BY id"),
                      SqlRig.table("nobody", "SELECT tally(name) AS n FROM people WHERE id = 3"),
                      SqlRig.table(
                          "running",
                          "SELECT id, letters(name) OVER (ORDER BY id) AS n FROM people"),
                      SqlRig.table("overall", "SELECT letters(name) AS n FROM people")))
              .ready();
      SqlRig rig =
          new SqlRig(
              functions,
              PEOPLE,
              List.of(
                  "[1, \"Ann\"]", "[1, \"Bo\"]", "[2, \"Cy Di\"]", "[2, \"\"]", "-[1, \"Ann\"]"));
      Map<String, List<String>> expected =
          Map.of(
              "loud",
              List.of("['Bo!']"),
              "split",
              List.of("[2,'Cy']", "[2,'Di']", "[2,null]"),
              "sizes",
              List.of("[1,2]", "[2,5]"),
              "unretracting",
              List.of("[1,2]", "[2,5]"),
              "nobody",
              List.of("[0]"),
              "running",
              List.of("[1,2]", "[2,7]", "[2,7]"),
              "overall",
              List.of("[7]"));

      for (Map<String, List<String>> result : List.of(rig.stream(tables), rig.batch(tables))) {
        expected.forEach(
            (table, rows) ->
                assertThat(result.get(table)).containsExactlyInAnyOrderElementsOf(rows));
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          SELECT dice(name) AS d FROM people | dice says that it is not deterministic
          SELECT id FROM people WHERE name = DICE('x') | says that it is not deterministic
          SELECT words(name) AS w FROM people | LATERAL TABLE
          SELECT w FROM people, LATERAL TABLE(shout(name)) AS t (w) | table function
          SELECT shout(id) AS s FROM people | shout(
          """)
  void refusesAUseThatCannotWork(String sql, String cause) throws IOException {
    try (UserFunctions functions = UserFunctions.load(DECLARED, List.of())) {
      assertThatExceptionOfType(RefineryException.class)
          .isThrownBy(() -> planner(functions).plan(List.of(SqlRig.table("t", sql))))
          .withMessageStartingWith("tables/t.sql:1: table t")
          .withMessageContaining(cause);
    }
  }

  @Test
  void aConditionCallsAFunctionThatIsRepeatable() throws IOException {
    try (UserFunctions functions = UserFunctions.load(DECLARED, List.of())) {
      SqlPlanner planner = planner(functions);
      Function<String, SqlPlanner.Condition> compile =
          sql -> planner.condition("people", COLUMNS, "the rule " + sql, new Sql(sql, PLACE));
      RowCheck check = ((SqlPlanner.Condition.Ready) compile.apply("shout(name) = 'Bo!'")).check();
      check.open();

      assertThat(check.test(GenericRowData.of(1L, StringData.fromString("Bo")))).isTrue();
      assertThat(check.test(GenericRowData.of(1L, StringData.fromString("Cy")))).isFalse();
      assertThatThrownBy(() -> compile.apply("dice(name) = ''"))
          .hasMessageContaining("not deterministic");
      assertThat(compile.apply("risky(name) = ''")).isInstanceOf(SqlPlanner.Condition.Ready.class);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          f | com.example.Absent | com.example.Absent is not in lib/, which has no jar
          f | java.lang.String | must extend ScalarFunction, TableFunction or AggregateFunction
          f | dev.refinery.batch.sql.UserFunctionsTest$Mute | does not implement a method named 'eval'
          surrogate_key | dev.refinery.batch.sql.UserFunctionsTest$Letters | Rename it
          """)
  void refusesAClassThatCannotServe(String name, String className, String cause) {
    assertThatExceptionOfType(RefineryException.class)
        .isThrownBy(
            () -> UserFunctions.load(List.of(new UserFunction(name, PLACE, className)), List.of()))
        .withMessageStartingWith("refinery.yaml:7: function " + name + ": ")
        .withMessageContaining(cause)
        .matches(e -> e.exitStatus() == 2);
  }

  @Test
  void onlyOtherContentsOfAJarChangeWhatCallsAFunction(@TempDir Path folder) throws IOException {
    String sql = "SELECT Shout('constant') FROM people";
    Path jar = folder.resolve("own.jar");

    assertThat(fingerprint(sql, jar, "one", 0))
        .isEqualTo(fingerprint(sql, jar, "one", 1))
        .isNotEqualTo(fingerprint(sql, jar, "two", 0));
    assertThat(fingerprint("SELECT 'shout' FROM people", jar, "one", 0)).isEmpty();

    Files.writeString(jar, "half a download");
    assertThatThrownBy(() -> UserFunctions.load(DECLARED, List.of(jar)))
        .hasMessageStartingWith("refinery.yaml:7: lib/own.jar cannot be read as a jar");
  }

  private static String fingerprint(String sql, Path jar, String content, int day)
      throws IOException {
    try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(jar))) {
      ZipEntry entry = new ZipEntry("words.txt");
      entry.setTimeLocal(LocalDate.of(2031, 3, 4).plusDays(day).atStartOfDay());
      zip.putNextEntry(entry);
      zip.write(content.getBytes(UTF_8));
    }
    try (UserFunctions functions = UserFunctions.load(DECLARED, List.of(jar))) {
      return functions.fingerprint(SqlWords.names(sql));
    }
  }

  private static SqlPlanner planner(UserFunctions functions) {
    SqlPlanner planner = new SqlPlanner("shop", functions, table -> Optional.empty());
    planner.declare(PEOPLE);

    return planner;
  }
}
