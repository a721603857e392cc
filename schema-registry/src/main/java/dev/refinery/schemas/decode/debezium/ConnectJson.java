package dev.refinery.schemas.decode.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.google.common.primitives.Bytes;
import dev.refinery.schemas.decode.json.JsonDocuments;
import dev.refinery.schemas.decode.json.JsonTree;
import dev.refinery.schemas.decode.json.JsonTree.Members;
import dev.refinery.schemas.record.Fault;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Set;

/** What Connect's JSON converter writes: a payload, alone or in an envelope with its schema. */
final class ConnectJson {
  private static final int SCHEMAS_KEPT = 32;
  private static final Set<String> ENVELOPE = Set.of("schema", "payload");
  private static final byte[] WITHOUT_SCHEMA = "{\"schema\":0".getBytes(UTF_8);

  private final JsonDocuments json = new JsonDocuments();

  /** The latest first. Every record repeats its schema, which is most of its bytes. */
  private final Deque<Known> known = new ArrayDeque<>();

  /** {@code head} is an envelope up to the end of its schema, or empty if that does not lead. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared as a whole.
  private record Known(byte[] head, Members schema, ConnectType type) {
    boolean begins(byte[] bytes) {
      return head.length > 0
          && bytes.length > head.length
          && Arrays.equals(head, 0, head.length, bytes, 0, head.length);
    }
  }

  Payload read(byte[] bytes) throws Fault {
    JsonDocuments.requireText(bytes);
    for (Known schema : known) {
      if (schema.begins(bytes)) {
        byte[] rest = Arrays.copyOfRange(bytes, schema.head.length, bytes.length);
        Object tree = JsonTree.parse(Bytes.concat(WITHOUT_SCHEMA, rest), json);
        if (tree instanceof Members envelope && envelope.names().equals(ENVELOPE)) {
          return payload(envelope, schema.type);
        }
      }
    }
    Object tree = JsonTree.parse(bytes, json);
    if (tree instanceof Members envelope && envelope.names().equals(ENVELOPE)) {
      if (envelope.get("schema") instanceof Members schema) {
        return payload(envelope, learn(schema, bytes));
      } else if (envelope.get("schema") == null) {
        return new Payload(envelope.get("payload"), null);
      }
    }
    return new Payload(tree, null);
  }

  private static Payload payload(Members envelope, ConnectType type) {
    return new Payload(type.spell(envelope.get("payload")), type.declared());
  }

  private ConnectType learn(Members schema, byte[] envelope) throws Fault {
    for (Known same : known) {
      if (same.schema.equals(schema)) {
        return same.type;
      }
    }
    if (known.size() == SCHEMAS_KEPT) {
      known.removeLast();
    }
    known.addFirst(new Known(head(envelope), schema, ConnectType.of(schema)));
    return known.getFirst().type;
  }

  private byte[] head(byte[] envelope) throws Fault {
    try (JsonParser parser = json.open(envelope)) {
      parser.nextToken();
      if (!"schema".equals(parser.nextFieldName())) {
        return new byte[0];
      }
      parser.nextToken();
      parser.skipChildren();
      return Arrays.copyOf(envelope, (int) parser.currentLocation().getByteOffset());
    } catch (IOException e) {
      throw JsonDocuments.faultOf(e);
    }
  }
}
