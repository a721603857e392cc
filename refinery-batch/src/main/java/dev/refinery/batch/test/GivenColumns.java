package dev.refinery.batch.test;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import dev.refinery.batch.source.GivenSource;
import dev.refinery.ingest.files.SourceFile;
import dev.refinery.job.plan.RecordedColumns;
import dev.refinery.lake.Lake;
import dev.refinery.model.PositionColumns;
import dev.refinery.model.Problems;
import dev.refinery.model.Project;
import dev.refinery.model.Source;
import dev.refinery.model.Sql;
import dev.refinery.model.TestCase;
import dev.refinery.model.TestValue;
import dev.refinery.schemas.fields.ColumnLayout;
import dev.refinery.schemas.infer.SchemaInference;
import dev.refinery.schemas.record.Encoding;
import dev.refinery.schemas.record.LandingHeaders;
import dev.refinery.sql.frontend.Outline;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;

/**
 * The types of a test's columns: from pins, the stored table or the files, and the given values.
 */
final class GivenColumns {
  static final RowType NONE = new RowType(List.of());

  private static final long FILE_RECORDS_MAX = 1_000_000;
  private static final LandingHeaders PRODUCED =
      new LandingHeaders(null, null, Encoding.JSON, null);

  private final Project project;
  private final Lake lake;
  private final List<TestCase> tests;
  private final Problems problems;
  private final Map<String, RowType> seen = new HashMap<>();

  /** The names that the project uses, which records may yet bring. */
  private final Set<String> mentioned = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

  GivenColumns(Project project, Lake lake, List<TestCase> tests, Problems problems) {
    this.project = project;
    this.lake = lake;
    this.tests = tests;
    this.problems = problems;
    project
        .allDefinitions()
        .forEach(table -> mentioned.addAll(Outline.of(table.sql().text()).names()));
    List<Sql> sql = new ArrayList<>();
    for (Source source : project.sources()) {
      source.rules().forEach(rule -> sql.add(rule.check()));
      Stream.ofNullable(source.deleteWhen()).forEach(sql::add);
      List<String> paths = new ArrayList<>(source.key());
      Stream.ofNullable(source.orderBy()).forEach(paths::add);
      source.pins().forEach(pin -> paths.add(pin.column()));
      source.pins().forEach(pin -> paths.addAll(pin.from()));
      mentioned.addAll(paths);
      paths.forEach(path -> Splitter.on('.').split(path).forEach(mentioned::add));
    }
    sql.forEach(each -> mentioned.addAll(Outline.ofValue(each.text()).names()));
  }

  /** Whether the source's real records have been seen, so that its columns are known. */
  boolean knows(Source source) {
    RowType pinned = ColumnLayout.withPins(source, NONE);
    return !pinned.getFields().containsAll(seen(source).getFields());
  }

  /** The source's data columns, without a look at any test. */
  RowType known(Source source) {
    return ColumnLayout.withPins(source, seen(source));
  }

  private RowType seen(Source source) {
    return seen.computeIfAbsent(
        source.name(),
        unused -> {
          RecordedColumns recorded = RecordedColumns.of(lake, project.name(), source);
          return recorded.complete()
              ? recorded.columns()
              : SourceFile.columns(project, source, recorded.columns(), FILE_RECORDS_MAX);
        });
  }

  /** The source's data columns, grown to hold these rows. */
  RowType of(Source source, List<TestValue.Fields> rows) {
    if (knows(source)) {
      rows.forEach(row -> requireKnown(source.name(), seen(source), row));
      return infer(GivenSource.lenient(source), seen(source), rows);
    }
    return withOtherTests(GivenSource.lenient(source), rows);
  }

  /** The columns of a table of which at most these are known. */
  RowType of(TestCase.Given table, RowType known) {
    RowType inferred =
        withOtherTests(GivenSource.plain(table.table(), table.place()), table.rows());
    return new RowType(
        false,
        Stream.concat(
                known.getFields().stream(),
                inferred.getFields().stream()
                    .filter(field -> TestValues.indexOf(known, field.getName()) < 0))
            .toList());
  }

  /** A column that this test leaves out takes its type from the tests that have it. */
  private RowType withOtherTests(Source source, List<TestValue.Fields> rows) {
    RowType own = infer(source, NONE, rows);
    List<TestValue.Fields> others =
        tests.stream()
            .flatMap(test -> test.given().stream())
            .filter(given -> given.table().equals(source.name()))
            .flatMap(given -> given.rows().stream())
            .map(row -> TestValues.without(row, name -> TestValues.indexOf(own, name) >= 0))
            .toList();
    List<RowType.RowField> fields = new ArrayList<>(infer(source, own, others).getFields());
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    fields.forEach(field -> names.add(field.getName()));
    for (TestValue.Fields row : rows) {
      row.fields()
          .forEach(
              (name, value) -> {
                if (value instanceof TestValue.Null
                    && !name.isBlank()
                    && !isPosition(name)
                    && names.add(name)) {
                  fields.add(new RowType.RowField(name, VarCharType.STRING_TYPE));
                }
              });
    }
    return new RowType(fields);
  }

  /** Each value is a record of its own, so that one that does not fit hides no other. */
  private static RowType infer(Source source, RowType known, List<TestValue.Fields> rows) {
    SchemaInference inference = new SchemaInference(source, known);
    for (TestValue.Fields row : rows) {
      Maps.filterKeys(row.fields(), name -> !isPosition(name))
          .forEach(
              (name, value) -> {
                String json =
                    TestValues.json(new TestValue.Fields(row.place(), Map.of(name, value)));
                inference.observe(null, json.getBytes(UTF_8), PRODUCED);
              });
    }
    return inference.columns();
  }

  /** Whether it is one of the names that say where a record came from, and not what it holds. */
  static boolean isPosition(String name) {
    return PositionColumns.ALL.contains(name)
        || name.equals(PositionColumns.DEBEZIUM_TIME)
        || name.equals(TestPlanner.DELETED);
  }

  private void requireKnown(String owner, LogicalType type, TestValue value) {
    if (type instanceof ArrayType array && value instanceof TestValue.Items list) {
      list.items().forEach(item -> requireKnown(owner, array.getElementType(), item));
    } else if (type instanceof RowType struct && value instanceof TestValue.Fields row) {
      row.fields()
          .forEach(
              (name, field) -> {
                int index = TestValues.indexOf(struct, name);
                if (index >= 0) {
                  requireKnown(owner + "." + name, struct.getTypeAt(index), field);
                } else if (!mentioned.contains(name)
                    && !isPosition(name)
                    && !TestValues.isEmpty(field)) {
                  problems.add(field.place(), TestValues.noColumn(owner, name, struct));
                }
              });
    }
  }
}
