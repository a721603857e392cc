package dev.refinery.sql.plan;

import dev.refinery.model.DerivedTable;
import dev.refinery.sql.schema.Input;

/**
 * A table with {@code view: true} that has no mistake, and does not wait.
 *
 * @param input the view as the SQL of its readers is checked against it
 */
public record ViewPlan(DerivedTable definition, Input input) {

  public String name() {
    return definition.name();
  }
}
