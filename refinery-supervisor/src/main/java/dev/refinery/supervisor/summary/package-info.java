/** What a run reports at its end. */
@NullMarked
package dev.refinery.supervisor.summary;

import org.jspecify.annotations.NullMarked;
