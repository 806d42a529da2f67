/* Keeps the student's line tables, and drops the standard library's 4 MB of them. */
SECTIONS { /DISCARD/ : { */rustlib/*.rlib:*(.debug_*) } } INSERT AFTER .text;
