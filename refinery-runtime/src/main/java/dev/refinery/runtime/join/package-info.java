/** The steps that join two changelogs. */
@NullMarked
package dev.refinery.runtime.join;

import org.jspecify.annotations.NullMarked;
