module reproducer

go 1.19

require github.com/alitto/pond v1.8.2
