package dev.refinery.ingest.postgres;

import dev.refinery.model.Advice;
import dev.refinery.model.AdviceCode;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * A source's publication. PostgreSQL fails the application's own updates and deletes of a published
 * table that has no replica identity, and from 18 on of one whose identity has a generated column
 * that is not published. This never makes such a publication, and mends or drops one that it finds.
 */
final class Publication {
  private static final String LOOK_UP = SystemCatalog.resource("publication.sql");
  private static final String STORED = "(publish_generated_columns = stored)";

  private record Found(
      boolean checksGenerated,
      boolean publishesChanges,
      boolean publishesStored,
      boolean identified,
      boolean storedInIdentity,
      boolean virtualInIdentity) {

    /** No setting publishes a virtual column. */
    boolean cannotBePublished() {
      return !identified || (checksGenerated && virtualInIdentity);
    }

    boolean lacksStored() {
      return checksGenerated && publishesChanges && !publishesStored;
    }
  }

  private final Database database;
  private final Consumer<String> news;
  private final Consumer<Advice> advice;
  private final String name;
  private boolean warned;

  /**
   * Its versions before and after it was mended, which changes none of the columns that we read.
   */
  private String unmended = "";

  private String mended = "";

  Publication(Database database, Consumer<String> news, Consumer<Advice> advice) {
    this.database = database;
    this.news = news;
    this.advice = advice;
    name = database.input().slot();
  }

  /** Comes before any refusal of the table, which would otherwise leave its writers failing. */
  void spareWriters(Supplier<String> version) {
    Found found = lookUp().orElse(null);
    if (found == null) {
      return;
    }
    if (found.publishesChanges() && found.cannotBePublished()) {
      String drop = "DROP PUBLICATION " + name;
      if (!database.executeIfPermitted(drop)) {
        throw database.refusal(blocking(drop));
      }
      news.accept(
          "Dropped the publication %s, which made every update and delete of %s fail."
              .formatted(name, database.input().table()));
    } else if (found.lacksStored() && (found.storedInIdentity() || !warned)) {
      mend(found, version);
    }
    if (found.identified() && found.cannotBePublished()) {
      throw database.refusal(
          ("it has a virtual generated column and REPLICA IDENTITY FULL, so PostgreSQL would refuse"
                  + " its updates and deletes once it is published. Run ALTER TABLE %s REPLICA"
                  + " IDENTITY DEFAULT, or make the column STORED.")
              .formatted(database.input().table()));
    }
  }

  /** Also while no generated column is in the way, as one may come between two runs. */
  private void mend(Found found, Supplier<String> version) {
    String alter = "ALTER PUBLICATION " + name + " SET " + STORED;
    String before = version.get();
    if (database.executeIfPermitted(alter)) {
      unmended = before;
      mended = version.get();
    } else if (found.storedInIdentity()) {
      throw database.refusal(blocking(alter));
    } else {
      warned = true;
      advice.accept(
          AdviceCode.UNSAFE_PUBLICATION.of(
              ("with a generated column and REPLICA IDENTITY FULL, the publication %s would"
                      + " make every update and delete of %s fail. Have its owner run: %s")
                  .formatted(name, database.input().table(), alter)));
    }
  }

  private String blocking(String remedy) {
    return ("the publication %s makes every update and delete of it fail, and the user may not"
            + " change that. Have its owner run at once: %s")
        .formatted(name, remedy);
  }

  void create(TableDefinition table) {
    String statements =
        "DROP PUBLICATION IF EXISTS %s; CREATE PUBLICATION %<s FOR TABLE %s%s"
            .formatted(
                name,
                table.sqlName(),
                lookUp().filter(Found::checksGenerated).isPresent() ? " WITH " + STORED : "");
    if (!database.executeIfPermitted(statements)) {
      throw database.refusal("the user may not publish it. Have its owner run: " + statements);
    }
  }

  /** Whether the log has all that happened to the rows since the table was {@code earlier}. */
  boolean continues(TableDefinition earlier, TableDefinition now) {
    boolean same =
        now.publication().equals(earlier.publication())
            || (earlier.publication().equals(unmended) && now.publication().equals(mended));
    return same && now.continues(earlier);
  }

  private Optional<Found> lookUp() {
    return database
        .first(LOOK_UP, name, database.input().table())
        .map(json -> SystemCatalog.parse(json, Found.class));
  }
}
