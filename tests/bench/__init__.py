"""graphlens and its peers, side by side in one run. See docs/performance.md."""
