package dev.refinery.testing;

import dev.refinery.local.EmbeddedCatalog;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.SQLTransientConnectionException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.Predicate;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.jdbc.UncheckedSQLException;
import org.jspecify.annotations.Nullable;

/**
 * A project's embedded catalog, which fails when a file says so, in this process or another.
 *
 * <p>One fault is armed at a time. It fires once, at the next commit that adds a snapshot to a
 * table whose qualified name, such as {@code shop.orders}, matches the regular expression {@code
 * tables}. A run with this catalog keeps its checkpoints in {@code .refinery/checkpoints/profiles}.
 */
public final class FaultyCatalog extends JdbcCatalog {
  /** The exit status of a process that {@link #haltBeforeCommit} has ended. */
  public static final int HALTED = 86;

  private static final String FAULTS = "faults";
  private static final String TRIGGER = "next-commit";
  private static final String AWAY = "away";

  /** What the client is told of a commit. */
  public enum Reply {
    /** {@link CommitFailedException}, which is also what a client that retried would see. */
    CONFLICT,
    /** {@link CommitStateUnknownException}. */
    UNKNOWN,
    /** As {@link #CONFLICT}, and the table's next refresh fails too. */
    CONFLICT_THEN_UNREACHABLE,
    /** As {@link #UNKNOWN}, and the table's next refresh fails too. */
    UNKNOWN_THEN_UNREACHABLE
  }

  private enum Action {
    LOSE_REPLY,
    FAIL,
    HALT,
    HANG
  }

  private record Trigger(Action action, Reply reply, String tables) {
    static Trigger parse(String text) {
      String[] words = text.split(" ", 3);
      return new Trigger(Action.valueOf(words[0]), Reply.valueOf(words[1]), words[2]);
    }

    String text() {
      return action + " " + reply + " " + tables;
    }
  }

  /** The {@code catalog:} line of a profile, without a line break. */
  public static String profile(Path project) {
    Map<String, String> embedded = EmbeddedCatalog.properties(project.resolve(".refinery"));
    return ("catalog: {catalog-impl: %s, uri: \"%s\", warehouse: \"%s\","
            + " jdbc.schema-version: V1, %s: \"%s\"}")
        .formatted(
            FaultyCatalog.class.getName(),
            embedded.get("uri"),
            embedded.get("warehouse"),
            FAULTS,
            folder(project));
  }

  /** The commit lands, and then the client gets {@code reply}. */
  public static void loseReply(Path project, String tables, Reply reply) {
    write(project, TRIGGER, new Trigger(Action.LOSE_REPLY, reply, tables).text());
  }

  /** The commit does not land, and the client gets {@code reply}. */
  public static void failCommit(Path project, String tables, Reply reply) {
    write(project, TRIGGER, new Trigger(Action.FAIL, reply, tables).text());
  }

  /** The JVM halts just before the commit, so this is for a run in a process of its own. */
  public static void haltBeforeCommit(Path project, String tables) {
    write(project, TRIGGER, new Trigger(Action.HALT, Reply.UNKNOWN, tables).text());
  }

  /** The thread that would create such a table waits for ever, until its process is killed. */
  public static void hangBeforeCreating(Path project, String tables) {
    write(project, TRIGGER, new Trigger(Action.HANG, Reply.UNKNOWN, tables).text());
  }

  /** Whether the fault that was armed last has yet to fire. */
  public static boolean isArmed(Path project) {
    return Files.exists(folder(project).resolve(TRIGGER));
  }

  /** Every refresh and commit of a table fails until {@link #back}. */
  public static void away(Path project) {
    write(project, AWAY, "");
  }

  public static void back(Path project) {
    try {
      Files.delete(folder(project).resolve(AWAY));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Path folder(Path project) {
    return project.toAbsolutePath().resolve(FAULTS);
  }

  private static void write(Path project, String name, String text) {
    try {
      Path folder = Files.createDirectories(folder(project));
      Path draft = Files.writeString(folder.resolve(name + ".draft"), text);
      Files.move(draft, folder.resolve(name), StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  protected TableOperations newTableOps(TableIdentifier table) {
    return new Operations(
        super.newTableOps(table), table.toString(), Path.of(properties().get(FAULTS)));
  }

  private static final class Operations implements TableOperations {
    private final TableOperations real;
    private final String table;
    private final Path faults;
    private volatile boolean stale = true;
    private volatile boolean failNextRefresh;

    Operations(TableOperations real, String table, Path faults) {
      this.real = real;
      this.table = table;
      this.faults = faults;
    }

    @Override
    public TableMetadata current() {
      return stale ? refresh() : real.current();
    }

    @Override
    public TableMetadata refresh() {
      requirePresent();
      if (failNextRefresh) {
        failNextRefresh = false;
        throw unreachable();
      }
      TableMetadata metadata = real.refresh();
      stale = false;
      return metadata;
    }

    @Override
    public void commit(@Nullable TableMetadata base, TableMetadata metadata) {
      requirePresent();
      Snapshot head = metadata.currentSnapshot();
      boolean addsSnapshot =
          head != null && (base == null || base.snapshot(head.snapshotId()) == null);
      Trigger trigger =
          takeTrigger(action -> action == Action.HANG ? base == null : addsSnapshot).orElse(null);
      if (trigger == null || trigger.action() == Action.LOSE_REPLY) {
        real.commit(base, metadata);
        stale = true;
      } else if (trigger.action() == Action.HALT) {
        Runtime.getRuntime().halt(HALTED);
      } else if (trigger.action() == Action.HANG) {
        new Semaphore(0).acquireUninterruptibly();
      }
      if (trigger != null) {
        Reply reply = trigger.reply();
        failNextRefresh =
            reply == Reply.CONFLICT_THEN_UNREACHABLE || reply == Reply.UNKNOWN_THEN_UNREACHABLE;
        throw reply == Reply.CONFLICT || reply == Reply.CONFLICT_THEN_UNREACHABLE
            ? new CommitFailedException("The metadata of %s has changed", table)
            : new CommitStateUnknownException(unreachable());
      }
    }

    /** Only one of the commits that read the file gets to delete it. */
    private Optional<Trigger> takeTrigger(Predicate<Action> fits) {
      Path file = faults.resolve(TRIGGER);
      try {
        Trigger trigger = Trigger.parse(Files.readString(file));
        return fits.test(trigger.action())
                && table.matches(trigger.tables())
                && Files.deleteIfExists(file)
            ? Optional.of(trigger)
            : Optional.empty();
      } catch (NoSuchFileException e) {
        return Optional.empty();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    private void requirePresent() {
      if (Files.exists(faults.resolve(AWAY))) {
        throw unreachable();
      }
    }

    private UncheckedSQLException unreachable() {
      return new UncheckedSQLException(
          new SQLTransientConnectionException("The catalog does not answer"),
          "Cannot reach the catalog for %s",
          table);
    }

    @Override
    public FileIO io() {
      return real.io();
    }

    @Override
    public String metadataFileLocation(String fileName) {
      return real.metadataFileLocation(fileName);
    }

    @Override
    public LocationProvider locationProvider() {
      return real.locationProvider();
    }

    @Override
    public TableOperations temp(TableMetadata uncommitted) {
      return real.temp(uncommitted);
    }
  }
}
