package dev.refinery.schemas;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import dev.refinery.model.Source;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Converts a string, number or boolean for its column, or notes what column it would need. */
final class ScalarReader {
  private static final ValueType TEXT = ValueType.of(Kind.STRING);

  private final Growth growth;
  private final Declarations declarations;
  private final Scalar scalar = new Scalar();

  /** Whether bytes are known to come in Base64 even where no schema or pin says so. */
  private final boolean base64;

  ScalarReader(Growth growth, Declarations declarations, Source.Format format) {
    base64 = format == Source.Format.DEBEZIUM_JSON;
    this.growth = growth;
    this.declarations = declarations;
  }

  /** Null where the column has to widen first. */
  @Nullable Object convert(JsonParser parser, Encoding encoding, Field field, ValueType type)
      throws IOException, Fault {
    ValueType written = declarations.of(field);
    scalar.load(parser, encoding, written);
    if (field.leadsToKey
        && !field.typePinned
        && type.kind().isNumber()
        && scalar.isAmbiguousKey()) {
      throw Misfit.ofAmbiguousKey(field, scalar.shown());
    }
    Object value =
        written == null && field.numberPattern == null
            ? scalar.asSpelled(type, field.typePinned, field.patterns)
            : convertUnusual(field, written == null ? type : requireNonNull(field.readAs));
    if (value == null && base64 && written == null && type.kind() == Kind.BYTES) {
      value = scalar.as(type, true, null);
    }
    if (value == null) {
      widen(field, type, written != null);
    } else if (growth.isInferring()) {
      noteLongInteger(field, type, value);
    }
    return value;
  }

  /** Apart, so that the path of plain JSON stays small enough to be inlined. */
  private @Nullable Object convertUnusual(Field field, ValueType type) throws Fault {
    if (field.numberPattern != null && !scalar.respell(field.numberPattern)) {
      throw Misfit.ofPattern(field, field.numberPattern, scalar.shown(), !growth.isInferring());
    }
    return scalar.as(type, field.typePinned, field.patterns);
  }

  /** An integer that a double might not carry speaks against widening to one. */
  private void noteLongInteger(Field field, ValueType type, Object value) {
    if (type.kind() == Kind.BIGINT
        && !field.typePinned
        && value instanceof Long integer
        && !Numeral.surelyFitsDouble(integer)) {
      growth.note(field, scalar.kinds() & ~Kind.BIGINT.bit(), field.arrays, false);
    }
  }

  private void widen(Field field, ValueType type, boolean declared) throws Fault {
    int suited = field.typePinned ? 0 : scalar.kinds();
    int wider = declared ? 0 : suited & type.kind().widerKinds();
    if (wider != 0) {
      growth.needsWiderColumn(field);
      growth.note(field, wider, field.arrays, true);
      return;
    }
    Fault misfit = Misfit.ofScalar(field, type, scalar, !growth.isInferring());
    boolean mayFitLater =
        !field.typePinned
            && type.hasWider()
            && scalar.isNumber()
            && (declared || type.kind() != Kind.BIGINT);
    if (!mayFitLater) {
      throw misfit;
    }
    growth.misfitsForNow(misfit);
  }

  void survey(JsonParser parser, Encoding encoding, Field field, int level)
      throws IOException, Fault {
    ValueType written = declarations.of(field);
    scalar.load(parser, encoding, written);
    scalar.requireWholeCharacters();
    if (written == null) {
      boolean undecided = growth.isInferring() && field.tentative.kinds() != 0;
      boolean typed = undecided && !(field.leadsToKey && scalar.isAmbiguousKey());
      growth.needsColumn(field, typed ? scalar.kinds() : 0, level);
      if (growth.isInferring() && field.tentative.kinds() == 0) {
        field.lookalike = field.lookalike == null ? new Lookalike() : field.lookalike;
        if (field.lookalike.wantsMore()) {
          field.lookalike.see(scalar.trimmed());
        }
      }
      return;
    }
    // Text keeps what is too fine or too far for a column of the declared type.
    if (written.kind().isTemporal()
        && growth.isInferring()
        && scalar.as(written, false, null) == null) {
      growth.noteDeclared(field, TEXT);
    }
    growth.needsColumn(field, Evidence.ANY_KIND, level);
  }

  /** The key of a map's entry, which the parser has as a field's name. */
  Object key(JsonParser parser, Field field, Kind kind) throws IOException, Fault {
    scalar.load(parser, Encoding.JSON, null);
    Object key = scalar.as(ValueType.of(kind), true, null);
    if (key == null) {
      throw Misfit.ofKey(field, kind, scalar.shown());
    }
    return key;
  }
}
