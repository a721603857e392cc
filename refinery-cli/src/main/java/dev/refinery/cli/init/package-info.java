/** What `init` does: reads files as a run would, and writes a project that suits them. */
@NullMarked
package dev.refinery.cli.init;

import org.jspecify.annotations.NullMarked;
