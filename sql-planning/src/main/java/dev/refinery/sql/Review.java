package dev.refinery.sql;

import static java.util.Objects.requireNonNull;

import dev.refinery.model.DerivedTable;
import dev.refinery.model.Place;
import dev.refinery.model.Problem;
import dev.refinery.model.Problems;
import dev.refinery.model.Sql;
import dev.refinery.model.Version;
import dev.refinery.sql.frontend.Outline;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.sql.hints.Finding;
import dev.refinery.sql.hints.Proofreader;
import dev.refinery.sql.hints.Validator;
import dev.refinery.sql.schema.FixedColumns;
import dev.refinery.sql.schema.Input;
import dev.refinery.sql.schema.Waiting;
import dev.refinery.sql.session.Draft;
import dev.refinery.sql.session.SqlError;
import dev.refinery.sql.session.SqlSession;
import dev.refinery.sql.text.Inexact;
import dev.refinery.sql.text.SqlWords;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Goes through the tables that got no plan, once all others have one. It tells a column that may
 * yet come from a mistake, and checks each table over what can be known of those that it reads.
 */
final class Review {
  /** The planner's part. */
  interface Planner {
    List<Input> readable();

    /** Whether the table is a consumer's, and has run with the SQL that it has now. */
    boolean hasRunUnchanged(DerivedTable table);

    /** A mistake in a table's SQL, as the user is told of it. {@code name} may be empty. */
    Problem blame(DerivedTable table, Place place, String name, String sentence);

    /** Throws what is wrong with its rules and references. */
    void checkIntegrity(DerivedTable table, RowType columns);
  }

  /** {@code error} is null where the cause lies in another table, or has been reported. */
  private record Unplanned(DerivedTable table, @Nullable SqlError error) {}

  private final Planner planner;
  private final SqlSession session;
  private final String namespace;
  private final UserFunctions functions;
  private final Problems problems;
  private final Map<String, Waiting> waiting;
  private final Map<String, Unplanned> due = new LinkedHashMap<>();
  private final Map<String, Input> standIns = new LinkedHashMap<>();

  /** The reasons in {@code waiting} are put right as they become known. */
  Review(
      Planner planner,
      SqlSession session,
      String namespace,
      UserFunctions functions,
      Problems problems,
      Map<String, Waiting> waiting) {
    this.planner = planner;
    this.session = session;
    this.namespace = namespace;
    this.functions = functions;
    this.problems = problems;
    this.waiting = waiting;
  }

  void add(DerivedTable table, @Nullable SqlError error) {
    due.put(table.name(), new Unplanned(table, error));
  }

  /** Takes what is known of a waiting table's columns. */
  void suppose(Input standIn) {
    standIns.put(standIn.name(), standIn);
  }

  /** Returns what is known of every waiting table's columns. */
  List<Input> finish() {
    for (String name : waiting.keySet()) {
      standIns.putIfAbsent(name, Input.unknown(namespace, name));
    }
    if (!due.isEmpty()) {
      session.show(FixedColumns.NONE);
    }
    List.copyOf(due.keySet()).forEach(this::review);
    return List.copyOf(standIns.values());
  }

  private void review(String name) {
    Unplanned unplanned = due.remove(name);
    if (unplanned == null || unplanned.table().sql().text().isBlank()) {
      return;
    }
    DerivedTable table = unplanned.table();
    Outline.of(table.sql().text()).tableNames().forEach(this::review);
    Validator validator =
        new Validator(session, planner.readable(), List.copyOf(standIns.values()));
    Draft written = Draft.of(table.sql());
    Proofreader reader = new Proofreader(validator, name, written, problems::inDoubt);
    SqlError error = unplanned.error();
    if (error != null && reader.findings().isEmpty()) {
      problems.add(
          planner.blame(table, written.placeOf(error), "", error.explain(validator.readable())));
    }
    boolean unseen = validator.named(written).stream().anyMatch(Input::provisional);
    boolean explained = error == null;
    for (Finding finding : reader.findings()) {
      Waiting waits = finding.waiting().orElse(null);
      // A column that it has had is gone, and no record will bring it back.
      if (waits == null
          || (error != null && !waits.causes().isEmpty() && planner.hasRunUnchanged(table))) {
        problems.add(planner.blame(table, finding.place(), finding.name(), finding.sentence()));
      } else {
        Waiting told = unseen ? waits.overUnseen() : waits;
        waiting.merge(name, told, explained ? Waiting::and : (placeholder, first) -> first);
        explained = true;
      }
    }
    reader.mended().ifPresent(draft -> checkResult(table, validator, draft, reader));
  }

  /** Checks all that does not depend on a guess, and lets the table's readers see its columns. */
  private void checkResult(
      DerivedTable table, Validator validator, Draft draft, Proofreader reader) {
    RowType result = reader.withUnknown(validator.columns(draft));
    List<Input> named = validator.named(draft);
    boolean mayGrow =
        Outline.of(draft.text()).selectsStar() && named.stream().anyMatch(Input::inferred);
    if (!problems.inDoubt(table.name())) {
      boolean unseen = named.stream().anyMatch(Input::provisional);
      suppose(Input.standIn(namespace, table.name(), result, mayGrow, unseen));
      table.versions().forEach(version -> review(version, result));
    }
    if (!mayGrow) {
      problems.check(() -> Diagnosis.checkColumns(table, result, false));
      if (!reader.hasGuessed() && validator.namedStandIns(draft).isEmpty()) {
        problems.check(() -> planner.checkIntegrity(table, result));
      }
    }
    if (!planner.hasRunUnchanged(table)) {
      unrepeatable(validator, draft)
          .ifPresent(cause -> problems.add(Diagnosis.inexact(table, cause)));
    }
  }

  /** Checks a version's names over its table's stand-in. */
  private void review(Version version, RowType ofTable) {
    Input table = requireNonNull(standIns.get(version.table()));
    Validator validator = new Validator(session, List.of(), List.of(table));
    String from = "\nFROM " + SqlWords.quote(version.table());
    List<RowType.RowField> fields = new ArrayList<>();
    for (Sql column : version.columns()) {
      // A column's bare name will do, even if it is a keyword.
      String quote = ofTable.getFieldIndex(column.text()) >= 0 ? "`" : "";
      Draft item = Draft.around("SELECT " + quote, column, quote + from);
      Proofreader reader = new Proofreader(validator, version.name(), item, problems::inDoubt);
      reader.findings().stream()
          .filter(finding -> finding.waiting().isEmpty())
          .forEach(
              it -> problems.add(it.place(), "version " + version.name() + ": " + it.sentence()));
      reader
          .mended()
          .filter(unused -> !reader.hasGuessed())
          .ifPresent(draft -> fields.addAll(validator.columns(draft).getFields()));
    }
    if (fields.stream().map(RowType.RowField::getName).distinct().count()
            == version.columns().size()
        && fields.size() == version.columns().size()) {
      suppose(
          Input.standIn(
              namespace, version.name(), new RowType(fields), false, table.provisional()));
    }
  }

  /** The other refusals depend on types, which a stand-in or a guess may have wrong. */
  private Optional<Inexact> unrepeatable(Validator validator, Draft draft) {
    try {
      Repeatable.check(validator.bind(draft).selection().rows(), functions);
      return Optional.empty();
    } catch (Inexact e) {
      return Optional.of(e);
    } catch (RuntimeException | AssertionError | StackOverflowError e) {
      return Optional.empty();
    }
  }
}
