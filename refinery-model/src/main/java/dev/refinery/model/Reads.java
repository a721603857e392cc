package dev.refinery.model;

import java.util.List;

/** All the sources, tables of phase 1 and versions that a consumer's SQL may read. */
public record Reads(Place place, List<String> names) {}
