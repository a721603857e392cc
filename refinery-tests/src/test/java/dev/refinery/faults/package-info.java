/** Each test puts a real run through a fault, and holds one guarantee. */
@NullMarked
package dev.refinery.faults;

import org.jspecify.annotations.NullMarked;
