package dev.refinery.schemas.fields;

import java.io.Serializable;
import java.util.List;
import java.util.Set;

/**
 * What a source's records have shown besides its columns. Decoding depends on both, so a record
 * that shows a new trait is {@code Decoded.Outgrown}, like one with a new field.
 *
 * @param hasRows whether a record has held a row; from then on, the columns grow within limits
 * @param placeholders whether a flattened change event has lacked a value
 * @param exact the paths of the columns that have held an integer which a double cannot carry
 * @param cut the paths of the columns that have had a time finer than a microsecond
 * @param doubts the settings that must change before its records can be applied
 */
public record Traits(
    boolean hasRows, boolean placeholders, Set<String> exact, Set<String> cut, List<Doubt> doubts)
    implements Serializable {
  public static final Traits NONE = new Traits(false, false, Set.of(), Set.of(), List.of());

  /**
   * A setting under which the records could give a wrong table.
   *
   * @param remedy completes the sentence "The source waits for ..."
   */
  public record Doubt(String setting, String remedy) implements Serializable {}

  public Traits withRows(boolean any) {
    return new Traits(any, placeholders, exact, cut, doubts);
  }
}
