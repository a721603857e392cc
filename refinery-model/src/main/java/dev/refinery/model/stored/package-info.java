/**
 * The names under which Refinery stores things in tables and in Kafka. Later releases must read
 * them, so none may change. {@code docs/design/stored.md} lists them with the other stored formats.
 */
@NullMarked
package dev.refinery.model.stored;

import org.jspecify.annotations.NullMarked;
