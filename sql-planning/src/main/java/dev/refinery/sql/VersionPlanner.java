package dev.refinery.sql;

import static java.util.stream.Collectors.joining;

import dev.refinery.model.Place;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Sql;
import dev.refinery.model.Version;
import dev.refinery.sql.algebra.Relation;
import dev.refinery.sql.algebra.RowByRow;
import dev.refinery.sql.frontend.Outline;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.sql.plan.VersionPlan;
import dev.refinery.sql.schema.Fields;
import dev.refinery.sql.schema.Input;
import dev.refinery.sql.schema.StoredTypes;
import dev.refinery.sql.schema.Waiting;
import dev.refinery.sql.session.SqlError;
import dev.refinery.sql.session.SqlSession;
import dev.refinery.sql.text.Inexact;
import dev.refinery.sql.text.SqlWords;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/** Plans one version of a table. */
final class VersionPlanner {
  private final SqlSession session;
  private final UserFunctions functions;
  private final Version version;
  private final Input table;
  private final Optional<VersionContract> promise;

  VersionPlanner(
      SqlSession session,
      UserFunctions functions,
      Version version,
      Input table,
      Optional<VersionContract> promise) {
    this.session = session;
    this.functions = functions;
    this.version = version;
    this.table = table;
    this.promise = promise;
  }

  /**
   * Empty where it has to wait, which {@code waits} is told.
   *
   * @param sources the types of the source columns beneath the table
   */
  Optional<VersionPlan> plan(Map<String, String> sources, Consumer<Waiting> waits) {
    try {
      return Optional.of(compile(sources));
    } catch (RefineryException e) {
      throw e;
    } catch (Inexact e) {
      throw refusal(version.place(), e.reason());
    } catch (RuntimeException | AssertionError e) {
      SqlError error = SqlError.of(e);
      Place place = placeOf(error);
      if (error.missingColumn().isEmpty()) {
        throw refusal(place, error.explain(List.of(table)));
      } else if (table.inferred() && promise.isEmpty()) {
        waits.accept(
            Waiting.forColumn(
                    version.name(),
                    place,
                    error.missingColumn().get(),
                    Fields.paths(table.columns()))
                .overUnseen());
        return Optional.empty();
      }
      throw refusal(
          place,
          "%s Select it in the SQL of %s, or state the version over the columns that the table has."
              .formatted(error.explain(List.of(table)), table.name()));
    }
  }

  private VersionPlan compile(Map<String, String> sources) {
    String written =
        version.columns().stream()
            .map(this::item)
            .collect(joining("\n, ", "SELECT ", "\nFROM " + SqlWords.quote(table.name())));
    if (Outline.of(written).selectsStar()) {
      throw new Inexact("* would change with the table. List the columns.");
    }
    RowType given = session.validate(written, List.of(table));
    requireNames(given.getFieldNames());
    RowType stored = StoredTypes.of(given);
    RowType columns = promise.map(kept -> kept.conform(stored)).orElse(stored);
    String sql = cast(written, given, columns);
    Relation rows = session.bind(sql, List.of(table)).rowsAs(columns);
    Repeatable.check(rows, functions);
    RowByRow values =
        RowByRow.of(rows)
            .orElseThrow(
                () ->
                    new Inexact(
                        "each column must be an expression over one row of %s. Do the rest in a table."
                            .formatted(table.name())));
    VersionContract made =
        new VersionContract(columns.asSerializableString(), sources, table.provisional());
    Optional<String> breach = promise.flatMap(kept -> kept.breach(made));
    if (breach.isPresent()) {
      throw refusal(version.place(), breach.get());
    }
    return new VersionPlan(version, sql, columns, values, made.toJson());
  }

  /** A column's bare name will do, as under {@code key}, even if it is a keyword or has spaces. */
  private String item(Sql column) {
    String text = column.text();
    return table.columns().getFieldIndex(text) >= 0 ? SqlWords.quote(text) : text;
  }

  /** SQL would number a repeated name, and make one up for an expression. */
  private void requireNames(List<String> names) {
    Set<String> seen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    Set<String> words = new HashSet<>();
    version.columns().forEach(column -> words.addAll(Outline.ofValue(item(column)).names()));
    for (int i = 0; i < names.size(); i++) {
      if (!seen.add(names.get(i)) || !words.contains(names.get(i))) {
        throw new Inexact(
            "column %d needs a name of its own. Give it one with AS.".formatted(i + 1));
      }
    }
  }

  private static String cast(String select, RowType given, RowType wanted) {
    List<String> items = new ArrayList<>();
    boolean casts = false;
    for (int i = 0; i < wanted.getFieldCount(); i++) {
      String name = SqlWords.quote(wanted.getFieldNames().get(i));
      LogicalType type = wanted.getTypeAt(i);
      if (type.getChildren().isEmpty() && !type.equals(given.getTypeAt(i).copy(true))) {
        items.add("CAST(%s AS %s) AS %1$s".formatted(name, type.asSerializableString()));
        casts = true;
      } else {
        items.add(name);
      }
    }
    return casts ? "SELECT " + String.join(", ", items) + "\nFROM (" + select + ")" : select;
  }

  private Place placeOf(SqlError error) {
    int lines = 0;
    for (Sql column : version.columns()) {
      lines += column.text().split("\n", -1).length;
      if (error.line() <= lines) {
        return SqlWords.placeOf(
            column, error.missing().map(SqlError.Missing::name).stream().toList());
      }
    }
    return version.place();
  }

  private RefineryException refusal(Place place, String problem) {
    return RefineryException.invalid(
        place,
        promise.isEmpty()
            ? "version %s: %s".formatted(version.name(), problem)
            : ("this would break version %s: %s For another shape, add a new version, and remove"
                    + " this one once nothing reads it.")
                .formatted(version.name(), problem));
  }
}
