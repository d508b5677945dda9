static int descend(int depth) { return depth ? descend(depth - 1) + 1 : *(volatile int *)8; }

int main(void) { return descend(100); }
