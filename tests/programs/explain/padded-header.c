/* The header is read as a struct, which i386 pads less than the file does. Fault: line 15. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

struct header {
    uint64_t stamp;
    uint32_t kind;
};

static int first_item(FILE *file)
{
    struct header header;
    unsigned char item = 0;
    fread(&header, sizeof header, 1, file);
    fread(&item, 1, 1, file);
    return item;
}

int main(void)
{
    char bytes[17] = {[16] = 42};
    if (first_item(fmemopen(bytes, sizeof bytes, "r")) != 42)
        abort();
}
