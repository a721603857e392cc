/** Destinations of the type {@code jdbc}: SQLite and PostgreSQL. */
@NullMarked
package dev.refinery.consumers.jdbc;

import org.jspecify.annotations.NullMarked;
