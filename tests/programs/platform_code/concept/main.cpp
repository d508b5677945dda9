template <typename T>
concept Wide = sizeof(T) == 8;
template <Wide T> struct Counter { T value; };

int main() { return Counter<long>{0}.value; }
