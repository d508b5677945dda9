/* A `long` is passed for a `long long`, so with 32 bits the function finds its pointer elsewhere. Fault: line 12. */
static int letter_at(long long offset, const char *text)
{
    return text[offset];
}

static void *table[] = {letter_at};

int main(void)
{
    int (*call)(long, const char *) = table[0];
    return call(1, "ab") != 'b';
}
