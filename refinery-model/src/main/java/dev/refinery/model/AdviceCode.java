package dev.refinery.model;

import java.util.Locale;

/**
 * Every check that gives {@link Advice}. Users' scripts match the codes, so a name here never
 * changes. The manual has this list as a table.
 */
public enum AdviceCode {
  NO_FILES(Level.NOTE, "A source's path matches no file."),
  MISSED_FILES(Level.NOTE, "A source's path passes over a file that looks meant for it."),
  UNUSED_SQL(Level.NOTE, "An SQL file belongs to no table."),
  RENAMED_FILE(Level.NOTE, "A file has landed under another name, so its rows do not land again."),
  REPLACED_FILE(Level.NOTE, "A changed file takes back rows of its earlier content."),
  SAME_ROWS(Level.NOTE, "A file has changed, but its rows have not."),
  COMPLETED_ROW(Level.NOTE, "A row that landed half written is replaced by the whole row."),
  EXPIRED_ROWS(Level.NOTE, "A changed file's rows land as new, as their records have expired."),
  FILE_SETTINGS(Level.NOTE, "New settings under `files` do not apply to files that have landed."),
  SHORT_ROWS(Level.NOTE, "Rows lack their last fields, which are null."),
  LEFT_OUT_ROW(Level.NOTE, "A row of units or totals is only in the raw table."),
  KEPT_TOTAL(Level.NOTE, "A last row is labelled like a total, but was kept as data."),
  SWAPPED_COLUMN(
      Level.NOTE, "A header lacks one column and brings another, which may be the same."),
  KEPT_AS_TEXT(Level.NOTE, "A column looks like dates, numbers or money, but is text."),
  MISSING_VALUES(Level.NOTE, "Marks such as `n/a` were read as null."),
  ONLY_MARKS(Level.NOTE, "A field has had only such marks, so it has no column yet."),
  FINE_TIMES(Level.NOTE, "Digits beyond the microsecond are only in the raw table."),
  WRAPPED_RECORDS(Level.NOTE, "Files given to `init` look like a topic's dump or change events."),
  NO_RECORDS(Level.NOTE, "A source has had no record."),
  UNSEEN_RECORDS(Level.NOTE, "`check` cannot see a source's records, so it goes by the pins."),
  NEW_REJECTS(Level.NOTE, "A run would reject some records of the new files."),
  PAST_REJECTS(Level.WARNING, "A changed key or pin would reject many of the past records."),
  NARROW_KEY(Level.NOTE, "So many records share a key that it may lack a column."),
  LOST_ROWS(Level.WARNING, "A source's table has far fewer rows than before the run."),
  STOPPED_COLUMN(Level.WARNING, "A column that SQL uses has stopped arriving, as `status` finds."),
  UNKNOWN_SCHEMAS(
      Level.NOTE, "`rebuild` can read some rejects once the registry has their schemas."),
  REGISTRY_AWAY(Level.WARNING, "The registry did not answer, so `rebuild` left those rejects."),
  RAW_REPLAY(Level.NOTE, "A source is worked out again from its whole raw table."),
  OUTSIDE_CHANGES(
      Level.WARNING, "Rows that another writer may have changed are taken as they are."),
  HISTORY_GAP(Level.WARNING, "A history lacks what happened among records that have expired."),
  HISTORY_COLUMN(Level.NOTE, "A column has another name in its source's history."),
  UNREAD_SLOT(Level.WARNING, "PostgreSQL keeps its log for a slot that no source reads."),
  GENERATED_COLUMN(Level.NOTE, "A generated column of a PostgreSQL table is left out."),
  UNSAFE_PUBLICATION(
      Level.WARNING, "A publication could make its table's updates and deletes fail."),
  LEFT_OUT_FIELDS(
      Level.NOTE, "A table's `*` leaves out newer fields, which `rebuild TABLE` takes in."),
  WHOLE_TABLE(Level.NOTE, "One change can restate all the rows of a table."),
  VIEW_COLUMN(Level.NOTE, "Spark and Trino cannot read a column of a version."),
  UNDELIVERED_ROWS(Level.WARNING, "A destination cannot hold some rows."),
  UNREACHABLE_DESTINATION(Level.WARNING, "`deploy` cannot log in to a destination.");

  /** A warning is of something that is probably wrong, and a note of something that may be. */
  public enum Level {
    NOTE,
    WARNING;

    public String word() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  private final Level level;
  private final String meaning;

  AdviceCode(Level level, String meaning) {
    this.level = level;
    this.meaning = meaning;
  }

  public String word() {
    return name().toLowerCase(Locale.ROOT);
  }

  public Level level() {
    return level;
  }

  public String meaning() {
    return meaning;
  }

  public Advice of(String message) {
    return new Advice(this, message, null);
  }
}
