package dev.refinery.batch.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.model.Sql;
import dev.refinery.sql.SqlPlanner;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.sql.plan.TablePlan;
import dev.refinery.sql.schema.Input;
import dev.refinery.sql.session.RowCheck;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.temporal.IsoFields;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.TimestampData;
import org.junit.jupiter.api.Test;

/** Days and times on both sides of 1970, against {@code java.time}. */
class CalendarTest {
  private static final List<LocalDateTime> MOMENTS =
      Stream.of(
              "1969-12-31T10:20:30",
              "1950-03-31T23:59:59.500",
              "1950-01-01T00:00:01",
              "1912-06-30T00:00:00",
              "1970-01-01T00:00:01",
              "2024-02-29T18:07:09.250")
          .map(LocalDateTime::parse)
          .toList();

  private static final Input PEOPLE =
      new Input("shop", "people", SqlRig.columns("born STRING"), false, List.of(), true, List.of());

  private static final String PARTS =
      """
      SELECT YEAR(t) AS y, QUARTER(t) AS q, month (p.t) AS m, EXTRACT(DAY FROM t) AS d, WEEK(t) AS w,
        DAYOFYEAR(t) AS n, HOUR(t) AS h, MINUTE(t) AS mi, EXTRACT(SECOND FROM t) AS s,
        EXTRACT(MILLISECOND FROM t) AS ms, CAST(CAST(t AS DATE) AS STRING) AS on_day,
        CAST(TRY_CAST(t AS TIME) AS STRING) AS at_time,
        CAST(CAST(FLOOR(t TO MONTH) AS DATE) AS STRING) AS first_day,
        DAYOFMONTH(CAST(t AS DATE)) AS of_date
      FROM (SELECT CAST(born AS %s) AS t FROM people) p
      """;

  private static final String GROUPED =
      """
      SELECT YEAR(p.t) AS y, COUNT(*) AS n FROM (SELECT CAST(born AS TIMESTAMP) AS t FROM people) p
      GROUP BY EXTRACT(YEAR FROM `t`)
      """;

  private final SqlPlanner planner =
      new SqlPlanner("shop", UserFunctions.NONE, table -> Optional.empty());

  @Test
  void tablesTakeTheRightPartsInStreamAndBatch() throws Exception {
    planner.declare(PEOPLE);
    List<TablePlan> tables =
        planner
            .plan(
                List.of(
                    SqlRig.table("plain", PARTS.formatted("TIMESTAMP(3)")),
                    SqlRig.table("instant", PARTS.formatted("TIMESTAMP_LTZ(6)")),
                    SqlRig.table("grouped", GROUPED)))
            .ready();
    SqlRig rig =
        new SqlRig(
            UserFunctions.NONE,
            PEOPLE,
            MOMENTS.stream().map("[\"%1$tF %1$tT.%1$tL\"]"::formatted).toList());
    List<String> parts = MOMENTS.stream().map(CalendarTest::parts).toList();

    for (Map<String, List<String>> rows : List.of(rig.stream(tables), rig.batch(tables))) {
      assertThat(rows.get("plain")).containsExactlyInAnyOrderElementsOf(parts);
      assertThat(rows.get("instant")).containsExactlyInAnyOrderElementsOf(parts);
      assertThat(rows.get("grouped"))
          .containsExactlyInAnyOrder("[1912,1]", "[1950,2]", "[1969,1]", "[1970,1]", "[2024,1]");
    }
  }

  @Test
  void rulesTakeTheRightParts() {
    SqlPlanner.Condition condition =
        planner.condition(
            "people",
            SqlRig.columns("born TIMESTAMP(6)"),
            "the rule",
            new Sql("YEAR(born) = 1969 AND HOUR(born) = 10", SqlRig.PLACE));
    RowCheck check = ((SqlPlanner.Condition.Ready) condition).check();

    assertThat(MOMENTS)
        .filteredOn(
            born ->
                Boolean.TRUE.equals(
                    check.test(GenericRowData.of(TimestampData.fromLocalDateTime(born)))))
        .containsExactly(LocalDateTime.parse("1969-12-31T10:20:30"));
  }

  private static String parts(LocalDateTime moment) {
    LocalDate day = moment.toLocalDate();
    return "[%d,%d,%d,%d,%d,%d,%d,%d,%d,%d,'%s','%tT','%s',%d]"
        .formatted(
            day.getYear(),
            day.get(IsoFields.QUARTER_OF_YEAR),
            day.getMonthValue(),
            day.getDayOfMonth(),
            day.get(IsoFields.WEEK_OF_WEEK_BASED_YEAR),
            day.getDayOfYear(),
            moment.getHour(),
            moment.getMinute(),
            moment.getSecond(),
            moment.getNano() / 1_000_000,
            day,
            moment,
            day.withDayOfMonth(1),
            day.getDayOfMonth());
  }
}
