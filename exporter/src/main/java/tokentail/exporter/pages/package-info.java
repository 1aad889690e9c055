/** What the live page and a report share: the browser's files, and the JSON that those draw. */
package tokentail.exporter.pages;
