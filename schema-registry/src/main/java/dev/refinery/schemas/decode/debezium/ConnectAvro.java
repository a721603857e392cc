package dev.refinery.schemas.decode.debezium;

import dev.refinery.model.Source;
import dev.refinery.schemas.decode.avro.AvroMeaning;
import dev.refinery.schemas.decode.avro.WireFormat;
import dev.refinery.schemas.decode.json.JsonDocuments;
import dev.refinery.schemas.decode.json.JsonTree;
import dev.refinery.schemas.record.Document;
import dev.refinery.schemas.record.Fault;
import dev.refinery.schemas.record.WriterSchemas;
import java.util.Base64;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** What Connect's Avro converters write: Avro, with Connect's types named in its schema. */
public final class ConnectAvro {
  private final JsonDocuments json = new JsonDocuments();
  private final WireFormat wire;

  public ConnectAvro(Source source, WriterSchemas schemas) {
    wire = new WireFormat(source, schemas, ConnectAvro::meaning);
  }

  Payload read(WriterSchemas.Part part, byte[] bytes) throws Fault {
    Document document = wire.read(part, bytes);
    return new Payload(JsonTree.parse(document.json(), json), document.declared());
  }

  private static @Nullable AvroMeaning meaning(Schema schema) {
    String name = Objects.requireNonNullElse(schema.getProp("connect.name"), schema.getFullName());
    Map<?, ?> parameters =
        schema.getObjectProp("connect.parameters") instanceof Map<?, ?> given ? given : Map.of();
    ConnectType type =
        name.equals(Schema.Type.LONG.getName()) && !parameters.isEmpty()
            ? ConnectType.bigint(parameters::get)
            : ConnectType.named(name, parameters::get);
    return type == null
        ? null
        : new AvroMeaning(
            type.declared(), (value, out) -> JsonTree.write(type.spell(asInJson(value)), out));
  }

  /** The value as the JSON converter would have written it. */
  private static @Nullable Object asInJson(@Nullable Object value) {
    if (value instanceof Number number) {
      return new JsonTree.Digits(number.toString());
    } else if (value instanceof byte[] bytes) {
      return Base64.getEncoder().encodeToString(bytes);
    } else if (value instanceof Map<?, ?> record) {
      Map<String, @Nullable Object> members = new TreeMap<>();
      record.forEach((name, part) -> members.put((String) name, asInJson(part)));
      return new JsonTree.Members(members);
    }
    return value;
  }
}
