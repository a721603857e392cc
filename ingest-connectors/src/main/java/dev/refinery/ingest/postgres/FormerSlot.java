package dev.refinery.ingest.postgres;

import dev.refinery.model.Project;
import dev.refinery.model.Source;
import java.util.List;
import java.util.Optional;

/** The replication slot and the publication of a source that the project no longer has. */
public record FormerSlot(String name, String address) {

  /**
   * Drops both through another source's connection. Returns false where no source has that
   * database, or the slot is being read.
   */
  public boolean drop(Project project) {
    List<Source> there =
        project.sources().stream()
            .filter(
                source -> source.postgres() != null && source.postgres().address().equals(address))
            .toList();
    if (there.stream()
        .anyMatch(source -> source.postgres() != null && source.postgres().slot().equals(name))) {
      // Another source has taken it over.
      return true;
    }
    Optional<Source> sibling = there.stream().findFirst();
    if (sibling.isEmpty()) {
      return false;
    }
    try (Database database = new Database(sibling.get())) {
      String row = " FROM pg_replication_slots WHERE slot_name = ?";
      database.first(
          "SELECT pg_drop_replication_slot(slot_name)"
              + row
              + " AND NOT active AND database = current_database()",
          name);
      return !database.exists("SELECT 1" + row, name)
          && database.executeIfPermitted("DROP PUBLICATION IF EXISTS " + Database.quote(name));
    }
  }
}
