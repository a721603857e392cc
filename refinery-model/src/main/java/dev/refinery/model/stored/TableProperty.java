package dev.refinery.model.stored;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Refinery's properties of Iceberg tables and views. A name that ends in a dot is that of a family,
 * whose members add a name of their own. A table also has its newest {@link SummaryKey stamp}.
 */
public enum TableProperty {
  // On every table that a job commits to.

  /** {@code TableChange}: the id of Refinery's last snapshot, to tell other writers' from it. */
  OUR_SNAPSHOT("refinery.snapshot"),

  // On a raw table.

  /** {@code KeptFiles}: the folder of the files that no snapshot names. */
  KEPT_FILES("refinery.kept-files"),
  /** {@code ExpiredRecords}: how much retention has taken from the start of each partition. */
  EXPIRED("refinery.expired"),
  /** {@code Sightings}: when records were first seen, where timestamps lie in the future. */
  SIGHTINGS("refinery.sightings"),
  /** {@code Replacements}: present if a record may void others, so no other table is searched. */
  HAS_REPLACEMENTS("refinery.has-replacements"),
  /** {@code RawSchemas}, by id: the schema of records archived under a format that needed none. */
  ADOPTED_SCHEMA("refinery.schema."),
  /** {@code SchemaCorrections}: the schemas that a rebuild found for unreadable records. */
  CORRECTED_SCHEMAS("refinery.corrected-schemas"),
  /** {@code FileArchive}: how the source's files have proved to spell dates and numbers. */
  SPELLINGS("refinery.spellings"),

  // On a source's table.

  /** {@code RecordedColumns}: the pins under which the columns were inferred. */
  PINS("refinery.pins"),
  /** {@code RecordedColumns}: the key, the order and the format that the rows were chosen by. */
  KEY("refinery.key"),
  /** {@code RecordedColumns}: the key's columns, for a source that is a PostgreSQL table. */
  DATABASE_KEY("refinery.database-key"),
  /** {@code StoredTraits}: what the records have shown beyond their columns' types. */
  TRAITS("refinery.traits"),
  /** {@code StoredTraits}: the version of the decoding rules, and the traits that bear on them. */
  DECODING("refinery.decoding"),
  /** {@code AddedColumns}: a bitmap of the fields that had values while they had no column. */
  VALUES_WITHOUT_COLUMN("refinery.values-without-column"),
  /**
   * {@code SourcePlan}, on its history and audit tables too: a hash of each source's definition.
   */
  DEFINITIONS("refinery.definitions"),

  // On a derived table, and on a version's view.

  /** {@code FixedColumns}: what the SQL saw of its inputs. On a view, the version's contract. */
  FIXED_COLUMNS("refinery.fixed-columns"),

  /** A hash of the plan that a derived table's rows are of. */
  PLAN("refinery.plan"),
  /** {@code Views}: the table that the view reads, which also marks the view as Refinery's. */
  VIEW_TABLE("refinery.table"),
  /** {@code Views}: the view's last statements, each with the first commit that it is for. */
  VIEW_STATEMENTS("refinery.statements"),

  // On the table of schema changes.

  /** {@code SchemaChanges}, by table: the schema up to which its changes are listed. */
  LISTED("refinery.listed."),

  // On a commit log.

  /** {@code CommitLog}: the run that may commit. */
  OWNER("refinery.owner"),
  /** {@code ReadClaims}: the snapshots that a consumer is reading, which expiry spares. */
  READING("refinery.reading"),
  /** {@code ReadClaims}, by destination: the same for a delivery, and until when. */
  DELIVERING("refinery.delivering."),
  /** {@code Maintenance}: when it last looked for what has expired. */
  SWEPT_AT("refinery.swept-at"),
  /** {@code Maintenance}: when it last looked for files that no snapshot names. */
  ORPHANS_SWEPT_AT("refinery.orphans-swept-at"),
  /**
   * {@code FormerSlots}, by a slot's name, a space and its database's address: its source. Once
   * that is removed, the property moves to its raw table.
   */
  SLOT("refinery.slot."),
  /** {@code Generations}: which state each part of the job has in the checkpoints of an epoch. */
  GENERATIONS("refinery.generations"),
  /** {@code FormerDestinations}: where a consumer has delivered, without credentials. */
  DESTINATIONS("refinery.destinations"),

  // On a commit log, as the control channel of a deployed job.

  /** {@code ControlRequest}: what a command asks of the job's supervisor. */
  REQUEST("refinery.request"),
  /** {@code ControlRequest.Answer}: the supervisor's reply. */
  ANSWER("refinery.answer"),
  /** {@code ControlChannel}: why the job or a destination is failing or waiting. */
  PROBLEMS("refinery.problems"),
  /** {@code RetryState}: what the next supervisor must know of phase 1's failures. */
  RETRY_STATE("refinery.setbacks"),
  /** {@code PublishedSchema}: the project and plan whose columns phase 1's tables have. */
  PUBLISHED_SCHEMA("refinery.shape");

  private final String key;

  TableProperty(String key) {
    this.key = key;
  }

  public String key() {
    return key;
  }

  /** The key of one member of a family. */
  public String key(String member) {
    return key + member;
  }

  public Optional<String> in(Map<String, String> properties) {
    return Optional.ofNullable(properties.get(key));
  }

  public boolean isIn(Map<String, String> properties) {
    return properties.containsKey(key);
  }

  /** A family's values, by its members' names. */
  public Map<String, String> membersIn(Map<String, String> properties) {

    Map<String, String> members = new HashMap<>();
    properties.forEach(
        (name, value) -> {
          if (name.startsWith(key)) {
            members.put(name.substring(key.length()), value);
          }
        });
    return members;
  }
}
