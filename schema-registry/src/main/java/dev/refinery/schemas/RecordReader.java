package dev.refinery.schemas;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.jspecify.annotations.Nullable;

/**
 * One pass over a record, for decoding and for inference alike, so that the two cannot disagree
 * about what is rejected. Fields with a column are converted; the others are surveyed.
 */
final class RecordReader {
  static final int MAX_COLUMNS = 5_000;

  /** Bounds the memory that one record's null fields can take. */
  private static final int MAX_NAMES = 2 * MAX_COLUMNS;

  private static final Object[] NO_ROW = {};

  private final SourceFields fields;
  private final RecordFormat format;
  private final @Nullable Observations observations;
  private final JsonDocuments json = new JsonDocuments();
  private final Scalar scalar = new Scalar();

  /** Numbers records and objects, so that the marks on fields need no clearing. */
  private long serial;

  private long sights;
  private int spellingsMet;

  private byte[] document = {};
  private Encoding encoding = Encoding.JSON;
  private boolean keyOnly;
  private long recordSerial;
  private int names;
  private int addedColumns;
  private int valuesWithoutColumn;
  private int openArrays;

  /** Inside a value that is stored as JSON text, where fields are checked but get no column. */
  private boolean insideText;

  private @Nullable Field outgrown;

  RecordReader(SourceFields fields, RecordFormat format, @Nullable Observations observations) {
    this.fields = fields;
    this.format = format;
    this.observations = observations;
  }

  Decoded read(byte @Nullable [] key, byte @Nullable [] value, Landing landing) {
    keyOnly = false;
    try {
      String unreadable = landing.unreadable();
      if (unreadable != null) {
        throw new Fault(Fault.Rule.MALFORMED, unreadable);
      }
      Content content = format.open(key, value, landing);
      if (content instanceof Content.Row row) {
        return readDocument(row.document());
      } else if (content instanceof Content.Rejected rejected) {
        return new Decoded.Rejected(rejected.rule(), rejected.message());
      }
      keyOnly = true;
      requireKeyOfOwnFields();
      return readDocument(
          content instanceof Content.Delete delete
              ? delete.key()
              : TombstoneKey.of(key, landing.encoding(), fields, json));
    } catch (Fault fault) {
      return fault.rejected();
    } catch (IOException failure) {
      return JsonDocuments.faultOf(failure).rejected();
    }
  }

  /** Whether the last record was a delete that carries only its key. */
  boolean wasDelete() {
    return keyOnly;
  }

  private void requireKeyOfOwnFields() throws Fault {
    if (fields.key.isEmpty() || fields.key.size() < fields.source.key().size()) {
      throw new Fault(
          Fault.Rule.TOMBSTONE,
          "a record without a value is a delete, but source "
              + fields.source.name()
              + " has no `key` of its own fields to delete by");
    }
  }

  private Decoded readDocument(Document restated) throws IOException, Fault {
    byte[] bytes = restated.json();
    begin(bytes, restated.encoding());
    Object[] values = new Object[fields.root.width];
    try (JsonParser parser = json.open(bytes)) {
      if (parser.nextToken() != JsonToken.START_OBJECT) {
        String shown = Fault.excerpt(new String(bytes, UTF_8));
        throw new Fault(Fault.Rule.MALFORMED, "the record is not a JSON object: '" + shown + "'");
      }
      readObject(parser, fields.root, values);
      if (parser.nextToken() != null) {
        throw new Fault(Fault.Rule.MALFORMED, "there is more after the record's JSON object");
      }
    }
    requireKey();
    if (addedColumns > 0 && fields.columnCount() + addedColumns > MAX_COLUMNS) {
      if (observations != null) {
        observations.markFull();
      }
      throw tooWide();
    }
    if (outgrown != null) {
      String need = outgrown.hasColumn() ? " needs a wider type than bigint" : " has no column yet";
      return new Decoded.Outgrown("field " + outgrown.path() + need);
    }
    return keyOnly ? new Decoded.Tombstone(values) : new Decoded.Row(values);
  }

  private void begin(byte[] bytes, Encoding bytesEncoding) {
    if (spellingsMet > 4 * MAX_NAMES) {
      fields.root.forgetUnused();
      spellingsMet = 0;
    }
    document = bytes;
    encoding = bytesEncoding;
    recordSerial = ++serial;
    names = 0;
    addedColumns = 0;
    openArrays = 0;
    insideText = false;
    outgrown = null;
  }

  private void readObject(JsonParser parser, Field parent, @Nullable Object[] row)
      throws IOException, Fault {
    long object = ++serial;
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      Field field = parent.knownAs(name);
      if (field == null) {
        field = meet(parent, name);
      }
      if (field.namedIn == object) {
        throw new Fault(
            Fault.Rule.DUPLICATE_FIELD,
            "column "
                + field.path()
                + " is given twice, the second time as \""
                + Fault.excerpt(name)
                + '"');
      }
      if (field.namedIn < recordSerial && ++names > MAX_NAMES) {
        throw tooWide();
      }
      field.namedIn = object;
      JsonToken token = parser.nextToken();
      if (keyOnly && !field.leadsToKey) {
        parser.skipChildren();
      } else if (!isNull(parser, token)) {
        field.filledIn = object;
        Object value = readField(parser, token, field);
        if (field.hasColumn()) {
          row[field.slot] = value;
        }
      }
    }
    if (!keyOnly && !parent.requirements.isEmpty()) {
      requireFields(parent, object);
    }
  }

  private Field meet(Field parent, String spelling) throws Fault {
    if (spelling.codePoints().anyMatch(c -> Character.getType(c) == Character.SURROGATE)) {
      throw new Fault(Fault.Rule.MALFORMED, "a field's name is not valid Unicode");
    }
    spellingsMet++;
    Field field = parent.meet(spelling);
    if (field.firstSight == Long.MAX_VALUE) {
      field.firstSight = sights++;
      if (!field.hasColumn() && !field.namePinned && field.name.equalsIgnoreCase(spelling)) {
        field.name = spelling;
      }
    }
    return field;
  }

  private boolean isNull(JsonParser parser, JsonToken token) throws IOException {
    return token == JsonToken.VALUE_NULL
        || (encoding != Encoding.JSON
            && token == JsonToken.VALUE_STRING
            && parser.getTextLength() == 0);
  }

  private @Nullable Object readField(JsonParser parser, JsonToken token, Field field)
      throws IOException, Fault {
    if (field.scalarOnly) {
      if (token.isStructStart()) {
        throw Misfit.notScalar(field, shown(parser));
      }
      if (openArrays == 0 && !insideText) {
        field.keyedIn = recordSerial;
      }
    }
    ValueType type = field.type;
    if (type == null) {
      survey(parser, token, field, 0);
      return null;
    }
    Object value = convert(parser, token, field, type, 0);
    if (!field.hasColumn()) {
      sawValue(field, Evidence.ANY_KIND, 0);
    }
    return value;
  }

  private @Nullable Object convert(
      JsonParser parser, JsonToken token, Field field, ValueType type, int level)
      throws IOException, Fault {
    if (level < field.arrays) {
      if (token != JsonToken.START_ARRAY) {
        throw Misfit.ofShape(field, shown(parser));
      }
      List<@Nullable Object> elements = new ArrayList<>();
      openArrays++;
      for (JsonToken next = parser.nextToken();
          next != JsonToken.END_ARRAY;
          next = parser.nextToken()) {
        elements.add(isNull(parser, next) ? null : convert(parser, next, field, type, level + 1));
      }
      openArrays--;
      return new GenericArrayData(elements.toArray());
    }
    if (type.kind() == Kind.JSON && (encoding == Encoding.JSON || token.isStructStart())) {
      int start = tokenStart(parser);
      parser.skipChildren().finishToken();
      return textFrom(start, parser);
    }
    if (!token.isStructStart()) {
      return convertScalar(parser, token, field, type);
    }
    if (type.kind() == Kind.STRUCT && token == JsonToken.START_OBJECT) {
      Object[] row = new Object[field.width];
      readObject(parser, field, row);
      return GenericRowData.of(row);
    }
    if (type.kind() != Kind.STRING || field.typePinned) {
      throw Misfit.ofShape(field, shown(parser));
    }
    int start = tokenStart(parser);
    insideText = true;
    survey(parser, token, field, level);
    insideText = false;
    return textFrom(start, parser);
  }

  private @Nullable Object convertScalar(
      JsonParser parser, JsonToken token, Field field, ValueType type) throws IOException, Fault {
    scalar.load(parser, token, encoding);
    Object value = scalar.as(type, field.typePinned, field.patterns);
    boolean mayWiden = type.kind() == Kind.BIGINT && !field.typePinned;
    if (value == null) {
      int kinds = mayWiden ? scalar.kinds() & (Kind.DOUBLE.bit() | Kind.DECIMAL.bit()) : 0;
      if (kinds == 0) {
        throw Misfit.ofScalar(field, type, scalar);
      }
      outgrown = outgrown == null ? field : outgrown;
      note(field, kinds, field.arrays, true);
    } else if (observations != null && mayWiden && !Numeral.surelyFitsDouble((Long) value)) {
      note(field, scalar.kinds() & ~Kind.BIGINT.bit(), field.arrays, false);
    }
    return value;
  }

  /** Checks a value that has no column, and notes what kind of column it would need. */
  private void survey(JsonParser parser, JsonToken token, Field field, int level)
      throws IOException, Fault {
    if (token == JsonToken.START_ARRAY) {
      if (observations != null && !insideText) {
        observations.note(field, field.tentative.withArrays(level + 1));
      }
      openArrays++;
      for (JsonToken next = parser.nextToken();
          next != JsonToken.END_ARRAY;
          next = parser.nextToken()) {
        if (!isNull(parser, next)) {
          survey(parser, next, field, level + 1);
        }
      }
      openArrays--;
    } else if (token == JsonToken.START_OBJECT) {
      int valuesBefore = valuesWithoutColumn;
      boolean wasInsideText = insideText;
      insideText |= !field.evidence.allowsStruct();
      readObject(parser, field, NO_ROW);
      insideText = wasInsideText;
      if (valuesWithoutColumn == valuesBefore) {
        note(field, Kind.STRUCT.bit(), level, false);
      } else {
        sawValue(field, Kind.STRUCT.bit(), level);
      }
    } else {
      scalar.load(parser, token, encoding);
      scalar.requireWholeCharacters();
      boolean undecided = observations != null && field.tentative.kinds() != 0;
      sawValue(field, undecided ? scalar.kinds() : 0, level);
    }
  }

  private void sawValue(Field field, int kinds, int level) {
    valuesWithoutColumn++;
    if (!field.counted && field.addedIn != recordSerial) {
      field.addedIn = recordSerial;
      addedColumns++;
    }
    if (outgrown == null && !insideText && observations == null) {
      outgrown = field;
    }
    note(field, kinds, level, true);
  }

  private void note(Field field, int kinds, int level, boolean valued) {
    if (observations != null && !insideText) {
      observations.note(field, field.tentative.withValue(kinds, level, valued));
    }
  }

  private void requireKey() throws Fault {
    for (SourceFields.KeyPart part : fields.key) {
      boolean present = false;
      for (Field candidate : part.candidates()) {
        present |= candidate.keyedIn == recordSerial;
      }
      if (!present) {
        throw new Fault(Fault.Rule.NULL_KEY, "key column " + part.name() + " is missing or null");
      }
    }
  }

  private static void requireFields(Field parent, long object) throws Fault {
    for (Field.Requirement required : parent.requirements) {
      if (required.step().filledIn != object && required.literal().filledIn != object) {
        throw new Fault(
            Fault.Rule.REQUIRED,
            "column " + required.pin() + " is required, but is missing or null");
      }
    }
  }

  private static Fault tooWide() {
    return new Fault(
        Fault.Rule.TOO_LARGE,
        "the record would take the source past "
            + MAX_COLUMNS
            + " columns. Pin an object whose names keep changing as json");
  }

  private String shown(JsonParser parser) throws IOException {
    int start = tokenStart(parser);
    parser.skipChildren().finishToken();
    return Fault.excerpt(textFrom(start, parser).toString());
  }

  private static int tokenStart(JsonParser parser) {
    return (int) parser.currentTokenLocation().getByteOffset();
  }

  private StringData textFrom(int start, JsonParser parser) {
    int end = (int) parser.currentLocation().getByteOffset();
    return StringData.fromBytes(Arrays.copyOfRange(document, start, end));
  }
}
