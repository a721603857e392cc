package dev.refinery.consumers.destination;

import static java.util.Objects.requireNonNull;

import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.model.RefineryException;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Consumer;

/** A destination that follows a consumer's Iceberg tables and records how far it has come. */
public interface Destination {

  /** Connects and logs in, if there is a server of its own to log in to. It changes nothing. */
  default void tryConnecting() throws SQLException {}

  /**
   * Idempotent, and does nothing for a commit that is older than the one last delivered.
   *
   * @param undelivered takes a line for each table that has {@link Undelivered} rows, here and
   *     below
   */
  void deliver(Lake lake, Commit commit, List<FollowedTable> tables, Consumer<String> undelivered)
      throws IOException, SQLException;

  /** One line for each table that differs, starting with its name. */
  List<String> differences(
      Lake lake, Commit commit, List<FollowedTable> tables, Consumer<String> undelivered)
      throws IOException, SQLException;

  /** Deletes what this owner has delivered of a table, and returns whether there was any. */
  boolean drop(Lake lake, FollowedTable table) throws IOException, SQLException;

  /** A failure as text that holds no secret. */
  default String explain(Exception failure) {
    return failure instanceof RefineryException
        ? requireNonNull(failure.getMessage())
        : explainForeign(failure);
  }

  /** The same for the failure of a driver or a server, whose message can hold one. */
  String explainForeign(Exception failure);
}
