package dev.refinery.batch.test;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.refinery.batch.source.BatchSource;
import dev.refinery.batch.source.GivenSource;
import dev.refinery.job.plan.HistoryPlan;
import dev.refinery.job.plan.RecordedColumns;
import dev.refinery.job.plan.SourcePlan;
import dev.refinery.lake.Lake;
import dev.refinery.model.PositionColumns;
import dev.refinery.model.Problems;
import dev.refinery.model.Project;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Source;
import dev.refinery.model.Spelling;
import dev.refinery.model.TestCase;
import dev.refinery.model.TestValue;
import dev.refinery.runtime.integrity.Integrity;
import dev.refinery.schemas.fields.FieldPath;
import dev.refinery.sql.SqlPlanner;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.sql.plan.TablePlan;
import dev.refinery.sql.schema.Input;
import dev.refinery.sql.schema.KeyColumns;
import dev.refinery.sql.schema.Waiting;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Checks tests against the project, and plans those that have no mistake. */
public final class TestPlanner {
  /** Makes a given record the delete of its key. Iceberg reserves the name, so no column has it. */
  static final String DELETED = "_deleted";

  private final Project project;
  private final UserFunctions functions;
  private final Problems problems;
  private final GivenColumns columns;
  private final Map<Subject, Optional<TablePlan>> realPlans = new HashMap<>();

  /**
   * Plans against the project as it is now.
   *
   * @param all every test of the project, so that one runs alone as it does among the others
   */
  public TestPlanner(
      Project project, UserFunctions functions, Lake lake, List<TestCase> all, Problems problems) {
    this.project = RecordedColumns.withDatabaseKeys(lake, project);
    this.functions = functions;
    this.problems = problems;
    columns = new GivenColumns(this.project, lake, all, problems);
  }

  /** A test must not be run if any problem has been reported. */
  public Optional<PlannedTest> plan(TestCase test) {
    try {
      return Subject.find(project, test.table(), problems)
          .filter(subject -> readsAllGiven(subject, test))
          .flatMap(
              subject ->
                  subject.source().isPresent()
                      ? ofSource(test, subject, subject.source().get())
                      : ofDerived(test, subject));
    } catch (RefineryException e) {
      problems.add(e);
      problems.add(
          test.table().place(),
          "%s cannot be planned with this test's columns and their types."
              .formatted(test.table().text()));
      return Optional.empty();
    }
  }

  private boolean readsAllGiven(Subject subject, TestCase test) {
    Set<String> given = new HashSet<>(Lists.transform(test.given(), TestCase.Given::table));
    given.remove(subject.name());
    Set<String> read = new LinkedHashSet<>(subject.needs(given));
    read.remove(subject.name());
    subject.source().ifPresent(source -> read.add(source.name()));
    int known = problems.count();
    for (TestCase.Given table : test.given()) {
      if (!read.contains(table.table())) {
        boolean hidden =
            !table.table().equals(subject.name())
                && subject.needs(Set.of()).contains(table.table());
        problems.add(
            table.place(),
            hidden
                ? "the rows of %s go unused, as a table that is made from them is given too. Keep one of the two."
                    .formatted(table.table())
                : "%s does not read \"%s\". It reads %s.%s"
                    .formatted(
                        subject.name(),
                        table.table(),
                        String.join(", ", read),
                        Spelling.didYouMean(table.table(), read)));
      }
    }
    return problems.count() == known;
  }

  private Optional<PlannedTest> ofSource(TestCase test, Subject subject, Source source) {
    List<TestValue.Fields> rows = rowsOf(test, source.name());
    List<GivenSource.GivenRecord> records = rows.stream().map(this::record).toList();
    SqlPlanner planner = new SqlPlanner(project.name(), functions, table -> Optional.empty());
    SourcePlan plan = GivenSource.plan(source, columns.of(source, rows), records, planner);
    if (plan.waiting() != null) {
      return waits(test, plan.waiting());
    }
    boolean ofHistory = !subject.name().equals(source.name());
    if (ofHistory && !source.keyed()) {
      problems.add(
          test.table().place(),
          "the key of %s is not known before the first run. Set its \"key\"."
              .formatted(source.name()));
      return Optional.empty();
    }
    RowType result = ofHistory ? HistoryPlan.of(plan).orElseThrow().columns() : plan.columns();
    return Optional.of(
        planned(
            test,
            result,
            ofHistory ? HistoryPlan.key(source.key()) : source.key(),
            env -> {
              BatchSource batch =
                  GivenSource.batch(env, project.name(), plan, test.place().file(), records);
              return new PlannedTest.Outputs(
                  ofHistory ? batch.history() : batch.rows(), Optional.of(batch.rejects()));
            }));
  }

  private GivenSource.GivenRecord record(TestValue.Fields row) {
    boolean deletes = false;
    for (Map.Entry<String, TestValue> field : row.fields().entrySet()) {
      String flag = TestValues.json(field.getValue());
      if (field.getKey().equals(DELETED) && flag.matches("true|false")) {
        deletes = flag.equals("true");
      } else if (field.getKey().equals(DELETED)) {
        problems.add(field.getValue().place(), DELETED + " must be true or false.");
      } else if (GivenColumns.isPosition(field.getKey())) {
        problems.add(
            field.getValue().place(),
            "a record cannot set %s; its position is its place in the list."
                .formatted(field.getKey()));
      }
    }
    return new GivenSource.GivenRecord(
        TestValues.json(TestValues.without(row, DELETED::equals)), deletes);
  }

  private Optional<PlannedTest> ofDerived(TestCase test, Subject subject) {
    Map<String, TestCase.Given> given = Maps.uniqueIndex(test.given(), TestCase.Given::table);
    Map<String, Input> inputs = new LinkedHashMap<>();
    Map<Input, List<Map<String, @Nullable Object>>> rows = new LinkedHashMap<>();
    int known = problems.count();
    for (String name : subject.needs(given.keySet())) {
      Subject table = subject.named(name);
      if (given.containsKey(name) || table.source().isPresent()) {
        TestCase.Given own =
            given.getOrDefault(name, new TestCase.Given(name, test.place(), List.of()));
        Input input = input(table, own);
        inputs.put(name, input);
        rows.put(input, rows(table, input, own));
      }
    }
    Derivation derivation = new Derivation(subject, inputs, functions);
    TablePlan plan = derivation.plan().orElse(null);
    if (plan == null) {
      return problems.count() > known ? Optional.empty() : waits(test, derivation.waiting());
    }
    return Optional.of(
        planned(
            test,
            plan.columns(),
            plan.definition().key(),
            env -> {
              Map<String, DataStream<RowData>> streams = new LinkedHashMap<>();
              rows.forEach(
                  (input, values) -> {
                    List<RowData> internal =
                        values.stream()
                            .map(
                                it ->
                                    (RowData)
                                        requireNonNull(TestValues.internal(input.columns(), it)))
                            .toList();
                    streams.put(input.name(), GivenSource.stream(env, input.columns(), internal));
                  });
              return derivation.attach(env, streams);
            }));
  }

  private Input input(Subject table, TestCase.Given given) {
    Source source = table.source().orElse(null);
    if (source != null && source.name().equals(table.name())) {
      return GivenSource.table(project.name(), source, columns.of(source, given.rows()));
    } else if (source != null) {
      return GivenSource.history(project.name(), source, columns.known(source))
          .filter(any -> columns.knows(source))
          .orElseGet(() -> growing(table.name(), columns.of(given, columns.known(source))));
    }
    Optional<TablePlan> real = realPlans.computeIfAbsent(table, this::realPlan);
    RowType planned = real.map(TablePlan::columns).orElse(GivenColumns.NONE);
    boolean whole = real.filter(it -> !it.asInput(project.name()).inferred()).isPresent();
    return Input.of(
        project.name(), Derivation.inputName(table), whole ? planned : columns.of(given, planned));
  }

  private Input growing(String name, RowType known) {
    return new Input(project.name(), name, known, false, List.of(), true, List.of());
  }

  /** A derived table over the sources' own columns, which gives it the types that a run would. */
  private Optional<TablePlan> realPlan(Subject table) {
    Map<String, Input> inputs = new LinkedHashMap<>();
    for (String name : table.needs(Set.of())) {
      Subject read = table.named(name);
      read.source()
          .ifPresent(
              source -> {
                RowType known = columns.known(source);
                Input input =
                    name.equals(source.name())
                        ? GivenSource.table(project.name(), source, known)
                        : GivenSource.history(project.name(), source, known)
                            .orElseGet(() -> growing(name, known));
                inputs.put(name, columns.knows(source) ? input : input.asProvisional());
              });
    }
    try {
      return new Derivation(table, inputs, functions).plan();
    } catch (RefineryException e) {
      // Its SQL is not under test, and may be right once the sources have shown their columns.
      if (inputs.values().stream().anyMatch(Input::provisional)) {
        return Optional.empty();
      }
      throw e;
    }
  }

  private List<Map<String, @Nullable Object>> rows(
      Subject table, Input input, TestCase.Given given) {
    List<List<String>> key =
        table
            .derived()
            .filter(it -> it.name().equals(table.name()))
            .map(it -> KeyColumns.of(it.key()))
            .orElse(input.key())
            .paths();
    List<Map<String, @Nullable Object>> rows = new ArrayList<>();
    Set<String> keys = new HashSet<>();
    for (TestValue.Fields written : given.rows()) {
      Map<String, @Nullable Object> row =
          new TestValues(problems, false).row(table.name(), input.columns(), written);
      List<@Nullable Object> values = key.stream().map(path -> ExpectedRows.at(row, path)).toList();
      if (!key.isEmpty()
          && values.stream().allMatch(Objects::nonNull)
          && !keys.add(ExpectedRows.show(values))) {
        problems.add(
            written.place(),
            "%s has one row for each key, and an earlier row has %s too.%s"
                .formatted(
                    table.name(),
                    ExpectedRows.show(values),
                    table.source().isPresent()
                        ? " To see which record wins, test the source itself."
                        : ""));
      }
      // SQL may break ties by a row's position.
      Map.<String, Object>of(
              PositionColumns.PARTITION,
              0,
              PositionColumns.OFFSET,
              (long) rows.size(),
              PositionColumns.FILE,
              given.place().file(),
              PositionColumns.ROW,
              rows.size() + 1L)
          .forEach(
              (name, value) -> {
                if (table.source().isPresent() && !row.containsKey(name)) {
                  row.put(name, value);
                }
              });
      rows.add(row);
    }
    return rows;
  }

  private static List<TestValue.Fields> rowsOf(TestCase test, String table) {
    return test.given().stream()
        .filter(it -> it.table().equals(table))
        .flatMap(it -> it.rows().stream())
        .toList();
  }

  private Optional<PlannedTest> waits(TestCase test, Waiting waiting) {
    problems.add(
        test.table().place(),
        "%s waits for %s In a test, a value in one given row is enough."
            .formatted(waiting.table(), waiting.reason()));
    return Optional.empty();
  }

  private PlannedTest planned(
      TestCase test,
      RowType result,
      List<String> key,
      Function<StreamExecutionEnvironment, PlannedTest.Outputs> job) {
    List<TestValue.Fields> rejects = test.rejects();
    return new PlannedTest(
        test,
        expected(test.table().text(), result, key, test.expected()),
        rejects == null ? null : expected("rejects", Integrity.REJECT_COLUMNS, List.of(), rejects),
        job);
  }

  private ExpectedRows expected(
      String table, RowType result, List<String> key, List<TestValue.Fields> rows) {
    TestValues values = new TestValues(problems, true);
    return new ExpectedRows(
        result,
        key.stream().map(name -> FieldPath.find(result, name).orElseThrow().names()).toList(),
        rows.stream().map(row -> values.row(table, result, row)).toList());
  }
}
