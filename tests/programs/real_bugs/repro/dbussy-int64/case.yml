title: DBussy 1.1 cannot put a large number in a message
program: bug.py
packages: [libdbus-1-3]
