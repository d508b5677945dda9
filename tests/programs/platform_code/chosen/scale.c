void scale(int *items, int count)
{
    while (count--)
        items[count] *= 6;
}
