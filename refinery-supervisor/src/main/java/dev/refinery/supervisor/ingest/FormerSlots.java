package dev.refinery.supervisor.ingest;

import com.google.common.collect.Sets;
import dev.refinery.ingest.postgres.FormerSlot;
import dev.refinery.lake.Lake;
import dev.refinery.lake.TableName;
import dev.refinery.model.Advice;
import dev.refinery.model.PostgresInput;
import dev.refinery.model.Project;
import dev.refinery.model.Source;
import dev.refinery.model.stored.TableProperty;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.UpdateProperties;

/**
 * Tells of each replication slot that the project has stopped naming. A removed source leaves no
 * credentials with which to drop its slot, so the commit log's properties remember what there was.
 */
public final class FormerSlots {
  private FormerSlots() {}

  /** Those that a removed source has had. */
  public static List<FormerSlot> of(Project project, Lake lake, String source) {
    return Stream.of(TableName.commits(project.name()), TableName.raw(project.name(), source))
        .flatMap(
            table ->
                TableProperty.SLOT.membersIn(lake.load(table).properties()).entrySet().stream())
        .filter(slot -> slot.getValue().equals(source))
        .map(slot -> parse(slot.getKey()))
        .distinct()
        .toList();
  }

  private static FormerSlot parse(String slotAndAddress) {
    String[] parts = slotAndAddress.split(" ", 2);
    return new FormerSlot(parts[0], parts[1]);
  }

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
      FormerSlot slot = parse(former);
      user.accept(PostgresInput.retirement(slot.name(), slot.address()));
      String source = Objects.requireNonNull(known.get(former));
      if (project.sources().stream().noneMatch(each -> each.name().equals(source))) {
        lake.find(TableName.raw(project.name(), source))
            .ifPresent(
                raw -> raw.updateProperties().set(TableProperty.SLOT.key(former), source).commit());
      }
      update.remove(TableProperty.SLOT.key(former));
    }
    named.forEach((slot, source) -> update.set(TableProperty.SLOT.key(slot), source));
    update.commit();
  }
}
