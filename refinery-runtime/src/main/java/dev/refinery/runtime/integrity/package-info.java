/** Rules and references: which rows a table admits, and what the audit tables say of the others. */
@NullMarked
package dev.refinery.runtime.integrity;

import org.jspecify.annotations.NullMarked;
