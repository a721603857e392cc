/** Child processes, and the CPU that they use. */
@NullMarked
package dev.refinery.bench.process;

import org.jspecify.annotations.NullMarked;
