package dev.refinery.schemas.fields;

/** One of the {@link Traits}, as the evidence on a field has it. */
@SuppressWarnings("EnumOrdinal") // Sets of them never leave memory.
public enum Trait {
  EXACT("has an integer that a double cannot carry"),
  CUT("has a time that is finer than a microsecond"),
  /** Of the root, for all its fields. */
  PLACEHOLDERS("has Debezium's placeholder for a value");

  public final String phrase;

  Trait(String phrase) {
    this.phrase = phrase;
  }

  int bit() {
    return 1 << ordinal();
  }
}
