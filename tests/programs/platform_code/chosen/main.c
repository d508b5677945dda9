void scale(int *items, int count);

int main(void)
{
    int items[] = {1, 2, 3};
    scale(items, 3);
    return items[2] != 18;
}
