module reproducer

go 1.19

require github.com/sevlyar/go-daemon v0.1.1

require github.com/kardianos/osext v0.0.0-20190222173326-2bc1f35cddc0 // indirect
