"""From a scanned page to the ink and the pen's path of one signature."""
