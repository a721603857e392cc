/** Each command as a user calls it, and what it prints. */
@NullMarked
package dev.refinery.commands;

import org.jspecify.annotations.NullMarked;
