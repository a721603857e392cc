package dev.refinery.schemas.decode;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.refinery.schemas.decode.debezium.Placeholder;
import dev.refinery.schemas.decode.json.JsonDocuments;
import dev.refinery.schemas.decode.json.JsonTree;
import dev.refinery.schemas.fields.Evidence;
import dev.refinery.schemas.fields.Field;
import dev.refinery.schemas.fields.Misfit;
import dev.refinery.schemas.fields.SourceFields;
import dev.refinery.schemas.fields.SourceSpellings;
import dev.refinery.schemas.fields.Trait;
import dev.refinery.schemas.record.ChangeTimes;
import dev.refinery.schemas.record.Decoded;
import dev.refinery.schemas.record.Document;
import dev.refinery.schemas.record.Encoding;
import dev.refinery.schemas.record.Fault;
import dev.refinery.schemas.values.CellSpelling;
import dev.refinery.schemas.values.Kind;
import dev.refinery.schemas.values.MissingMarks;
import dev.refinery.schemas.values.ValueType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * One pass over a {@link Document}, for decoding and for inference alike, so that the two cannot
 * disagree about what is rejected. Fields with a column are converted; the others are noted as
 * evidence.
 */
final class DocumentReader {
  /** Bounds the memory that one record's null fields can take. */
  private static final int MAX_NAMES = 2 * Growth.MAX_COLUMNS;

  private static final Object[] NO_ROW = {};

  private final SourceFields fields;
  private final Growth growth;
  private final JsonDocuments json;
  private final Declarations declarations;
  private final ScalarReader scalars;
  private final Requirements requirements;

  /** Whether a document may still have Debezium's placeholders, which its own format takes out. */
  private final boolean flattened;

  private final List<String> lacking = new ArrayList<>();

  /** Numbers records and objects, so that the marks on fields need no clearing. */
  private long serial;

  private byte[] document = {};
  private Encoding encoding = Encoding.JSON;
  private boolean keyOnly;
  private List<String> unavailable = List.of();
  private long recordSerial;
  private int names;
  private int openArrays;

  DocumentReader(SourceFields fields, Growth growth, JsonDocuments json) {
    this.fields = fields;
    this.growth = growth;
    this.json = json;
    declarations = new Declarations(fields, growth);
    scalars = new ScalarReader(fields, growth, declarations);
    requirements = new Requirements(fields);
    flattened = !fields.source.format().isDebezium();
  }

  /** The fields named in {@code notSent} count as present where they are required. */
  Decoded row(Document row, List<String> notSent) throws IOException, Fault {
    keyOnly = false;
    unavailable = notSent;
    return read(row);
  }

  /** Reads only the key's fields, as a {@link Decoded.Tombstone}. */
  Decoded key(Document key) throws IOException, Fault {
    keyOnly = true;
    return read(key);
  }

  /** For a declaration that comes without a row. Null if the columns are as it needs them. */
  @Nullable Decoded declare(@Nullable RowType columns) throws Fault {
    begin(document, Encoding.JSON);
    declarations.apply(columns, false);
    return growth.finish();
  }

  private Decoded read(Document restated) throws IOException, Fault {
    byte[] bytes = restated.json();
    begin(bytes, restated.encoding());
    declarations.apply(restated.declared(), keyOnly);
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
    Decoded.Rejected unlessDelete = requirements.finish(values);
    Decoded unfit = growth.finish();
    if (unfit != null) {
      return unfit;
    }
    if (keyOnly) {
      return new Decoded.Tombstone(values);
    }
    Decoded.Row row = new Decoded.Row(values, unlessDelete);
    return lacking.isEmpty()
        ? row
        : new Decoded.Change(row, List.copyOf(lacking), false, null, ChangeTimes.UNKNOWN);
  }

  private void begin(byte[] bytes, Encoding bytesEncoding) {
    if (fields.forgetBeyond(4 * MAX_NAMES)) {
      declarations.forget();
    }
    document = bytes;
    encoding = bytesEncoding;
    recordSerial = ++serial;
    names = 0;
    openArrays = 0;
    lacking.clear();
    requirements.begin(recordSerial);
    growth.begin(recordSerial);
  }

  private void readObject(JsonParser parser, Field parent, @Nullable Object[] row)
      throws IOException, Fault {
    long object = ++serial;
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      Field field = fields.named(parent, name);
      field.spell(parent, name);
      JsonToken token = parser.nextToken();
      if (fields.leavesOut(parent, field)) {
        countName(parent, field, object);
        parser.skipChildren();
        continue;
      } else if (field.namedIn == object
          && !(field.aliased && (field.filledIn != object || isNull(parser, token, field)))) {
        growth.meets(field);
        throw new Fault(
            Fault.Rule.DUPLICATE_FIELD,
            "column "
                + field.path()
                + " is given twice, the second time as \""
                + Fault.excerpt(name)
                + '"');
      }
      countName(parent, field, object);
      if (keyOnly && !field.leadsToKey) {
        parser.skipChildren();
      } else if (flattened && parent.parent == null && Placeholder.isAt(parser, document, json)) {
        parser.skipChildren();
        field.filledIn = object;
        noteLacking(field);
      } else if (!isNull(parser, token, field)) {
        field.filledIn = object;
        Object value = readField(parser, token, field);
        if (field.hasColumn()) {
          row[field.slot] = value;
        }
      }
    }
    if (!keyOnly && !parent.requirements.isEmpty()) {
      requirements.check(parent, object, unavailable);
    }
  }

  private void countName(Field parent, Field field, long object) throws Fault {
    if (field.namedIn < recordSerial && ++names > MAX_NAMES) {
      throw growth.tooWide(parent);
    }
    field.namedIn = object;
  }

  private void noteLacking(Field field) {
    growth.meets(field);
    lacking.add(field.name);
    if (fields.source.keyed()) {
      growth.shows(fields.root, Trait.PLACEHOLDERS);
    }
  }

  /** Without a column for the map, only its values' needs come of this. */
  private MapData readMap(JsonParser parser, Field field, Kind keys) throws IOException, Fault {
    Field values = fields.named(field, Field.MAP_VALUE);
    Map<Object, @Nullable Object> entries = new LinkedHashMap<>();
    openArrays++;
    while (parser.nextFieldName() != null) {
      values.spell(field, parser.currentName());
      Object key = scalars.key(parser, field, keys);
      if (entries.containsKey(key)) {
        throw new Fault(
            Fault.Rule.DUPLICATE_FIELD,
            "column %s has the key \"%s\" twice"
                .formatted(field.path(), Fault.excerpt(key.toString())));
      }
      JsonToken token = parser.nextToken();
      entries.put(key, isNull(parser, token, values) ? null : readField(parser, token, values));
    }
    openArrays--;
    return new GenericMapData(entries);
  }

  private boolean isNull(JsonParser parser, JsonToken token, Field field) throws IOException {
    return token == JsonToken.VALUE_NULL
        || (encoding != Encoding.JSON
            && token == JsonToken.VALUE_STRING
            && (parser.getTextLength() == 0 || isMark(parser, field)));
  }

  private boolean isMark(JsonParser parser, Field field) throws IOException {
    CellSpelling spelling = field.spelling();
    if (spelling == null
        || !SourceSpellings.takesMarks(field, spelling)
        || !MissingMarks.isOne(parser.getText())) {
      return false;
    }
    // Should the field get a column of text, the mark will be a value.
    growth.meets(field);
    return true;
  }

  private @Nullable Object readField(JsonParser parser, JsonToken token, Field field)
      throws IOException, Fault {
    growth.meets(field);
    if (field.scalarOnly) {
      if (token.isStructStart()) {
        throw Misfit.notScalar(field, shown(parser));
      }
      if (openArrays == 0 && !growth.insideText) {
        field.keyedIn = recordSerial;
      }
    }
    ValueType type = field.type;
    if (type == null) {
      scan(parser, token, field, 0);
      return null;
    }
    if (field.hasColumn()) {
      // Most values are plain scalars, and the way around the recursion is the quicker one.
      return token.isScalarValue() && field.arrays == 0 && type.kind() != Kind.JSON
          ? scalars.convert(parser, encoding, field, type)
          : convert(parser, token, field, type, 0);
    }
    int valuesBefore = growth.valuesWithoutColumn();
    convert(parser, token, field, type, 0);
    if (type.kind() == Kind.MAP) {
      growth.sawObject(field, Evidence.ANY_KIND, 0, valuesBefore);
    } else {
      growth.needsColumn(field, Evidence.ANY_KIND, 0);
    }
    return null;
  }

  private @Nullable Object convert(
      JsonParser parser, JsonToken token, Field field, ValueType type, int level)
      throws IOException, Fault {
    if (level < field.arrays) {
      return convertArray(parser, token, field, type, level);
    }
    if (type.kind() == Kind.JSON
        && (token.isStructStart() || (encoding == Encoding.JSON && !spellsJson(parser, token)))) {
      int start = tokenStart(parser);
      parser.skipChildren().finishToken();
      return textFrom(start, parser);
    }
    if (!token.isStructStart()) {
      return scalars.convert(parser, encoding, field, type);
    }
    if (token == JsonToken.START_OBJECT) {
      ValueType written = declarations.of(field);
      if (type.kind() == Kind.STRUCT && written == null) {
        Object[] row = new Object[field.width];
        readObject(parser, field, row);
        return GenericRowData.of(row);
      } else if (type.kind() == Kind.MAP) {
        return readMap(
            parser, field, (written == null ? type : requireNonNull(field.readAs)).key());
      }
    } else if (encoding == Encoding.XML) {
      return widenToArray(parser, field, type, level);
    }
    if (type.kind() != Kind.STRING || field.typePinned) {
      requireNoValue(parser, field);
      return null;
    }
    int start = tokenStart(parser);
    growth.insideText = true;
    scan(parser, token, field, level);
    growth.insideText = false;
    return textFrom(start, parser);
  }

  private boolean spellsJson(JsonParser parser, JsonToken token) throws IOException {
    return token == JsonToken.VALUE_STRING && JsonTree.isNested(parser.getText(), json);
  }

  /** XML does not say that an element can repeat until it does. */
  private @Nullable Object widenToArray(JsonParser parser, Field field, ValueType type, int level)
      throws IOException, Fault {
    if (level > 0 || field.typePinned || field.holdsKeyOrOrder() || fields.closed) {
      throw Misfit.ofRepetition(field, shown(parser));
    }
    growth.needsWiderColumn(field);
    growth.noteArrays(field, 1);
    convertArray(parser, JsonToken.START_ARRAY, field, type, level);
    return null;
  }

  private @Nullable ArrayData convertArray(
      JsonParser parser, JsonToken token, Field field, ValueType type, int level)
      throws IOException, Fault {
    List<@Nullable Object> elements = new ArrayList<>();
    openArrays++;
    if (token == JsonToken.START_ARRAY) {
      for (JsonToken next = parser.nextToken();
          next != JsonToken.END_ARRAY;
          next = parser.nextToken()) {
        elements.add(
            isNull(parser, next, field) ? null : convert(parser, next, field, type, level + 1));
      }
    } else if (level < impliedArrays(field)) {
      elements.add(convert(parser, token, field, type, level + 1));
    } else {
      requireNoValue(parser, field);
      openArrays--;
      return null;
    }
    openArrays--;
    return new GenericArrayData(elements.toArray());
  }

  /**
   * For a value of another shape than its column's. One such as {@code []} needs no column, so a
   * record that has it may be a stored row by the time that the column comes, and must stay one.
   */
  private void requireNoValue(JsonParser parser, Field field) throws IOException, Fault {
    int start = tokenStart(parser);
    boolean empty = !field.typePinned;
    int depth = 0;
    for (JsonToken token = parser.currentToken(); ; token = parser.nextToken()) {
      empty &= !token.isScalarValue() || isNull(parser, token, field);
      depth += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
      if (depth == 0) {
        break;
      }
    }
    if (!empty) {
      parser.finishToken();
      throw Misfit.ofShape(field, Fault.excerpt(textFrom(start, parser).toString()));
    }
  }

  /** How many arrays a value that comes without them can stand for. */
  private int impliedArrays(Field field) {
    return field.scalarOnly ? 0 : Math.max(field.pinnedArrays, encoding == Encoding.XML ? 1 : 0);
  }

  /** Checks a value that has no column, and notes what kind of column it would need. */
  private void scan(JsonParser parser, JsonToken token, Field field, int level)
      throws IOException, Fault {
    if (token == JsonToken.START_ARRAY) {
      growth.noteArrays(field, level + 1);
      openArrays++;
      for (JsonToken next = parser.nextToken();
          next != JsonToken.END_ARRAY;
          next = parser.nextToken()) {
        if (!isNull(parser, next, field)) {
          scan(parser, next, field, level + 1);
        }
      }
      openArrays--;
    } else if (token == JsonToken.START_OBJECT) {
      scanObject(parser, field, Math.max(level, impliedArrays(field)));
    } else {
      scalars.scan(parser, encoding, field, Math.max(level, impliedArrays(field)));
    }
  }

  private void scanObject(JsonParser parser, Field field, int level) throws IOException, Fault {
    int valuesBefore = growth.valuesWithoutColumn();
    ValueType written = declarations.of(field);
    if (written != null && written.kind() == Kind.MAP) {
      readMap(parser, field, Kind.STRING);
      growth.sawObject(field, Evidence.ANY_KIND, level, valuesBefore);
      return;
    }
    boolean wasInsideText = growth.insideText;
    growth.insideText |= !field.evidence.allowsStruct();
    readObject(parser, field, NO_ROW);
    growth.insideText = wasInsideText;
    growth.sawObject(field, Kind.STRUCT.bit(), level, valuesBefore);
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
