package dev.refinery.schemas.decode.avro;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.google.common.collect.Lists;
import dev.refinery.schemas.record.Content;
import dev.refinery.schemas.record.Document;
import dev.refinery.schemas.record.Fault;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Restates the data of one Avro schema as documents. Bad input is rejected, never thrown. */
public final class AvroDocuments {
  private static final JsonFactory JSON =
      new JsonFactoryBuilder().enable(JsonWriteFeature.COMBINE_UNICODE_SURROGATES_IN_UTF8).build();

  /** One for a plain schema, and one for each branch of a union of records. */
  private final List<Shape> shapes = new ArrayList<>();

  private final boolean union;
  private final @Nullable Fault unusable;

  private record Shape(@Nullable RowType declared, AvroType.Restater restater) {}

  public AvroDocuments(Schema schema, AvroMeaning.Finder meanings) {
    this(schema, meanings, List.of());
  }

  /**
   * Also takes a datum that is not a record, such as a Kafka key's.
   *
   * @param scalarPath the nested names under which such a datum goes; empty to reject it
   */
  AvroDocuments(Schema schema, AvroMeaning.Finder meanings, List<String> scalarPath) {
    union = schema.isUnion();
    Fault fault = null;
    try {
      AvroTypes types = new AvroTypes(meanings);
      for (Schema branch : union ? schema.getTypes() : List.of(schema)) {
        shapes.add(shape(branch, types.of(branch), scalarPath));
      }
    } catch (Fault e) {
      fault = e;
    }
    unusable = fault;
  }

  /** Accepts the names and defaults that other languages' writers do. */
  public static Schema.Parser parser() {
    return new Schema.Parser(NameValidator.NO_VALIDATION).setValidateDefaults(false);
  }

  private static Shape shape(Schema schema, AvroType type, List<String> scalarPath) {
    AvroType document = type;
    if (schema.getType() != Schema.Type.RECORD) {
      if (scalarPath.isEmpty()) {
        return new Shape(
            null,
            (in, out) -> {
              throw new Fault(
                  Fault.Rule.MALFORMED,
                  "it is an Avro " + schema.getType().getName() + ", not a record with fields");
            });
      }
      for (String name : Lists.reverse(scalarPath)) {
        document = under(name, document);
      }
    }
    return new Shape(document.declared() instanceof RowType row ? row : null, document.restater());
  }

  private static AvroType under(String name, AvroType value) {
    return AvroType.scalar(
        new RowType(List.of(new RowType.RowField(name, value.declared()))),
        (in, out) -> {
          out.writeStartObject();
          out.writeFieldName(name);
          value.restater().restate(in, out);
          out.writeEndObject();
        });
  }

  /**
   * Reads one of several data, as in a block of a file. After a rejection the decoder may be
   * anywhere inside the datum.
   *
   * @param decoder over an array of bytes, as a file's reader passes it
   * @return a row or a rejection
   */
  public Content next(BinaryDecoder decoder) {
    try {
      return new Content.Row(restate(new AvroInput(decoder), false));
    } catch (Fault fault) {
      return fault.asContent();
    }
  }

  /** Reads the one datum that fills the bytes from {@code offset} on. */
  Document read(byte[] bytes, int offset) throws Fault {
    return restate(
        new AvroInput(
            DecoderFactory.get().binaryDecoder(bytes, offset, bytes.length - offset, null)),
        true);
  }

  private Document restate(AvroInput in, boolean alone) throws Fault {
    if (unusable != null) {
      throw unusable;
    }
    ByteArrayOutputStream json = new ByteArrayOutputStream(256);
    try (JsonGenerator out = JSON.createGenerator(json)) {
      Shape shape = shapes.get(union ? in.readChoice(shapes.size()) : 0);
      shape.restater().restate(in, out);
      if (alone && in.remaining() > 0) {
        throw AvroInput.corrupt("bytes are left after its last field: " + in.remaining());
      }
      out.flush();
      return Document.of(json.toByteArray(), shape.declared());
    } catch (EOFException e) {
      throw AvroInput.corrupt("it ends too early");
    } catch (IOException e) {
      throw AvroInput.corrupt(String.valueOf(e.getMessage()));
    }
  }
}
