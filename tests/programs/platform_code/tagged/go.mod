module tagged

go 1.19
