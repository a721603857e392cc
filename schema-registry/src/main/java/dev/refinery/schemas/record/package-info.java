/**
 * A record on its way in: how it landed, what its format says, and what became of it. The message
 * of a {@code Fault} is stored with the reject, so it is a stored format.
 */
@NullMarked
package dev.refinery.schemas.record;

import org.jspecify.annotations.NullMarked;
