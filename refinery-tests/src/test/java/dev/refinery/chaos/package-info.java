/** Long runs of the real process: under seeded faults, and through thousands of commits. */
@NullMarked
package dev.refinery.chaos;

import org.jspecify.annotations.NullMarked;
