title: arrow 1.0.1 cannot be imported in New York
program: bug.py
