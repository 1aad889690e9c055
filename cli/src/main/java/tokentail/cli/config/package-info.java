/**
 * The config file. Each {@code ...Entry} is a record to which Jackson binds one part of the YAML,
 * and which checks that part and makes the product's own settings of it. A mistake is an {@link
 * IllegalArgumentException} whose message is for the user.
 */
@NullMarked
package tokentail.cli.config;

import org.jspecify.annotations.NullMarked;
