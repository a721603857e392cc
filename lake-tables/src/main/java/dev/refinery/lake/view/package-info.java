/** The Iceberg views that stand for tables' versions. */
@NullMarked
package dev.refinery.lake.view;

import org.jspecify.annotations.NullMarked;
