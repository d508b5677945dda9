title: dpkt 1.9.4 builds a ping with a wrong checksum
program: bug.py
