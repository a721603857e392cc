package dev.refinery.ingest.postgres;

import com.google.common.base.Splitter;
import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.List;

/** A source's replication slot. A position is a byte number in the server's log. */
final class Slot {
  static final String MESSAGE_PREFIX = "refinery";

  /** The server notices the end of a client within this time. */
  private static final Duration RELEASE_MAX = Duration.ofSeconds(5);

  private static final long RETAINED_BYTES_MAX = 1 << 20;
  private static final String ROW = " FROM pg_replication_slots WHERE slot_name = ?";
  private static final String POSITION = "'0/0'::pg_lsn + ?::numeric";

  private final Database database;
  private final String name;

  Slot(Database database) {
    this.database = database;
    name = database.input().slot();
  }

  /** Waits until no client has the slot, which an ended run's connection may still do. */
  void requireFree() {
    if (database.exists(
        "SELECT 1" + ROW + " AND database IS DISTINCT FROM current_database()", name)) {
      throw database.refusal(
          "the slot " + name + " belongs to another database. Set \"slot\" to another name.");
    }
    if (!awaitRelease()) {
      throw database.away(
          "the slot "
              + name
              + " is in use. If another copy of the project has it, give each its own \"slot\".");
    }
  }

  private boolean awaitRelease() {
    Stopwatch waited = Stopwatch.createStarted();
    while (database.exists("SELECT 1" + ROW + " AND active", name)) {
      if (waited.elapsed().compareTo(RELEASE_MAX) > 0) {
        return false;
      }
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(20));
    }
    return true;
  }

  /** Not so if the slot was dropped, made again, read by another, or outgrew the server's limit. */
  boolean hasAllAfter(long position) {
    return database.exists(
        "SELECT 1"
            + ROW
            + " AND plugin = 'pgoutput' AND wal_status <> 'lost' AND "
            + POSITION
            + " BETWEEN confirmed_flush_lsn AND pg_current_wal_insert_lsn()",
        name,
        Long.toString(position));
  }

  /**
   * The idle slots that Refinery has made for this table, which is all that is left to go by once a
   * project has been renamed.
   */
  List<String> idleFor(TableDefinition table) {
    return Splitter.on(',')
        .omitEmptyStrings()
        .splitToList(
            database
                .first(
                    "SELECT string_agg(slot_name, ',' ORDER BY slot_name) FROM pg_replication_slots"
                        + " JOIN pg_publication_tables ON pubname = slot_name"
                        + " WHERE starts_with(slot_name, 'refinery_') AND NOT active"
                        + " AND database = current_database() AND schemaname = ? AND tablename = ?",
                    table.schema(),
                    table.name())
                .orElse(""));
  }

  void drop() {
    database.first("SELECT pg_drop_replication_slot(slot_name)" + ROW, name);
  }

  /**
   * Commits a message, and returns its position. The slot delivers it after all that committed
   * before, however idle the table is.
   */
  long mark() {
    return Long.parseLong(
        database
            .first(
                "SELECT pg_logical_emit_message(true, ?::text, ''::text) - '0/0'", MESSAGE_PREFIX)
            .orElseThrow());
  }

  boolean holdsLogBack() {
    return database.exists(
        "SELECT 1" + ROW + " AND pg_current_wal_lsn() - restart_lsn > " + RETAINED_BYTES_MAX, name);
  }

  /** Frees the log up to the position, after Debezium has stopped. */
  void confirm(long position) {
    String advance = "SELECT pg_replication_slot_advance(slot_name, " + POSITION + ")" + ROW;
    if (awaitRelease() && hasAllAfter(position)) {
      // The first call confirms; only then can the server move its restart point all the way.
      database.first(advance, Long.toString(position), name);
      if (holdsLogBack()) {
        database.first(advance, Long.toString(position), name);
      }
    }
  }
}
