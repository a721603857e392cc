/** What commands read: the last commit, an earlier one, or what the next will hold. */
@NullMarked
package dev.refinery.cli.read;

import org.jspecify.annotations.NullMarked;
