"""Times xrepro beside what people would use instead. Run by `tox -e bench`."""
