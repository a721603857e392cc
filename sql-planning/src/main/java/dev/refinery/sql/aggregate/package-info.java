/** Works aggregates out. No result depends on the order in which rows come and go. */
@NullMarked
package dev.refinery.sql.aggregate;

import org.jspecify.annotations.NullMarked;
