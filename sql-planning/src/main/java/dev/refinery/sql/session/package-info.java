/** Flink SQL, with Refinery's settings, functions and connector, and its errors. */
@NullMarked
package dev.refinery.sql.session;

import org.jspecify.annotations.NullMarked;
