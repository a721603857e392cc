package dev.refinery.schemas;

/**
 * What a run's records say about one field. The order in which they come makes no difference.
 *
 * @param kinds the kinds that suit every value so far; where none does, the field is text
 * @param shallowest the fewest arrays around a scalar or an object
 * @param arrays the most arrays inside one another
 * @param valued whether the field needs a column or, if it has one, a wider one
 */
record Evidence(int kinds, int shallowest, int arrays, boolean valued) {
  static final int ANY_KIND = -1;
  static final Evidence NONE = new Evidence(ANY_KIND, Integer.MAX_VALUE, 0, false);

  /** Returns this very instance when there is nothing new. */
  Evidence withValue(int suitedKinds, int level, boolean hasValue) {
    if ((kinds & suitedKinds) == kinds && level >= shallowest && (valued || !hasValue)) {
      return this;
    }
    return new Evidence(
        kinds & suitedKinds, Math.min(shallowest, level), arrays, valued || hasValue);
  }

  Evidence withArrays(int nesting) {
    return nesting <= arrays ? this : new Evidence(kinds, shallowest, nesting, valued);
  }

  /** Whether the field has been nothing but objects, all inside equally many arrays. */
  boolean allowsStruct() {
    return (kinds & Kind.STRUCT.bit()) != 0 && arrays <= shallowest;
  }

  Kind kind() {
    return kinds == 0 || arrays > shallowest ? Kind.STRING : Kind.preferred(kinds);
  }

  /** The kind of a bigint column. If nothing suits all values, its integers come first. */
  Kind widenedBigint() {
    if (!valued) {
      return Kind.BIGINT;
    }
    return kind() == Kind.DOUBLE ? Kind.DOUBLE : Kind.DECIMAL;
  }
}
