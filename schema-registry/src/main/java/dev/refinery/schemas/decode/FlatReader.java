package dev.refinery.schemas.decode;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.refinery.model.Source;
import dev.refinery.schemas.decode.debezium.Placeholder;
import dev.refinery.schemas.decode.json.FlatJson;
import dev.refinery.schemas.fields.Field;
import dev.refinery.schemas.fields.SourceFields;
import dev.refinery.schemas.fields.Trait;
import dev.refinery.schemas.fields.Traits;
import dev.refinery.schemas.record.Document;
import dev.refinery.schemas.record.Fault;
import dev.refinery.schemas.values.Kind;
import dev.refinery.schemas.values.Numeral;
import dev.refinery.schemas.values.Scalar;
import dev.refinery.schemas.values.ValueType;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.binary.BinaryStringData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * A short cut past the {@link DocumentReader} for a {@link FlatJson} record whose every value fits
 * a column of its exact name. It leaves any other record to that reader, which gives the same row
 * for those that this one takes.
 */
public final class FlatReader {
  /** Longer numbers and times are rare, and a number of over 1,000 digits is an error. */
  private static final int SCALAR_CHARS_MAX = 40;

  private static final int MISSES_BEFORE_REST = 16;
  private static final int RESTING_RECORDS = 1000;
  private static final Set<Kind> KINDS =
      EnumSet.of(
          Kind.STRING,
          Kind.BOOLEAN,
          Kind.INT,
          Kind.BIGINT,
          Kind.DECIMAL,
          Kind.DOUBLE,
          Kind.DATE,
          Kind.TIMESTAMP,
          Kind.INSTANT);

  private static final class Column {
    final Field field;
    final ValueType type;
    final byte[] spelling;

    /** What came after it in the last record, as producers keep their order of fields. */
    @Nullable Column next;

    long namedIn;

    Column(Field field, ValueType type) {
      this.field = field;
      this.type = type;
      spelling = ('"' + field.name + "\":").getBytes(UTF_8);
    }
  }

  private final Map<String, Column> columns = new HashMap<>();
  private final List<Field> needed = new ArrayList<>();
  private final int width;
  private final FlatJson json = new FlatJson();
  private final Scalar scalar = new Scalar();
  private final char[] chars = new char[SCALAR_CHARS_MAX];
  private @Nullable Column first;

  /** The record, whose bytes its texts share. */
  private MemorySegment[] segments = {};

  private long serial;
  private int misses;

  public FlatReader(Source source, RowType recorded, Traits traits) {
    SourceFields fields = new SourceFields(source, recorded, traits);
    width = fields.root.width;
    for (String name : recorded.getFieldNames()) {
      Field field = fields.root.meet(name);
      ValueType type = field.type;
      if (field.hasColumn()
          && field.name.equals(name)
          && name.matches("[ -~&&[^\"\\\\]]{1,100}")
          && field.arrays == 0
          && field.patterns == null
          && field.numberPattern == null
          && field.orderPins == null
          && type != null
          && KINDS.contains(type.kind())) {
        columns.put(name, new Column(field, type));
      }
    }
    fields.key.forEach(part -> needed.add(part.candidates().get(0)));
    fields.root.requirements.forEach(required -> needed.add(required.literal()));
    if (source.format() != Source.Format.JSON
        || !columns.values().stream().map(column -> column.field).toList().containsAll(needed)) {
      columns.clear();
    }
  }

  /** The record's values, or null. */
  Object @Nullable [] read(byte[] record) {
    Object[] values = new Object[width];
    segments = new MemorySegment[] {MemorySegmentFactory.wrap(record)};
    if (!tryToScan(record, values)) {
      return null;
    }
    for (Field field : needed) {
      if (values[field.slot] == null) {
        return null;
      }
    }
    return values;
  }

  /** True only if the record, accepted or not, would leave the columns as they are. */
  public boolean addsNothing(byte[] record) {
    return tryToScan(record, null);
  }

  /** A source whose records are of another sort should not pay for each to be begun twice. */
  private boolean tryToScan(byte[] record, @Nullable Object @Nullable [] values) {
    if (misses >= MISSES_BEFORE_REST) {
      misses = (misses + 1) % RESTING_RECORDS;
      return false;
    }
    boolean scanned = record.length <= Document.MAX_BYTES && scan(record, values);
    misses = scanned ? 0 : misses + 1;
    return scanned;
  }

  private boolean scan(byte[] record, @Nullable Object @Nullable [] values) {
    if (!json.open(record)) {
      return false;
    }
    serial++;
    Column column = null;
    do {
      column = nextColumn(column);
      if (column == null || column.namedIn == serial) {
        return false;
      }
      column.namedIn = serial;
      FlatJson.Token token = json.nextValue();
      if (token == FlatJson.Token.OTHER) {
        return false;
      } else if (token != FlatJson.Token.NULL) {
        boolean quoted = token == FlatJson.Token.TEXT;
        if (quoted && Placeholder.isAt(record, json.start, json.end)) {
          return false;
        } else if (values == null ? !isUsual(column, quoted) : !store(column, quoted, values)) {
          return false;
        }
      }
    } while (json.take(','));
    return json.close();
  }

  private @Nullable Column nextColumn(@Nullable Column previous) {
    Column expected = previous == null ? first : previous.next;
    if (expected != null && json.takeName(expected.spelling)) {
      return expected;
    }
    Column found = columns.get(json.nextName());
    if (previous == null) {
      first = found;
    } else {
      previous.next = found;
    }
    return found;
  }

  private boolean store(Column column, boolean quoted, @Nullable Object[] values) {
    Object value;
    if (quoted && column.type.kind() == Kind.STRING) {
      value = BinaryStringData.fromAddress(segments, json.start, json.end - json.start);
    } else {
      try {
        value = load(quoted) ? scalar.as(column.type, column.field.typePinned, null) : null;
      } catch (Fault fault) {
        return false;
      }
      if (showsNewTrait(column.field, value)) {
        return false;
      }
    }
    values[column.field.slot] = value;
    return value != null;
  }

  /** True also where only the other reader can tell. */
  private boolean showsNewTrait(Field field, @Nullable Object value) {
    return value instanceof Long integer
        ? !Numeral.surelyFitsDouble(integer) && !field.typePinned && !field.staysExact()
        : scalar.wasCut() && (field.leadsToKey || !field.evidence.has(Trait.CUT));
  }

  /** Whether the value suits its column, and shows no new trait. */
  private boolean isUsual(Column column, boolean quoted) {
    Kind kind = column.type.kind();
    Field field = column.field;
    if (kind == Kind.STRING || (field.typePinned && !kind.isTemporal())) {
      return true;
    }
    int kinds = kind.bit() | (kind == Kind.BIGINT && !field.staysExact() ? Kind.DOUBLE.bit() : 0);
    return kind != Kind.DECIMAL
        && load(quoted)
        && ((scalar.kinds() & kinds) == kinds || (field.typePinned && scalar.kinds() != 0))
        && !showsNewTrait(field, null);
  }

  private boolean load(boolean quoted) {
    int length = json.end - json.start;
    if (length > chars.length) {
      return false;
    }
    for (int i = 0; i < length; i++) {
      chars[i] = (char) json.bytes[json.start + i];
    }
    scalar.load(chars, 0, length, quoted);
    return true;
  }
}
