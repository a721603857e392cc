package dev.refinery.supervisor.ingest;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.refinery.lake.Lake;
import dev.refinery.lake.TableName;
import dev.refinery.model.PostgresInput;
import dev.refinery.model.Project;
import dev.refinery.model.Source;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.iceberg.Table;
import org.apache.iceberg.UpdateProperties;

/**
 * Tells of each replication slot that the project has stopped naming. A removed source leaves no
 * credentials with which to drop its slot, so the commit log's properties remember what there was.
 */
final class FormerSlots {
  /** Followed by the slot's name, a space and its database's address. */
  private static final String PREFIX = "refinery.slot.";

  private FormerSlots() {}

  /** Must be called before a capture can create a slot. */
  static void report(Project project, Lake lake, Consumer<String> user) {
    Map<String, String> named = new HashMap<>();
    for (Source source : project.sources()) {
      PostgresInput input = source.postgres();
      if (input != null) {
        named.put(PREFIX + input.slot() + " " + input.address(), source.name());
      }
    }
    Table log = lake.load(TableName.commits(project.name()));
    Map<String, String> known = Maps.filterKeys(log.properties(), key -> key.startsWith(PREFIX));
    if (known.equals(named)) {
      return;
    }
    UpdateProperties update = log.updateProperties();
    for (String former : Sets.difference(known.keySet(), named.keySet())) {
      String[] slotAndAddress = former.substring(PREFIX.length()).split(" ", 2);
      user.accept(PostgresInput.retirement(slotAndAddress[0], slotAndAddress[1]));
      update.remove(former);
    }
    named.forEach(update::set);
    update.commit();
  }
}
