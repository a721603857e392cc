package dev.refinery.model;

import java.util.List;

/** A phase 2 job: tables over the pure tables, and where they go. */
public record Consumer(
    String name, Place place, List<Destination> destinations, List<DerivedTable> tables) {}
