/** A query as a value: a tree of a few kinds of relations, over typed expressions. */
@NullMarked
package dev.refinery.sql.algebra;

import org.jspecify.annotations.NullMarked;
