package dev.refinery.job.plan;

import dev.refinery.lake.Json;
import dev.refinery.lake.Stamp;
import dev.refinery.model.Source;
import dev.refinery.model.stored.TableProperty;
import dev.refinery.schemas.fields.Traits;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.iceberg.Table;

/** A source's {@link Traits}, as a property of its table holds them. */
record StoredTraits(boolean hasRows, boolean placeholders, Set<String> exact, Set<String> cut) {

  /**
   * Raise this when some record comes to give another row or reject than it did. Sources are then
   * derived again from the records that the raw layer has.
   */
  private static final int RULES_VERSION = 2;

  static Map<String, String> properties(Source source, Traits traits) {
    StoredTraits stored =
        new StoredTraits(
            traits.hasRows(),
            traits.placeholders(),
            new TreeSet<>(traits.exact()),
            new TreeSet<>(traits.cut()));
    return Map.of(
        TableProperty.TRAITS.key(),
        Json.write(stored),
        TableProperty.DECODING.key(),
        decoding(source, traits));
  }

  static boolean areIn(Table table) {
    return TableProperty.TRAITS.isIn(table.properties());
  }

  static Traits of(Table table) {
    StoredTraits stored =
        Json.property(table, TableProperty.TRAITS, StoredTraits.class)
            .orElse(new StoredTraits(false, false, Set.of(), Set.of()));
    // First rows that fit the pins need no new plan, and only a plan sets the property.
    boolean hasRows = stored.hasRows || Stamp.newest(table).filter(it -> it.rows() > 0).isPresent();
    return new Traits(hasRows, stored.placeholders, stored.exact, stored.cut, List.of());
  }

  static String decoding(Source source, Traits traits) {
    return RULES_VERSION
        + (!source.evolve() && traits.hasRows() ? " closed" : "")
        + (traits.placeholders() ? " placeholders" : "");
  }

  static String decodingOf(Table table) {
    return TableProperty.DECODING.in(table.properties()).orElse("1");
  }
}
