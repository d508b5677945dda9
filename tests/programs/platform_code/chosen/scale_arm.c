void scale(int *items, int count)
{
    for (int n = 0; n < count; n++)
        items[n] = (items[n] << 2) + items[n];
}
