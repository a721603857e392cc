/** Example functions of each kind: scalar, table and aggregate. */
@NullMarked
package dev.refinery.example;

import org.jspecify.annotations.NullMarked;
