package dev.refinery.schemas.record;

import org.jspecify.annotations.Nullable;

/** Finds the schemas that the record being read names by their ids. */
public interface WriterSchemas {
  WriterSchemas NONE = (part, id) -> null;

  /** The parts of a Kafka record that can have a schema. */
  enum Part {
    KEY,
    VALUE
  }

  /** The text of an Avro schema that needs no other; null if the registry has none by that id. */
  @Nullable String find(Part part, int id);
}
