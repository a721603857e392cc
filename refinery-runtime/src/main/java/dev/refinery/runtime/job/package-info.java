/** A job's identity, and the checkpoint that it starts from. */
@NullMarked
package dev.refinery.runtime.job;

import org.jspecify.annotations.NullMarked;
