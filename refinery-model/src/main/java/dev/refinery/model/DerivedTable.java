package dev.refinery.model;

import java.util.List;
import java.util.stream.Stream;

/**
 * A table defined by one SELECT, in phase 1 or in a consumer.
 *
 * @param key empty when equal rows may repeat
 * @param view whether it is not stored, so that its readers take its SQL as their own
 */
public record DerivedTable(
    String name,
    Place place,
    Sql sql,
    List<String> key,
    List<PartitionField> partitionBy,
    List<Rule> rules,
    List<Reference> references,
    List<Version> versions,
    boolean view) {

  /** A stored table. */
  public DerivedTable(
      String name,
      Place place,
      Sql sql,
      List<String> key,
      List<PartitionField> partitionBy,
      List<Rule> rules,
      List<Reference> references,
      List<Version> versions) {
    this(name, place, sql, key, partitionBy, rules, references, versions, false);
  }

  /** Its own, and those of its versions. */
  public Stream<String> names() {
    return Stream.concat(Stream.of(name), versions.stream().map(Version::name));
  }

  /** Whether this is one of its {@link #names}. */
  public boolean gives(String other) {
    return names().anyMatch(other::equals);
  }
}
