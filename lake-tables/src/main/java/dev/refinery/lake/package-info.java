/**
 * The project's Iceberg catalog.
 *
 * <ul>
 *   <li>A {@code LakeAddress} opens a {@code Lake}, which finds tables by {@code TableName}.
 *   <li>A {@code Layout} is a table's shape.
 *   <li>A {@code TableChange} puts a {@code Stamp} on each snapshot. {@code OutsideChanges} says
 *       what other writers have done since.
 * </ul>
 */
@NullMarked
package dev.refinery.lake;

import org.jspecify.annotations.NullMarked;
