package dev.refinery.sql.hints;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.refinery.model.DerivedTable;
import dev.refinery.model.Place;
import dev.refinery.model.Problem;
import dev.refinery.model.Problems;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Sql;
import dev.refinery.sql.SqlPlanner;
import dev.refinery.sql.TestTables;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.sql.schema.Input;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each case is the SQL of a table, which may read a sound table and a waiting one. */
class ProofreaderTest {
  private static final String ITEMS =
      "id BIGINT, label STRING, color STRING, home ROW<city STRING>, parts ARRAY<ROW<n BIGINT>>,"
          + " boxes ARRAY<ROW<width BIGINT, depth BIGINT>>";

  private final Problems problems = new Problems();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          SELECT id, weight FROM items                                   | 12 |
          SELECT home.geo.lat FROM items                                 | 13 |
          SELECT i.home.ctiy FROM items i                                | 15 | city
          SELECT boxes[1].widht FROM items                               | 17 | width
          SELECT b.dept FROM items, UNNEST(boxes) AS b                   | 10 | depth
          SELECT p.unit FROM items, UNNEST(parts) AS p                   | 10 |
          SELECT buyer.id FROM items                                     | 8  |
          SELECT hoem.city FROM items                                    | 8  | home
          SELECT s.weight FROM (SELECT * FROM items) s                   | 10 |
          SELECT s.colour FROM (SELECT colour FROM items) s              | 30 | color
          SELECT UPPER(weight) AS weight FROM items GROUP BY weight      | 14 |
          SELECT i.id FROM items i JOIN sound s ON i.lable = s.label     | 44 | label
          SELECT id FROM items JOIN late USING (id) WHERE weight > 1     | 49 |
          """)
  void aColumnThatMayComeWaits(String sql, int column, String nearest) {
    List<Problem> causes = causes(sql);

    assertThat(mistakes()).isEmpty();
    assertThat(causes).singleElement().extracting(it -> it.place().column()).isEqualTo(column);
    if (nearest == null) {
      assertThat(causes.get(0).message()).doesNotContain("Did you mean");
    } else {
      assertThat(causes.get(0).message()).contains("Did you mean \"" + nearest + "\"?");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          SELECT label::date FROM items                              | 13 | Write CAST(x AS DATE)
          SELECT CURRENT_DATE + interval '30 days' AS d FROM items   | 23 | INTERVAL '30' DAY
          SELECT dateadd(day, 3, CURRENT_DATE) AS d FROM items       | 8  | Write TIMESTAMPADD
          SELECT CURRENT_DATE + 30 AS d FROM items                   | 8  | Add days as in
          SELECT o.id FROM items x                                   | 8  | Did you mean "x"?
          SELECT o.* FROM items x                                    | 8  | Did you mean "x"?
          SELECT itmes.id FROM items                                 | 8  | Did you mean "items"?
          SELECT items.id FROM items i                               | 8  | Did you mean "i"?
          SELECT sub.id FROM (SELECT id FROM items) AS sbu           | 8  | Did you mean "sbu"?
          SELECT bx.width FROM items, UNNEST(boxes) AS box           | 8  | Did you mean "box"?
          SELECT sound.label FROM items                              | 8  | the table sound
          SELECT label.x FROM items                                  | 8  | JSON_VALUE
          SELECT i.home.City FROM items i                            | 15 | case-sensitive
          SELECT s.color FROM items i JOIN sound s ON i.id = s.id    | 10 | 'color' not found
          WITH big AS (SELECT id FROM items) SELECT id FROM bgi      | 51 | Did you mean "big"?
          SELECT id FROM shop.itemz                                  | 21 | Did you mean "items"?
          SELECT id FROM warehouse                                   | 16 | It may read items, late, sound.
          SELECT weight, FOO(id) AS f FROM items                     | 16 | no function FOO
          SELECT idd FROM late                                       | 8  | Did you mean "id"?
          SELECT l.id FROM late l JOIN suond s ON l.id = s.id        | 30 | Did you mean "sound"?
          SELECT colour, UUID() AS u FROM late                       | 16 | UUID gives another value
          SELCT id FROM items                                        | 1  | Did you mean "SELECT"?
          SELECT id FROM items WHERE label = 'a                      | 36 | never closed
          SELECT i.year FROM items i                                 | 10 | `year`
          SELECT label, id FROM items GROUP BY label                 | 15 | Add it to GROUP BY
          -- SELECT id FROM items                                    | 1  | one SELECT
          DELETE FROM items                                          | 1  | one SELECT
          SELECT id FROM items; SELECT 1                             | 1  | one SELECT
          """)
  void anythingElseIsAMistake(String sql, int column, String words) {
    causes(sql);

    assertThat(mistakes()).startsWith("t.sql:1:" + column + ": ").contains(words).hasLineCount(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SELECT id, colour, color FROM late
          SELECT colour.red, l.colour.green FROM late l
          SELECT 2 * size_cm AS twice FROM late
          SELECT * FROM late JOIN sound USING (id)
          """)
  void theReaderOfAWaitingTableIsNotBlamedForIt(String sql) {
    causes(sql);

    assertThat(mistakes()).isEmpty();
  }

  private List<Problem> causes(String sql) {
    SqlPlanner planner =
        new SqlPlanner("shop", UserFunctions.NONE, t -> Optional.empty(), problems);
    planner.declare(
        new Input("shop", "items", TestTables.columns(ITEMS), false, List.of(), true, List.of()));
    planner.declare(Input.of("shop", "sound", TestTables.columns("id BIGINT, label STRING")));
    return planner
        .plan(List.of(table("t", sql), table("late", "SELECT id, colour, size_cm FROM items")))
        .waiting()
        .stream()
        .filter(waiting -> waiting.table().equals("t"))
        .flatMap(waiting -> waiting.causes().stream())
        .toList();
  }

  private String mistakes() {
    RefineryException all = catchThrowableOfType(RefineryException.class, problems::throwIfAny);
    return Stream.ofNullable(all).map(Throwable::getMessage).collect(joining());
  }

  private static DerivedTable table(String name, String sql) {
    Place place = new Place(name + ".sql", 1, 1);
    return new DerivedTable(
        name, place, new Sql(sql, place), List.of(), List.of(), List.of(), List.of(), List.of());
  }
}
