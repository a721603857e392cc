/**
 * A project together with its services and its plan: what the supervisor and the batch commands
 * both start from.
 */
@NullMarked
package dev.refinery.workspace;

import org.jspecify.annotations.NullMarked;
