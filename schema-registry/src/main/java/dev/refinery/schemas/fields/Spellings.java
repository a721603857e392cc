package dev.refinery.schemas.fields;

import com.google.common.base.Enums;
import dev.refinery.schemas.decode.json.JsonDocuments;
import dev.refinery.schemas.decode.json.JsonTree;
import dev.refinery.schemas.record.Encoding;
import dev.refinery.schemas.record.Fault;
import dev.refinery.schemas.values.CellSpelling;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The spellings of a file's columns, which each of its records carries in a header such as {@code
 * {"due":"DAY_FIRST","size":{"grams":"PLAIN"}}}. So a record is decoded without its file, and one
 * without the header by the plain rules alone.
 *
 * @param own of the text at this place
 * @param fields by their names in the file
 */
public record Spellings(@Nullable CellSpelling own, Map<String, Spellings> fields) {
  /** Parses a header only when it differs from the last one. */
  public static final class Reader {
    private final JsonDocuments json = new JsonDocuments();
    private @Nullable ByteBuffer lastHeader;
    private @Nullable Spellings last;

    /** Any producer can set the header, so one that makes no sense counts as absent. */
    @SuppressWarnings("ByteBufferBackingArray") // It wraps a whole array.
    public @Nullable Spellings read(@Nullable ByteBuffer header) {
      if (header == null) {
        return null;
      } else if (!header.equals(lastHeader)) {
        lastHeader = header;
        try {
          last = of(JsonTree.parse(header.array(), json));
        } catch (Fault senseless) {
          last = null;
        }
      }
      return last;
    }
  }

  private static Spellings of(@Nullable Object tree) {
    if (tree instanceof JsonTree.Members members) {
      Map<String, Spellings> fields = new LinkedHashMap<>();
      members.byName().forEach((name, inner) -> fields.put(name, of(inner)));
      Spellings text = fields.remove(Encoding.XML_TEXT);
      return new Spellings(text == null ? null : text.own, fields);
    }
    return new Spellings(
        Enums.getIfPresent(CellSpelling.class, String.valueOf(tree)).orNull(), Map.of());
  }

  /** Of a field, in any of the {@link XmlShapes} that a record may have been given. */
  @Nullable Spellings inner(String name) {
    Spellings found = fields.get(name);
    if (found == null && name.endsWith(XmlShapes.REST)) {
      return fields.get(name.substring(0, name.length() - XmlShapes.REST.length()));
    }
    return found == null && name.equals(Encoding.XML_TEXT) ? this : found;
  }

  boolean isEmpty() {
    return own == null && fields.isEmpty();
  }

  ByteBuffer header() {
    try {
      return ByteBuffer.wrap(JsonTree.toBytes(members()));
    } catch (Fault fault) {
      throw new IllegalStateException(fault);
    }
  }

  private JsonTree.Members members() {
    Map<String, @Nullable Object> members = new LinkedHashMap<>();
    if (own != null) {
      members.put(Encoding.XML_TEXT, own.name());
    }
    fields.forEach(
        (name, inner) ->
            members.put(
                name,
                inner.own != null && inner.fields.isEmpty() ? inner.own.name() : inner.members()));
    return new JsonTree.Members(members);
  }
}
