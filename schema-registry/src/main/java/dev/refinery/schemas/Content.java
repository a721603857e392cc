package dev.refinery.schemas;

/** What a record says, once its format has been taken off. */
public sealed interface Content {
  /** A whole row. */
  record Row(Document document) implements Content {}

  /** A delete. Only the key's fields are read from the document. */
  record Delete(Document key) implements Content {}

  /** A delete whose Kafka key is a JSON object, or the text of a key's only column. */
  record Tombstone() implements Content {}

  /** A record that the format cannot read. The rule is one of {@link Decoded.Rejected}'s. */
  record Rejected(String rule, String message) implements Content {}
}
