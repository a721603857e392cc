package dev.refinery.model;

import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A job after phase 1: tables over phase 1's tables, and where they go.
 *
 * @param definitions all under its {@code tables}, stored or not
 * @param every how long it waits between two updates while following; zero takes each commit
 * @param reads null where it may read all of phase 1
 */
public record Consumer(
    String name,
    Place place,
    List<DestinationSpec> destinations,
    List<DerivedTable> definitions,
    Duration every,
    @Nullable Reads reads) {

  /** Those that are stored and delivered. */
  public List<DerivedTable> tables() {
    return definitions.stream().filter(table -> !table.view()).toList();
  }

  /** The name under which {@link Problems} knows them. */
  public String describeDestinations() {
    return "the destinations of " + name;
  }

  /** Without {@code reads}, whose names a part of the project may lack. */
  Consumer only(Predicate<DerivedTable> table) {
    return new Consumer(
        name, place, destinations, definitions.stream().filter(table).toList(), every, null);
  }
}
