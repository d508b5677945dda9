program: main.c
only: {profile: debug}
