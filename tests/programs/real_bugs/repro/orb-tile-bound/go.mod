module reproducer

go 1.19

require github.com/paulmach/orb v0.11.1

require go.mongodb.org/mongo-driver v1.11.4 // indirect
