package dev.refinery.batch.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import dev.refinery.model.Consumer;
import dev.refinery.model.DerivedTable;
import dev.refinery.model.Place;
import dev.refinery.model.Reads;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Sql;
import dev.refinery.model.Version;
import dev.refinery.sql.SqlPlanner;
import dev.refinery.sql.engines.Engine;
import dev.refinery.sql.engines.Translation;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.sql.plan.PlannedTables;
import dev.refinery.sql.plan.TablePlan;
import dev.refinery.sql.plan.VersionPlan;
import dev.refinery.sql.schema.Input;
import dev.refinery.sql.schema.Waiting;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class VersionsTest {
  private static final String BILLS = "id BIGINT, amount BIGINT, home ROW<city STRING>";
  private static final String AMOUNTS = "SELECT id, amount FROM bills";
  private static final String CENTS = "SELECT id, amount * 100 AS cents FROM bills";

  /** What a run would have stored, by table or version. */
  private final Map<String, String> stored = new HashMap<>();

  private Input bills = bills(BILLS);

  @Test
  void aConsumerKeepsItsRowsWhenTheTableChangesBeneathItsVersion() throws Exception {
    DerivedTable[] tables = {
      SqlRig.table("ledger", "SELECT * FROM shop.invoices_v1"),
      SqlRig.table("top", "SELECT * FROM invoices_v1 ORDER BY amount DESC, id LIMIT 1"),
      SqlRig.table(
          "both_ways",
          "SELECT i.*, v.amount AS due, v.home.city FROM invoices i JOIN invoices_v1 v ON i.id ="
              + " v.id")
    };
    PlannedTables before =
        shared("SELECT amount AS due1, id, home FROM bills", "id; due1 AS amount; home");
    List<TablePlan> first = consumer(before, null, tables).ready();

    PlannedTables after =
        shared(
            "SELECT amount * 100 AS cents, 'x' AS tag, id, amount AS due1, home FROM bills",
            "id; cents / 100 AS amount; home");
    List<TablePlan> plans = consumer(after, null, tables).ready();

    assertThat(plans.get(0).fingerprint()).isNotEqualTo(first.get(0).fingerprint());
    SqlRig rig =
        new SqlRig(
            UserFunctions.NONE,
            after.ready().get(0).asInput("shop"),
            List.of(
                "[700, \"x\", 1, 70, [\"Oslo\"]]",
                "[999, \"x\", 2, 99, [\"Rome\"]]",
                "-[999, \"x\", 2, 99, [\"Rome\"]]"));
    List<String> row = List.of("[1,7,{'city':'Oslo'}]");
    // A streaming join passes rows on at barriers, which the rig has none of. Only i.* follows the
    // table.

    assertThat(rig.stream(plans.subList(0, 2))).isEqualTo(Map.of("ledger", row, "top", row));
    assertThat(rig.batch(plans))
        .isEqualTo(
            Map.of(
                "ledger",
                row,
                "top",
                row,
                "both_ways",
                List.of("[700,'x',1,70,{'city':'Oslo'},7,'Oslo']")));
  }

  @Test
  void aVersionTakesTheRightDayBefore1970() throws Exception {
    bills = bills("id BIGINT, due STRING");
    PlannedTables shared =
        shared("SELECT id, due FROM bills", "id; CAST(CAST(due AS TIMESTAMP) AS DATE) AS due_on");
    List<TablePlan> plans =
        consumer(shared, null, SqlRig.table("days", "SELECT due_on FROM invoices_v1")).ready();
    SqlRig rig =
        new SqlRig(
            UserFunctions.NONE,
            shared.ready().get(0).asInput("shop"),
            List.of("[1, \"1969-12-31 10:20:30\"]"));

    assertThat(List.of(rig.stream(plans), rig.batch(plans)))
        .containsOnly(Map.of("days", List.of("['1969-12-31']")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          id; amount                          | refinery.yaml:12: this would break version invoices_v1: Column 'amount' not found
          id                                  | its columns would be [id] instead of [id, amount]
          id; cents AS amount; cents          | instead of [id, amount]
          cents AS amount; id                 | in the same order
          id; CAST(cents AS STRING) AS amount | would be STRING instead of BIGINT. Restate it as CAST(... AS BIGINT)
          id; cents / 1e2 AS amount           | would be DOUBLE instead of BIGINT
          """)
  void refusesWhatWouldBreakAVersion(String restated, String message) {
    shared(AMOUNTS, "id; amount");

    assertRefused(() -> shared(CENTS, restated), message, "invoices_v1", "add a new version");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          *                   | List the columns
          id; amount + 1      | column 2 needs a name
          id; amount AS id    | column 2 needs a name
          id; amount AS ID    | column 2 needs a name
          SUM(amount) AS s    | over one row of invoices
          DISTINCT amount     | over one row of invoices
          UUID() AS u         | another value each time
          id; amuont          | Did you mean "amount"?
          """)
  void refusesWhatIsNoVersion(String columns, String message) {
    assertRefused(() -> shared(AMOUNTS, columns), "version invoices_v1", message);
  }

  @Test
  void aNumberWidensWithItsSourceAndANarrowerOneIsCast() {
    shared(AMOUNTS, "id; amount");
    assertThat(types(shared(AMOUNTS, "id; 0 AS amount"))).isEqualTo("[BIGINT, BIGINT]");

    bills = bills(BILLS.replace("amount BIGINT", "amount DOUBLE"));
    assertThat(types(shared(CENTS, "id; cents / 100 AS amount"))).isEqualTo("[BIGINT, DOUBLE]");

    bills = bills(BILLS);
    assertRefused(() -> shared(AMOUNTS, "id; amount"), "BIGINT instead of DOUBLE");
  }

  @Test
  void aStructGainsNoField() {
    shared("SELECT id, home FROM bills", "home");
    bills = bills(BILLS.replace("city STRING", "city STRING, door_code STRING"));

    assertThat(types(shared("SELECT id, home FROM bills", "home"))).doesNotContain("door_code");
    assertRefused(() -> shared("SELECT id, home, amount FROM bills", "home"), "door_code");
  }

  @Test
  void aColumnNeedsNoBackticksByItself() {
    PlannedTables plan =
        shared("SELECT id, amount AS `value`, 'a' AS `Due Date` FROM bills", "value; Due Date");

    assertThat(plan.versions().get(0).columns().getFieldNames())
        .containsExactly("value", "Due Date");
  }

  @Test
  void aVersionWaitsWithItsTableAndSoDoItsReaders() {
    DerivedTable ledger = SqlRig.table("ledger", "SELECT * FROM invoices_v1");
    consumer(shared(AMOUNTS, "id; amount"), List.of("invoices_v1"), ledger);

    PlannedTables waiting = shared("SELECT id, total AS amount FROM bills", "id; amount");

    assertThat(waiting.waiting())
        .extracting(Waiting::table)
        .containsExactly("invoices", "invoices_v1");
    assertThat(consumer(waiting, List.of("invoices_v1"), ledger).waiting())
        .containsExactly(new Waiting("ledger", "invoices_v1, which is waiting too."));
  }

  @Test
  void aSharedTableReadsAVersionButNotItsOwn() {
    DerivedTable total = SqlRig.table("total", "SELECT SUM(amount) AS due FROM invoices_v1");

    assertThat(shared(total, invoices(AMOUNTS, "id; amount")).ready())
        .extracting(TablePlan::name)
        .containsExactly("invoices", "total");
    assertRefused(() -> shared("SELECT * FROM invoices_v1", "id; amount"), "circle");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT id FROM\ninvoices",
        "SELECT id FROM\nshop.bills",
        "SELECT id FROM\ninvoices_v1 WHERE id IN (SELECT id FROM invoices)"
      })
  void aConsumerReadsOnlyWhatItLists(String sql) {
    PlannedTables shared = shared(AMOUNTS, "id");
    List<String> reads = List.of("invoices_v1");

    assertRefused(
        () -> consumer(shared, reads, SqlRig.table("t", sql)),
        "tables/t.sql:2: table t of consumer books may not read",
        "(refinery.yaml:20) is [invoices_v1]");
  }

  @Test
  void aConsumerReadsItsOwnTablesAndAnyAlias() {
    PlannedTables plan =
        consumer(
            shared(AMOUNTS, "id"),
            List.of("invoices_v1"),
            SqlRig.table("b", "SELECT bills.id FROM a AS bills"),
            SqlRig.table("a", "SELECT invoices.id FROM invoices_v1 invoices"));

    assertThat(plan.ready()).hasSize(2);
  }

  @Test
  void refusesWhatWouldBreakAConsumer() {
    DerivedTable joined =
        SqlRig.table("joined", "SELECT i.amount FROM invoices i JOIN bills b ON i.id = b.id");
    DerivedTable ledger = SqlRig.table("ledger", "SELECT id FROM invoices_v1");
    consumer(shared(AMOUNTS, "id"), null, joined, ledger);

    // With a source in its SQL, a new table would wait for the column.
    assertRefused(
        () -> consumer(shared(CENTS, "id"), null, joined),
        "break consumer books",
        "joined",
        "amount");
    PlannedTables without = shared(SqlRig.table("invoices", AMOUNTS));
    assertRefused(() -> consumer(without, null, ledger), "break consumer books", "invoices_v1");
    assertRefused(
        () -> consumer(without, List.of("invoices_v1"), ledger),
        "refinery.yaml:20: consumer books reads \"invoices_v1\"");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '~',
      textBlock =
          """
          amount / 100            # CAST(t.`amount` DIV CAST(100 AS BIGINT) AS BIGINT) # CAST(t."amount" / CAST(100 AS BIGINT) AS BIGINT)
          CAST(price AS INT)      # CAST(t.`price` AS INTEGER)                         # CAST(truncate(t."price") AS INTEGER)
          home.city || 'it''s\\'  # (t.`home`.`city` || 'it\\'s\\\\')                  # (t."home"."city" || 'it''s\\')
          amount IN (1, 2)        # ((t.`amount` = 1) OR               # ((t."amount" = 1) OR
          SURROGATE_KEY(id)       # raise_error('Only Refinery can read x              # fail('Only Refinery can read x
          CAST(id > 1 AS STRING)  # raise_error(                                       # fail(
          """)
  void anotherEngineGetsTheSameMeaningOrAnError(String expression, String spark, String trino) {
    bills = bills(BILLS + ", price DECIMAL(10, 2)");
    VersionPlan version =
        shared("SELECT * FROM bills", "id; " + expression + " AS x").versions().get(0);

    assertThat(Translation.of(version, Engine.SPARK, List.of("invoices")).sql())
        .startsWith("SELECT\n  t.`id` AS `id`,\n  " + spark)
        .endsWith(" AS `x`\nFROM `invoices` AS t");
    assertThat(Translation.of(version, Engine.TRINO, List.of("lake", "shop", "invoices")).sql())
        .startsWith("SELECT\n  t.\"id\" AS \"id\",\n  " + trino)
        .endsWith(" AS \"x\"\nFROM \"lake\".\"shop\".\"invoices\" AS t");
  }

  private static void assertRefused(Runnable planning, String... parts) {
    assertThatThrownBy(planning::run)
        .hasMessageContainingAll(parts)
        .isInstanceOfSatisfying(
            RefineryException.class, refusal -> assertThat(refusal.exitStatus()).isEqualTo(2));
  }

  private static String types(PlannedTables plan) {
    return plan.versions().get(0).columns().getChildren().toString();
  }

  private static Input bills(String columns) {
    return new Input("shop", "bills", SqlRig.columns(columns), false, List.of(), true, List.of());
  }

  /** The columns of its version 1 are separated by semicolons, and stand on lines 11 and on. */
  private static DerivedTable invoices(String sql, String columns) {
    List<Sql> items = new ArrayList<>();
    for (String item : Splitter.on("; ").split(columns)) {
      items.add(new Sql(item, line(11 + items.size())));
    }
    return new DerivedTable(
        "invoices",
        SqlRig.PLACE,
        new Sql(sql, SqlRig.PLACE),
        List.of("id"),
        List.of(),
        List.of(),
        List.of(),
        List.of(new Version("invoices", 1, line(10), items)));
  }

  private PlannedTables shared(String sql, String columns) {
    return shared(invoices(sql, columns));
  }

  private PlannedTables shared(DerivedTable... tables) {
    SqlPlanner planner = planner();
    planner.declare(bills);
    return store(planner.plan(List.of(tables)));
  }

  private PlannedTables consumer(
      PlannedTables shared, @Nullable List<String> reads, DerivedTable... tables) {
    List<Input> inputs = new ArrayList<>(List.of(bills));
    shared.ready().forEach(table -> inputs.add(table.asInput("shop")));
    Consumer books =
        new Consumer(
            "books",
            line(19),
            List.of(),
            List.of(tables),
            Duration.ZERO,
            reads == null ? null : new Reads(line(20), reads));
    return store(planner().plan(books, inputs, shared.waiting(), shared));
  }

  private SqlPlanner planner() {
    return new SqlPlanner(
        "shop", UserFunctions.NONE, name -> Optional.ofNullable(stored.get(name)));
  }

  private PlannedTables store(PlannedTables plan) {
    plan.ready().forEach(table -> stored.put(table.name(), table.fixed().toJson()));
    plan.versions().forEach(version -> stored.put(version.name(), version.promise()));
    return plan;
  }

  private static Place line(int line) {
    return new Place("refinery.yaml", line);
  }
}
