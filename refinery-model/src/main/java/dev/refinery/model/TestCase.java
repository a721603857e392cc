package dev.refinery.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One test of a project: the rows that a table should have, given those of what it reads.
 *
 * @param rejects null where the table's rejects are not compared
 */
public record TestCase(
    String name,
    Place place,
    TestValue.Scalar table,
    List<Given> given,
    List<TestValue.Fields> expected,
    @Nullable List<TestValue.Fields> rejects) {

  /** The rows of one table. */
  public record Given(String table, Place place, List<TestValue.Fields> rows) {}
}
