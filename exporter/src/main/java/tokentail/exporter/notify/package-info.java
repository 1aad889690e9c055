/**
 * Sends messages when incidents open and end. For each receiver, a {@link
 * tokentail.exporter.notify.Courier} holds the fleet's {@link tokentail.exporter.notify.Alerts}
 * against what that receiver has been told, and sends the difference.
 */
@NullMarked
package tokentail.exporter.notify;

import org.jspecify.annotations.NullMarked;
