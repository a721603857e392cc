/** What a deployed supervisor and other processes tell each other through the control channel. */
@NullMarked
package dev.refinery.supervisor.control;

import org.jspecify.annotations.NullMarked;
