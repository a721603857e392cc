package dev.refinery.supervisor.ingest;

import com.google.common.collect.Sets;
import dev.refinery.lake.Lake;
import dev.refinery.lake.TableName;
import dev.refinery.model.Advice;
import dev.refinery.model.PostgresInput;
import dev.refinery.model.Project;
import dev.refinery.model.Source;
import dev.refinery.model.stored.TableProperty;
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

  private FormerSlots() {}

  /** Must be called before a capture can create a slot. */
  static void report(Project project, Lake lake, Consumer<Advice> user) {
    Map<String, String> named = new HashMap<>();
    for (Source source : project.sources()) {
      PostgresInput input = source.postgres();
      if (input != null) {
        named.put(input.slot() + " " + input.address(), source.name());
      }
    }
    Table log = lake.load(TableName.commits(project.name()));
    Map<String, String> known = TableProperty.SLOT.membersIn(log.properties());
    if (known.equals(named)) {
      return;
    }
    UpdateProperties update = log.updateProperties();
    for (String former : Sets.difference(known.keySet(), named.keySet())) {
      String[] slotAndAddress = former.split(" ", 2);
      user.accept(PostgresInput.retirement(slotAndAddress[0], slotAndAddress[1]));
      update.remove(TableProperty.SLOT.key(former));
    }
    named.forEach((slot, source) -> update.set(TableProperty.SLOT.key(slot), source));
    update.commit();
  }
}
