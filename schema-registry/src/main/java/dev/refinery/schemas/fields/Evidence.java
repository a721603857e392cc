package dev.refinery.schemas.fields;

import dev.refinery.schemas.values.Kind;
import dev.refinery.schemas.values.ValueType;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a run's records say about one field. The order in which they come makes no difference.
 *
 * @param kinds the kinds that suit every value without a declared type; where none does, the field
 *     is text
 * @param shallowest the fewest arrays around a scalar or an object
 * @param arrays the most arrays inside one another
 * @param valued whether values need a column or, if there is one, a wider one
 * @param declared the type that holds all the declared ones, other than structs
 * @param traits a set of {@link Trait}s
 */
public record Evidence(
    int kinds,
    int shallowest,
    int arrays,
    boolean valued,
    @Nullable ValueType declared,
    int traits) {
  public static final int ANY_KIND = -1;
  static final Evidence NONE = new Evidence(ANY_KIND, Integer.MAX_VALUE, 0, false, null, 0);
  private static final ValueType TEXT = ValueType.of(Kind.STRING);

  /** Like the other such methods, returns this very instance when there is nothing new. */
  public Evidence withValue(int suitedKinds, int level, boolean hasValue) {
    if ((kinds & suitedKinds) == kinds && level >= shallowest && (valued || !hasValue)) {
      return this;
    }
    return new Evidence(
        kinds & suitedKinds,
        Math.min(shallowest, level),
        arrays,
        valued || hasValue,
        declared,
        traits);
  }

  public Evidence withArrays(int nesting) {
    return nesting <= arrays
        ? this
        : new Evidence(kinds, shallowest, nesting, valued, declared, traits);
  }

  public Evidence withDeclared(ValueType type) {
    ValueType both =
        declared == null ? type : Objects.requireNonNullElse(declared.join(type), TEXT);
    return both.equals(declared)
        ? this
        : new Evidence(kinds, shallowest, arrays, valued, both, traits);
  }

  public Evidence with(Trait trait) {
    return has(trait)
        ? this
        : new Evidence(kinds, shallowest, arrays, valued, declared, traits | trait.bit());
  }

  public boolean has(Trait trait) {
    return (traits & trait.bit()) != 0;
  }

  boolean hasSeenValue() {
    return shallowest != NONE.shallowest || declared != null;
  }

  /** Whether the field has been nothing but objects, all inside equally many arrays. */
  public boolean allowsStruct() {
    return suits(Kind.STRUCT) && arrays <= shallowest && declared == null;
  }

  /** The type of a new column. */
  public ValueType type() {
    if (arrays > shallowest
        || (declared != null && declared.kind().isFloating() && has(Trait.EXACT))) {
      return TEXT;
    } else if (declared == null) {
      return kinds == 0 || kinds == ANY_KIND ? TEXT : ValueType.of(Kind.preferred(kinds));
    } else if (kinds == ANY_KIND || suits(declared.kind())) {
      return declared;
    }
    return switch (declared.kind()) {
      case INT, BIGINT -> firstSuited(Kind.BIGINT, Kind.DECIMAL, Kind.DOUBLE);
      case FLOAT -> firstSuited(Kind.DOUBLE);
      // Inference never chooses these, so the values are left to fit or not.
      case DECIMAL -> suits(Kind.DOUBLE) ? declared : TEXT;
      case BYTES, TIME -> kinds == 0 ? declared : TEXT;
      default -> TEXT;
    };
  }

  /** How many arrays a new column's values are inside. */
  int nesting() {
    return Math.min(shallowest, arrays);
  }

  /** The type that a column is asked to have now. */
  ValueType widened(ValueType column) {
    ValueType type = declared == null ? column : declared;
    if (!valued) {
      return type;
    }
    return switch (type.kind()) {
      case INT, BIGINT -> ValueType.of(kinds == 0 ? Kind.DOUBLE : Kind.preferred(kinds));
      case FLOAT -> ValueType.of(Kind.DOUBLE);
      default -> type;
    };
  }

  private boolean suits(Kind kind) {
    return (kinds & kind.bit()) != 0;
  }

  private ValueType firstSuited(Kind... candidates) {
    return Arrays.stream(candidates)
        .filter(this::suits)
        .findFirst()
        .map(ValueType::of)
        .orElse(TEXT);
  }
}
