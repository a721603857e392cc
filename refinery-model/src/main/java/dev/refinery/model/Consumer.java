package dev.refinery.model;

import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;

/**
 * A phase 2 job: tables over the pure tables, and where they go.
 *
 * @param every how long it waits between two updates while following; zero takes each commit
 */
public record Consumer(
    String name,
    Place place,
    List<Destination> destinations,
    List<DerivedTable> tables,
    Duration every) {

  Consumer only(Predicate<DerivedTable> table) {
    return new Consumer(name, place, destinations, tables.stream().filter(table).toList(), every);
  }
}
