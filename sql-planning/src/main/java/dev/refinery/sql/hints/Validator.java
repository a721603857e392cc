package dev.refinery.sql.hints;

import dev.refinery.sql.frontend.Outline;
import dev.refinery.sql.schema.Fields;
import dev.refinery.sql.schema.Input;
import dev.refinery.sql.session.Draft;
import dev.refinery.sql.session.SqlError;
import dev.refinery.sql.session.SqlSession;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.RowType;

/**
 * Puts drafts to Flink's validator.
 *
 * @param declared the tables and versions that the session has
 * @param standIns what is known of the tables that it lacks, since they wait or have a mistake
 */
public record Validator(SqlSession session, List<Input> declared, Collection<Input> standIns) {

  public List<Input> readable() {
    return Stream.concat(standIns.stream(), declared.stream()).toList();
  }

  /** The tables that it reads. */
  public List<Input> named(Draft draft) {
    Set<String> names = Outline.of(draft.text()).tableNames();
    return readable().stream().filter(input -> names.contains(input.name())).toList();
  }

  public List<Input> namedStandIns(Draft draft) {
    return named(draft).stream().filter(standIns::contains).toList();
  }

  public RowType columns(Draft draft) {
    return columns(draft, List.of());
  }

  public SqlSession.Bound bind(Draft draft) {
    return session.bind(draft.text(), namedStandIns(draft));
  }

  private RowType columns(Draft draft, List<Input> instead) {
    return session.validate(
        draft.text(), Stream.concat(namedStandIns(draft).stream(), instead.stream()).toList());
  }

  Optional<SqlError> error(Draft draft) {
    return error(draft, List.of());
  }

  private Optional<SqlError> error(Draft draft, List<Input> instead) {
    try {
      columns(draft, instead);
      return Optional.empty();
    } catch (RuntimeException | AssertionError e) {
      return Optional.of(SqlError.of(e));
    }
  }

  /** Whether the error goes once records have brought a field of this name, at whatever depth. */
  boolean isMendedByField(Draft draft, SqlError error, String name) {
    List<Input> grown =
        named(draft).stream()
            .filter(Input::inferred)
            .map(
                input ->
                    Input.of(
                        input.namespace(),
                        input.name(),
                        (RowType) Fields.withEverywhere(name, input.columns())))
            .toList();
    return !grown.isEmpty() && !error(draft, grown).equals(Optional.of(error));
  }

  /** Whether the draft parses, and the validator misses no name among these tokens. */
  boolean knows(Draft draft, int first, int last) {
    return error(draft)
        .filter(
            error ->
                error.isSyntax()
                    || error.missingIn(draft).filter(at -> at >= first && at <= last).isPresent())
        .isEmpty();
  }
}
