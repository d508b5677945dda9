#include <cstdio>
#include <murmurhash/MurmurHash3.h>

int main() {
    uint32_t hash;
    MurmurHash3_x86_32("hello world", 11, 0, &hash);
    std::printf("%u\n", hash);
    return hash != 1586663183;
}
