"""Wire marks measured from scans in transmitted light, and the comparison of pages."""
