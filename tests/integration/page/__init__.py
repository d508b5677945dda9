"""index.html in real browsers. The slow tier repeats the main paths in Firefox, and over HTTP."""
