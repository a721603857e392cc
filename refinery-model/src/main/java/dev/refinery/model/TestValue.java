package dev.refinery.model;

import java.util.List;
import java.util.Map;

/** A value as a test spells it. Only its column's type says what it means. */
public sealed interface TestValue {
  /** Of the key that it stands under, or else of the value itself. */
  Place place();

  /** No value. */
  record Null(Place place) implements TestValue {}

  /** A single value. One in quotes is text wherever no type is known. */
  record Scalar(Place place, String text, boolean quoted) implements TestValue {}

  /** An array. */
  record Items(Place place, List<TestValue> items) implements TestValue {}

  /** A row, a struct or a map. */
  record Fields(Place place, Map<String, TestValue> fields) implements TestValue {}
}
