package dev.refinery.model;

import java.time.Duration;
import java.util.List;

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
    Duration every) {}
