package dev.refinery.schemas.decode.avro;

import com.google.common.base.Splitter;
import dev.refinery.model.Source;
import dev.refinery.schemas.record.Document;
import dev.refinery.schemas.record.Fault;
import dev.refinery.schemas.record.WriterSchemas;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Confluent's wire format: a zero byte, a schema's id in four bytes, and one Avro datum. */
public final class WireFormat {
  public static final int HEADER_BYTES = 5;

  private static final int SCHEMAS_KEPT = 1000;

  private final WriterSchemas schemas;
  private final AvroMeaning.Finder meanings;
  private final List<String> scalarKeyPath;
  private final Map<String, AvroDocuments> keys = new HashMap<>();
  private final Map<String, AvroDocuments> values = new HashMap<>();

  public WireFormat(Source source, WriterSchemas schemas) {
    this(source, schemas, AvroMeaning.Finder.NONE);
  }

  public WireFormat(Source source, WriterSchemas schemas, AvroMeaning.Finder meanings) {
    this.schemas = schemas;
    this.meanings = meanings;
    scalarKeyPath =
        source.key().size() == 1
            ? Splitter.on('.').trimResults().omitEmptyStrings().splitToList(source.key().get(0))
            : List.of();
  }

  /** Ids start at 1, so a small number in eight bytes, a common key, is not taken for Avro. */
  public static boolean isFramed(byte @Nullable [] bytes) {
    return bytes != null && bytes.length >= HEADER_BYTES && bytes[0] == 0 && schemaId(bytes) > 0;
  }

  public static int schemaId(byte[] framed) {
    return ByteBuffer.wrap(framed).getInt(1);
  }

  /** Whether the bytes are one datum of the schema that they name. */
  public boolean canRead(WriterSchemas.Part part, byte[] bytes) {
    try {
      read(part, bytes);
      return true;
    } catch (Fault fault) {
      return false;
    }
  }

  /** A key that is one value, not a record, is read as the source's only key column. */
  public Document read(WriterSchemas.Part part, byte[] bytes) throws Fault {
    boolean isKey = part == WriterSchemas.Part.KEY;
    if (!isFramed(bytes)) {
      throw new Fault(
          Fault.Rule.MALFORMED,
          "not Avro in Confluent's wire format, which starts with a zero byte and a schema's id");
    }
    String text = schemas.find(part, schemaId(bytes));
    if (text == null) {
      throw new Fault(
          Fault.Rule.UNKNOWN_SCHEMA,
          "its %s names the schema %d, but the registry had no Avro schema with that id"
              .formatted(isKey ? "key" : "value", schemaId(bytes)));
    }
    Map<String, AvroDocuments> known = isKey ? keys : values;
    AvroDocuments documents = known.get(text);
    if (documents == null) {
      if (known.size() == SCHEMAS_KEPT) {
        known.clear();
      }
      documents =
          new AvroDocuments(
              parse(text, schemaId(bytes)), meanings, isKey ? scalarKeyPath : List.of());
      known.put(text, documents);
    }
    return documents.read(bytes, HEADER_BYTES);
  }

  private static Schema parse(String text, int id) throws Fault {
    try {
      return AvroDocuments.parser().parse(text);
    } catch (RuntimeException e) {
      // Avro's parser has no one exception for a bad schema.
      throw new Fault(
          Fault.Rule.UNKNOWN_SCHEMA, "the registry's schema " + id + " is not a valid Avro schema");
    }
  }
}
