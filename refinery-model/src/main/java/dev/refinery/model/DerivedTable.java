package dev.refinery.model;

import java.util.List;

/**
 * A table defined by one SELECT, in phase 1 or in a consumer.
 *
 * @param key empty when equal rows may repeat
 */
public record DerivedTable(
    String name,
    Place place,
    Sql sql,
    List<String> key,
    List<PartitionField> partitionBy,
    List<Rule> rules,
    List<Reference> references) {

  /** A table with no rules or references. */
  public DerivedTable(
      String name, Place place, Sql sql, List<String> key, List<PartitionField> partitionBy) {
    this(name, place, sql, key, partitionBy, List.of(), List.of());
  }
}
