/** Plans, starts and watches a project's jobs. It starts at {@code Supervisor}. */
@NullMarked
package dev.refinery.supervisor;

import org.jspecify.annotations.NullMarked;
