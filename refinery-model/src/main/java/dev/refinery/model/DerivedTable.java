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
    List<Reference> references,
    List<Version> versions) {

  /** Whether this is its name, or that of one of its versions. */
  public boolean gives(String other) {
    return name.equals(other) || versions.stream().anyMatch(each -> each.name().equals(other));
  }
}
