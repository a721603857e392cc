package dev.refinery.schemas.registry;

import java.util.Optional;

/** A registry with Confluent's API. */
public interface SchemaRegistry extends AutoCloseable {
  /**
   * The schema's text, with the schemas that it refers to written into it. Empty only where the
   * registry itself says that it has no such id, or that the schema is not Avro.
   *
   * @throws dev.refinery.model.RefineryException that may pass, for any other answer or none
   */
  Optional<String> avroSchema(int id);

  /**
   * Returns the id of an Avro schema, which becomes a version of the subject unless it is one. It
   * fails if the subject's compatibility level, or else the registry's, refuses the schema.
   */
  int register(String subject, String schema);

  @Override
  void close();
}
