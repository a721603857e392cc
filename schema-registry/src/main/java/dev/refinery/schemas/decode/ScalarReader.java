package dev.refinery.schemas.decode;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import dev.refinery.model.Source;
import dev.refinery.schemas.fields.Evidence;
import dev.refinery.schemas.fields.Field;
import dev.refinery.schemas.fields.Lookalike;
import dev.refinery.schemas.fields.Misfit;
import dev.refinery.schemas.fields.SourceFields;
import dev.refinery.schemas.fields.Trait;
import dev.refinery.schemas.record.Encoding;
import dev.refinery.schemas.record.Fault;
import dev.refinery.schemas.values.CellSpelling;
import dev.refinery.schemas.values.Kind;
import dev.refinery.schemas.values.Numeral;
import dev.refinery.schemas.values.Scalar;
import dev.refinery.schemas.values.ValueType;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Converts a string, number or boolean for its column, or notes what column it would need. */
final class ScalarReader {
  private static final ValueType TEXT = ValueType.of(Kind.STRING);

  /** Holds an unsigned integer of 64 bits. */
  private static final ValueType UNSIGNED = ValueType.decimal(20, 0);

  private final SourceFields fields;
  private final Growth growth;
  private final Declarations declarations;
  private final Scalar scalar = new Scalar();

  /** Whether bytes are known to come in Base64 even where no schema or pin says so. */
  private final boolean base64;

  ScalarReader(SourceFields fields, Growth growth, Declarations declarations) {
    this.fields = fields;
    base64 = fields.source.format() == Source.Format.DEBEZIUM_JSON;
    this.growth = growth;
    this.declarations = declarations;
  }

  /** Null where the column has to widen first. */
  @Nullable Object convert(JsonParser parser, Encoding encoding, Field field, ValueType type)
      throws IOException, Fault {
    ValueType written = declarations.of(field);
    scalar.load(parser, encoding, written, field.leadsToKey);
    if (field.spelled != null && takesFileSpelling(field, type.kind())) {
      scalar.respell(field.spelling());
    }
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
      widen(field, type, written);
    } else if (value instanceof Long integer) {
      if (!Numeral.surelyFitsDouble(integer)) {
        noteIfExact(field);
      }
    } else if (scalar.wasCut()) {
      growth.shows(field, Trait.CUT);
    } else if (field.orderPins != null && growth.isInferring()) {
      field.orderPins.see(scalar);
    }
    return value;
  }

  /** Text stays as it is written, and a pin's pattern wins. */
  private static boolean takesFileSpelling(Field field, Kind column) {
    return (column.isNumber() || column.isTemporal())
        && field.patterns == null
        && field.numberPattern == null;
  }

  /** Apart, so that the path of plain JSON stays small enough to be inlined. */
  private @Nullable Object convertUnusual(Field field, ValueType type) throws Fault {
    if (field.numberPattern != null && !scalar.respell(field.numberPattern)) {
      throw Misfit.ofPattern(field, field.numberPattern, scalar.shown(), !growth.isInferring());
    }
    return scalar.as(type, field.typePinned, field.patterns);
  }

  private void noteIfExact(Field field) {
    if (!field.typePinned && !field.staysExact() && isBeyondDouble(scalar.kinds())) {
      growth.shows(field, Trait.EXACT);
    }
  }

  /** Whether a value that suits these kinds is an integer that a double cannot carry. */
  private static boolean isBeyondDouble(int kinds) {
    return (kinds & (Kind.DECIMAL.bit() | Kind.DOUBLE.bit())) == Kind.DECIMAL.bit();
  }

  private void widen(Field field, ValueType type, @Nullable ValueType written) throws Fault {
    ValueType wider = field.typePinned ? null : widerType(type, written);
    if (wider != null && !fields.mayWiden(field, wider.kind())) {
      growth.refuses(Misfit.ofWidening(field, type, scalar, fields.closed));
      return;
    } else if (wider != null && written == null) {
      growth.needsWiderColumn(field);
      growth.note(field, scalar.kinds() & type.kind().widerKinds(), field.arrays, true);
      noteIfExact(field);
      return;
    } else if (wider != null && written != null && !typeNeeded(written).equals(written)) {
      growth.needsWiderColumn(field);
      growth.noteDeclared(field, wider);
      return;
    }
    Fault misfit = Misfit.ofScalar(field, type, scalar, !growth.isInferring());
    boolean mayFitLater =
        !field.typePinned
            && type.hasWider()
            && scalar.isNumber()
            && (written != null || type.kind() != Kind.BIGINT);
    if (!mayFitLater) {
      throw misfit;
    }
    growth.misfitsForNow(misfit);
  }

  /** The nearest type that a column could widen to for this value; null if there is none. */
  private @Nullable ValueType widerType(ValueType type, @Nullable ValueType written) {
    if (written != null) {
      ValueType both = type.join(typeNeeded(written));
      return type.equals(both) ? null : both;
    }
    int kinds = scalar.kinds() & type.kind().widerKinds();
    return kinds == 0 ? null : ValueType.of(Kind.preferred(kinds));
  }

  /** A database's unsigned bigint is declared as a bigint, which nearly all its values fit. */
  private ValueType typeNeeded(ValueType written) {
    int integers = Kind.BIGINT.bit() | Kind.DECIMAL.bit();
    return written.kind() == Kind.BIGINT && (scalar.kinds() & integers) == Kind.DECIMAL.bit()
        ? UNSIGNED
        : written;
  }

  void scan(JsonParser parser, Encoding encoding, Field field, int level)
      throws IOException, Fault {
    ValueType written = declarations.of(field);
    scalar.load(parser, encoding, written, field.leadsToKey);
    scalar.requireWholeCharacters();
    if (written == null) {
      boolean undecided = growth.isInferring() && field.tentative.kinds() != 0;
      scalar.respell(undecided ? field.spelling() : null);
      boolean typed = undecided && !(field.leadsToKey && scalar.isAmbiguousKey());
      int kinds = typed ? scalar.kinds() : 0;
      growth.needsColumn(field, kinds, level);
      if (kinds != 0 && scalar.wasCut()) {
        growth.shows(field, Trait.CUT);
      } else if (isBeyondDouble(kinds)) {
        noteIfExact(field);
      }
      // Where the file's spelling is settled, a pattern is not what keeps the field text.
      CellSpelling spelling = field.spelling();
      if (growth.isInferring()
          && field.tentative.kinds() == 0
          && (spelling == null || !spelling.restates())) {
        field.lookalike = field.lookalike == null ? new Lookalike() : field.lookalike;
        if (field.lookalike.wantsMore()) {
          field.lookalike.see(scalar.asWritten());
        }
      }
      return;
    }
    if (growth.isInferring()) {
      scanDeclared(field, written);
    }
    growth.needsColumn(field, Evidence.ANY_KIND, level);
  }

  private void scanDeclared(Field field, ValueType written) throws Fault {
    if (written.kind() == Kind.BIGINT) {
      noteIfExact(field);
      growth.noteDeclared(field, typeNeeded(written));
    } else if (written.kind().isTemporal() && scalar.as(written, false, null) == null) {
      // Text keeps what a column of the declared type cannot.
      growth.noteDeclared(field, TEXT);
    } else if (scalar.wasCut()) {
      growth.shows(field, Trait.CUT);
    }
  }

  /** The key of a map's entry, which the parser has as a field's name. */
  Object key(JsonParser parser, Field field, Kind kind) throws IOException, Fault {
    scalar.load(parser, Encoding.JSON, null, true);
    Object key = scalar.as(ValueType.of(kind), true, null);
    if (key == null) {
      throw Misfit.ofKey(field, kind, scalar.shown());
    }
    return key;
  }
}
