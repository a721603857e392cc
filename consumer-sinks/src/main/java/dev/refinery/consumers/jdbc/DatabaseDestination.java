package dev.refinery.consumers.jdbc;

import com.google.common.base.Throwables;
import dev.refinery.consumers.destination.Destination;
import dev.refinery.consumers.destination.FollowedTable;
import dev.refinery.consumers.destination.Owner;
import dev.refinery.consumers.destination.Undelivered;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.read.TableChanges;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.model.DestinationSpec;
import dev.refinery.model.Project;
import dev.refinery.model.RefineryException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A database that takes each commit in one transaction, so that its tables always agree. */
public final class DatabaseDestination implements Destination {
  private final Owner owner;
  private final Dialect dialect;

  /** Refuses a database that could never be written. It connects to nothing. */
  public DatabaseDestination(
      Project project, dev.refinery.model.Consumer consumer, DestinationSpec.Jdbc jdbc) {
    owner = new Owner(project.name(), consumer.name());
    dialect = Dialect.of(project, consumer, jdbc);
  }

  /** Refuses a name that the database cannot give a table. */
  public void checkTableName(String name) {
    dialect.checkTableName(name);
  }

  public void checkColumnName(String name) {
    dialect.checkColumnName(name);
  }

  @Override
  public void tryConnecting() throws SQLException {
    dialect.read().close();
  }

  @Override
  public void deliver(
      Lake lake, Commit commit, List<FollowedTable> tables, Consumer<String> undelivered)
      throws SQLException {
    if (!deliver(lake, commit, tables, undelivered, false)) {
      deliver(lake, commit, tables, undelivered, true);
    }
  }

  /** Returns false, with nothing changed, at a row that only one that {@code sifts} gets past. */
  private boolean deliver(
      Lake lake,
      Commit commit,
      List<FollowedTable> tables,
      Consumer<String> undelivered,
      boolean sifts)
      throws SQLException {
    List<String> reports = new ArrayList<>();
    try (JdbcSession session = dialect.write(owner)) {
      DeliveryLedger ledger = new DeliveryLedger(dialect, session);
      if (ledger.isPast(owner, commit)) {
        return true;
      }
      UndeliveredTable listing = new UndeliveredTable(dialect, session);
      for (FollowedTable table : tables) {
        try {
          Undelivered list = listing.read(table.name());
          DatabaseTable target = new DatabaseTable(dialect, session, table, list, sifts);
          DeliveryLedger.Entry held = claim(ledger, target, table);
          String columns = bringUp(lake, commit, table, target, held);
          long snapshot = commit.snapshot(table.source());
          ledger.put(
              table.name(),
              new DeliveryLedger.Entry(
                  owner, snapshot, columns, target.key(), commit.epoch(), commit.id()));
          listing.save(table.name(), list);
          list.report(table.name(), UndeliveredTable.TABLE).ifPresent(reports::add);
        } catch (SQLException e) {
          if (!sifts && dialect.refusal(e).isPresent()) {
            return false;
          }
          throw RefineryException.failed(
                  "table %s: %s. If the table was changed by hand, drop it and it is loaded again."
                      .formatted(table.name(), explain(e)))
              .quotingRows(
                  "table %s: %s".formatted(table.name(), RefineryException.withoutRows(e)));
        }
      }
      session.commit();
    }
    reports.forEach(undelivered);
    return true;
  }

  /** What our table reflects, or null when the name is free. */
  private DeliveryLedger.@Nullable Entry claim(
      DeliveryLedger ledger, DatabaseTable target, FollowedTable table) throws SQLException {
    if (!target.exists()) {
      return null;
    }
    DeliveryLedger.Entry entry = ledger.find(table.name()).orElse(null);
    String problem;
    if (entry == null) {
      problem = "was not created by Refinery";
    } else if (!entry.owner().equals(owner)) {
      problem = "belongs to " + entry.owner();
    } else if (!target.hasKeyIndex()) {
      problem = "was not created by Refinery, or has lost the index on its key";
    } else {
      return entry;
    }
    throw RefineryException.failed(
        "the database has a table \"%s\" that %s. Drop it, or rename one of the two."
            .formatted(table.name(), problem));
  }

  /** Returns the signature of the columns that the table then has. */
  private static String bringUp(
      Lake lake,
      Commit commit,
      FollowedTable table,
      DatabaseTable target,
      DeliveryLedger.@Nullable Entry held)
      throws SQLException {
    boolean sameKey = held != null && held.key().equals(target.key());
    if (held != null && sameKey && held.snapshot() == commit.snapshot(table.source())) {
      return held.columns();
    }
    TableSnapshot snapshot = table.at(lake, commit);
    String columns = target.columns(snapshot).sql();
    if (held == null) {
      target.create(snapshot);
      return columns;
    }
    Optional<TableSnapshot> earlier = snapshot.earlier(held.snapshot());
    if (sameKey && held.columns().equals(columns) && earlier.isPresent()) {
      target.apply(snapshot, TableChanges.net(earlier.get(), snapshot));
      if (!held.epoch().equals(commit.epoch())) {
        target.addKey();
      }
    } else {
      target.reload(snapshot, held);
    }
    return columns;
  }

  @Override
  public List<String> differences(
      Lake lake, Commit commit, List<FollowedTable> tables, Consumer<String> undelivered)
      throws SQLException {
    List<String> lines = new ArrayList<>();
    try (JdbcSession session = dialect.read()) {
      DeliveryLedger ledger = new DeliveryLedger(dialect, session);
      UndeliveredTable listing = new UndeliveredTable(dialect, session);
      for (FollowedTable table : tables) {
        Undelivered list = listing.read(table.name());
        DatabaseTable target = new DatabaseTable(dialect, session, table, list, false);
        Optional<DeliveryLedger.Entry> held =
            ledger.find(table.name()).filter(entry -> entry.owner().equals(owner));
        if (held.isEmpty() || !target.exists()) {
          lines.add(table.missing(commit));
          continue;
        }
        table
            .difference(lake, held.get().snapshot(), held.get().commit(), target::difference)
            .ifPresent(lines::add);
        list.report(table.name(), UndeliveredTable.TABLE).ifPresent(undelivered);
      }
    }
    return lines;
  }

  @Override
  public boolean drop(Lake lake, FollowedTable table) throws SQLException {
    if (dialect.isAbsent()) {
      return false;
    }
    try (JdbcSession session = dialect.write(owner)) {
      DeliveryLedger ledger = new DeliveryLedger(dialect, session);
      if (ledger.find(table.name()).filter(entry -> entry.owner().equals(owner)).isEmpty()) {
        return false;
      }
      UndeliveredTable listing = new UndeliveredTable(dialect, session);
      Undelivered list = listing.read(table.name());
      DatabaseTable target = new DatabaseTable(dialect, session, table, list, false);
      boolean ours = target.exists() && target.hasKeyIndex();
      if (ours) {
        session.execute("DROP TABLE " + dialect.qualify(session, table.name()));
      }
      list.clear();
      listing.save(table.name(), list);
      ledger.remove(table.name());
      session.commit();
      return ours;
    }
  }

  @Override
  public String explainForeign(Exception failure) {
    if (failure instanceof SQLException sql) {
      // A failed batch quotes its whole statement, and the reason comes next.
      SQLException reason = Objects.requireNonNullElse(sql.getNextException(), sql);
      Throwable root = Throwables.getRootCause(reason);
      String kind =
          root instanceof SQLException ? "" : " (" + root.getClass().getSimpleName() + ")";
      return dialect
          .redact(reason.getMessage() + kind)
          .replaceAll("\\s*\\n\\s*", " ")
          .replaceAll("\\.$", "");
    }
    return dialect.redact(failure.toString());
  }
}
