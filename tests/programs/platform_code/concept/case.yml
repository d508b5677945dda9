build: $CXX $CXXFLAGS -std=c++20 main.cpp -o main
run: ./main
