/**
 * The project's Iceberg catalog.
 *
 * <ul>
 *   <li>A {@code LakeAddress} opens a {@code Lake}, which finds tables by {@code TableName} and has
 *       {@code Views}.
 *   <li>A {@code Layout} is a table's shape, and {@code SchemaChanges} lists what has become of it.
 *   <li>A {@code TableChange} puts a {@code Stamp} on each snapshot. {@code Standing} says what
 *       other writers have done since.
 *   <li>A job's {@code CommitLog} has a {@code Commit} for each cut, with its {@code Offsets}. Its
 *       properties are the {@code Notices} and {@code ReadClaims}.
 * </ul>
 */
@NullMarked
package dev.refinery.lake;

import org.jspecify.annotations.NullMarked;
