package dev.refinery.ingest;

import dev.refinery.schemas.Encoding;
import org.jspecify.annotations.Nullable;

/**
 * One record of a file, as it goes to Kafka.
 *
 * @param unreadable why the value is only the record's text; null when it could be read
 */
@SuppressWarnings("ArrayRecordComponent") // Handed on at once, and never compared.
record FileRecord(byte[] value, Encoding encoding, @Nullable String unreadable) {}
