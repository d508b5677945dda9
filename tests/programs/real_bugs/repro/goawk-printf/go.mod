module reproducer

go 1.19

require github.com/benhoyt/goawk v1.27.0
