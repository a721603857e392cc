/** Records in JSON, which every other format is restated as. */
@NullMarked
package dev.refinery.schemas.decode.json;

import org.jspecify.annotations.NullMarked;
